#pragma once

#include "core/model/settings/settings.hpp"

#include <QStringList>

namespace qs {

/// What a vendor wants checked on a client's PC. docs/client-check.md explains the file.
struct Plan {
    std::string vendor;
    std::string message;
    std::string sendTo;
    std::string meanwhile;       ///< What the client can do until there is a cure.
    Settings settings;           ///< The work, and how it is shipped today.
    bool ownWork = false;        ///< False: the plan says nothing of how the vendor's program runs.
    QString program;             ///< To watch, if not empty.
    bool programIsInKit = false; ///< Otherwise its path is one on the client's PC.
    QStringList arguments;
    bool steer = false; ///< The program is tried steered, and the client is offered a shortcut that starts it so.
    std::optional<QStringList> shortcutArguments; ///< Set if the shortcut's differ from `arguments`.
    QStringList files;                            ///< Others that go into a kit, such as CUPTI.
    QString folder;

    /// All the files that it names, and those that they name. Throws Error.
    [[nodiscard]] QStringList inputs() const;

    /// With the values of such variables as %ProgramFiles% put in.
    [[nodiscard]] QString programOnThisPc() const;
};

/// A description, and the files that it names. Throws Error.
QStringList kernelInputs(const std::string& description);

/// Throws Error, naming the field.
Plan readPlan(const QString& path);
Plan defaultPlan();

} // namespace qs
