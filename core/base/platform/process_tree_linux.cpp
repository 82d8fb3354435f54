#include "core/base/platform/process_tree.hpp"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <utility>

namespace qs {
namespace {

/// Empty for a process that has ended, or is another user's.
std::string processFile(std::uint32_t id, const char* name) {
    std::ostringstream text;
    text << std::ifstream("/proc/" + std::to_string(id) + '/' + name).rdbuf();
    return text.str();
}

struct ProcessStatus {
    std::string name;
    char state = 'Z';
    std::uint32_t parent = 0;
    std::uint64_t startedAt = 0; ///< In clock ticks.

    explicit ProcessStatus(std::uint32_t id) {
        const std::string line = processFile(id, "stat");
        const std::size_t begin = line.find('(') + 1;
        const std::size_t end = line.rfind(')');
        if (end == std::string::npos)
            return;
        name = line.substr(begin, end - begin);
        constexpr int kFieldsBeforeStart = 17;
        std::istringstream fields(line.substr(end + 1));
        fields >> state >> parent;
        std::string skipped;
        for (int field = 0; field < kFieldsBeforeStart; ++field)
            fields >> skipped;
        fields >> startedAt;
    }
};

std::set<std::uint32_t> allProcesses() {
    std::set<std::uint32_t> ids;
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored))
        ids.insert(static_cast<std::uint32_t>(std::strtoul(entry.path().filename().c_str(), nullptr, 10)));
    ids.erase(0);
    return ids;
}

} // namespace

struct ProcessTree::State {
    std::uint32_t program;
    std::uint64_t startedAt;
    std::vector<std::string> tapTexts;
    std::map<std::uint32_t, bool> isMember;

    [[nodiscard]] bool lacksTap(std::uint32_t id) const {
        const std::string environment = processFile(id, "environ");
        const auto isSet = [&](const std::string& text) { return environment.find(text) != std::string::npos; };
        return !std::ranges::all_of(tapTexts, isSet) &&
               processFile(id, "maps").find("/libcuda.so") != std::string::npos;
    }

    /// A parent may have a higher id than its child, and so may not have been looked at yet.
    bool includes(std::uint32_t id) {
        const auto [known, isNew] = isMember.try_emplace(id, false);
        if (!isNew)
            return known->second;
        const ProcessStatus status(id);
        // If the parent has just ended, the process has been adopted since.
        const auto isOurs = [](const ProcessStatus& read) { return std::cmp_equal(read.parent, getpid()); };
        known->second =
            status.startedAt >= startedAt && (isOurs(status) || includes(status.parent) || isOurs(ProcessStatus(id)));
        return known->second;
    }
};

void ProcessTree::adoptOrphans() {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

ProcessTree::ProcessTree(std::int64_t program, std::vector<std::string> tapTexts) {
    const auto id = static_cast<std::uint32_t>(program);
    state_ = std::make_unique<State>(State{id, ProcessStatus(id).startedAt, std::move(tapTexts), {{id, true}}});
}

ProcessTree::~ProcessTree() {
    prctl(PR_SET_CHILD_SUBREAPER, 0);
}

std::vector<ProcessTree::Member> ProcessTree::running() {
    const std::set<std::uint32_t> ids = allProcesses();
    std::vector<Member> members;
    for (const std::uint32_t id : ids) {
        if (!state_->includes(id))
            continue;
        if (const ProcessStatus status(id); status.state != 'Z')
            members.push_back({id, status.name, state_->lacksTap(id)});
        else if (id != state_->program) // Until an adopted process is waited for, it looks alive to others.
            waitpid(static_cast<pid_t>(id), nullptr, WNOHANG);
    }
    std::erase_if(state_->isMember, [&](const auto& entry) { return !ids.contains(entry.first); });
    return members;
}

} // namespace qs
