#include "core/capture/watch/program_start.hpp"

#include <windows.h>

#include <csignal>

namespace qs {

void keepTypedWords(QProcess& /*process*/, const std::vector<std::string>& /*words*/) {}

std::optional<int> handOverTo(QProcess& process, const std::vector<std::string>& /*words*/, QString& reason) {
    process.start();
    if (!process.waitForStarted(-1)) {
        reason = process.errorString();
        return std::nullopt;
    }
    std::signal(SIGINT, SIG_IGN); // The program gets Ctrl-C too, and decides.
    process.waitForFinished(-1);
    return process.exitCode();
}

bool is32BitProgram(const QString& path) {
    DWORD type = 0;
    return GetBinaryTypeW(path.toStdWString().c_str(), &type) != FALSE && type == SCS_32BIT_BINARY;
}

} // namespace qs
