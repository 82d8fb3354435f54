#pragma once

#include <QString>

namespace qs::test {

/// Types a path into the file dialog and accepts it. Returns false if none is open.
bool answerFileDialog(const QString& path);

} // namespace qs::test
