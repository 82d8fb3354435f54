#pragma once

#include <QString>

#include <optional>

namespace qs {

/// Writes a plan and every file that it names into one folder, whole or not at all. `replace` allows an earlier kit
/// there to go, but nothing else. Throws Error.
void makeKit(const QString& planPath, const QString& folder, bool replace);

/// The plan of the kit that lies beside this program, if one does. Throws Error if several do.
std::optional<QString> findKitPlan();

} // namespace qs
