#pragma once

#include "core/jobs/check/plan.hpp"

#include <optional>

namespace qs {

/// Where a kit goes.
struct KitPlace {
    QString path;    ///< A folder, or a file that ends in .zip.
    QString setup{}; ///< The setup program to put into the zip with the kit.
    /// Allows an earlier kit or zip there to go, but nothing else.
    bool replace = false;

    [[nodiscard]] bool isZip() const { return path.endsWith(".zip", Qt::CaseInsensitive); }
};

/// Writes a plan and every file that it names, whole or not at all. Throws Error.
void makeKit(const QString& planPath, const KitPlace& place);

/// The same for a plan that has no file. It is checked as a file's would be.
void makeKit(const Plan& draft, const KitPlace& place);

/// Tells the user what to do with the finished kit.
std::string kitInstructions(const KitPlace& place);

/// The plan of the kit that lies beside this program, if one does. Throws Error if several do.
std::optional<QString> findKitPlan();

} // namespace qs
