#pragma once

// What each system needs, so that a program starts as it would without QueueScope.

#include <QProcess>

#include <optional>
#include <string>
#include <vector>

namespace qs {

/// Makes the process start with exactly these words, its name first. On Linux they need not be UTF-8, and Qt would
/// change those that are not. Set its environment first.
void keepTypedWords(QProcess& process, const std::vector<std::string>& words);

/// On Linux the program takes this process's place, and so gets its signals. On Windows this gives its exit code. Empty
/// if it cannot be started, and `reason` then says why.
std::optional<int> handOverTo(QProcess& process, const std::vector<std::string>& words, QString& reason);

bool is32BitProgram(const QString& path);

} // namespace qs
