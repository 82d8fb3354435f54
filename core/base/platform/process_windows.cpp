#include "core/base/platform/process.hpp"

#include <windows.h>

#include <cstdlib>
#include <thread>

namespace qs {

std::uint32_t processId() {
    return GetCurrentProcessId();
}

void startThreadWithoutSignals(void (*body)()) {
    std::thread(body).detach();
}

void tieToParent() {}

void tieChildToThisProcess(std::int64_t childId) {
    // Never closed: the system closes it when this process ends, and that ends the job's members.
    static const HANDLE job = [] {
        const HANDLE created = CreateJobObjectW(nullptr, nullptr);
        JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
        limits.BasicLimitInformation.LimitFlags =
            JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
        SetInformationJobObject(created, JobObjectExtendedLimitInformation, &limits, sizeof limits);
        return created;
    }();
    const HANDLE child = OpenProcess(PROCESS_SET_QUOTA | PROCESS_TERMINATE, FALSE, static_cast<DWORD>(childId));
    AssignProcessToJobObject(job, child);
    CloseHandle(child);
}

void ignoreInterrupts() {
    SetConsoleCtrlHandler(nullptr, TRUE);
}

void unsetEnvironmentVariable(const char* name) {
    _putenv_s(name, "");
}

void useUtf8Console() {
    static const UINT before = GetConsoleOutputCP();
    SetConsoleOutputCP(CP_UTF8);
    std::atexit([] { SetConsoleOutputCP(before); });
}

void reserveStandardStreams() {}

void surviveBrokenPipes() {}

bool errorStreamIsTerminal() {
    DWORD mode = 0;
    return GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode) != FALSE;
}

void exitAtOnce(int code) {
    TerminateProcess(GetCurrentProcess(), static_cast<UINT>(code));
    std::abort();
}

} // namespace qs
