#pragma once

#include "core/model/report.hpp"

#include <QStringList>

namespace qs {

/// Sets recordings side by side, each against the first. A file stands for the setting that its verdict is about;
/// "FILE#2" picks a segment, and one file alone compares its segments. Throws Error.
Report compareRecordings(const QStringList& sources);

} // namespace qs
