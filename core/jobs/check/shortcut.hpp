#pragma once

#include "core/jobs/check/plan.hpp"

namespace qs {

/// Puts a shortcut that starts the plan's program steered on the desktop, and returns its path. Throws Error.
QString makeSteeringShortcut(const Plan& plan);

struct Shortcut {
    QString name;
    QString target;
    QStringList arguments;
    QString workingFolder;
    QString iconFrom;
};

/// Writes the shortcut into the folder, in the operating system's own format.
QString writeShortcut(const Shortcut& shortcut, const QString& folder);

/// Where a person will find a file again.
QString desktopFolder();

} // namespace qs
