#include "core/base/platform/process_tree.hpp"

#include <windows.h>

#include <tlhelp32.h>

#include <filesystem>
#include <memory>

namespace qs {
namespace {

using OwnedHandle = std::unique_ptr<void, decltype(&CloseHandle)>;

bool hasLoadedCuda32(DWORD id) {
    const OwnedHandle modules(CreateToolhelp32Snapshot(TH32CS_SNAPMODULE | TH32CS_SNAPMODULE32, id), &CloseHandle);
    MODULEENTRY32W module{.dwSize = sizeof module};
    for (BOOL more = Module32FirstW(modules.get(), &module); more != FALSE;
         more = Module32NextW(modules.get(), &module))
        if (_wcsicmp(module.szModule, L"nvcuda.dll") == 0)
            return true;
    return false;
}

} // namespace

// Children join their parent's job. One that asks to leave it must still be able to start.
struct ProcessTree::State {
    HANDLE job = CreateJobObjectW(nullptr, nullptr);
};

// A job keeps its members whatever becomes of their parents.
void ProcessTree::adoptOrphans() {}

// NOLINTNEXTLINE(performance-unnecessary-value-param): Linux keeps them
ProcessTree::ProcessTree(std::int64_t program, std::vector<std::string> /*tapTexts*/)
    : state_(std::make_unique<State>()) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_BREAKAWAY_OK;
    SetInformationJobObject(state_->job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    const OwnedHandle process(OpenProcess(PROCESS_SET_QUOTA | PROCESS_TERMINATE, FALSE, static_cast<DWORD>(program)),
                              &CloseHandle);
    AssignProcessToJobObject(state_->job, process.get());
}

ProcessTree::~ProcessTree() {
    CloseHandle(state_->job);
}

std::vector<ProcessTree::Member> ProcessTree::running() {
    std::vector<Member> members;
    const OwnedHandle all(CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0), &CloseHandle);
    PROCESSENTRY32W entry{.dwSize = sizeof entry};
    for (BOOL more = Process32FirstW(all.get(), &entry); more != FALSE; more = Process32NextW(all.get(), &entry)) {
        const OwnedHandle process(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, entry.th32ProcessID),
                                  &CloseHandle);
        BOOL isInJob = FALSE;
        BOOL is32Bit = FALSE;
        // A console's host joins the job too, and ends only with the console.
        if (!process || IsProcessInJob(process.get(), state_->job, &isInJob) == FALSE || isInJob == FALSE ||
            _wcsicmp(entry.szExeFile, L"conhost.exe") == 0)
            continue;
        IsWow64Process(process.get(), &is32Bit);
        const std::u8string name = std::filesystem::path(entry.szExeFile).u8string();
        members.push_back({entry.th32ProcessID,
                           {name.begin(), name.end()},
                           is32Bit != FALSE && hasLoadedCuda32(entry.th32ProcessID)});
    }
    return members;
}

} // namespace qs
