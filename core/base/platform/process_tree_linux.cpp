#include "core/base/platform/process_tree.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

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

    explicit ProcessStatus(std::uint32_t id) {
        const std::string line = processFile(id, "stat");
        const std::size_t begin = line.find('(') + 1;
        const std::size_t end = line.rfind(')');
        if (end == std::string::npos)
            return;
        name = line.substr(begin, end - begin);
        std::istringstream(line.substr(end + 1)) >> state >> parent;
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

ProcessTree::ProcessTree(std::int64_t program, std::vector<std::string> tapVariables)
    : tapVariables_(std::move(tapVariables)), isMember_{{static_cast<std::uint32_t>(program), true}} {}

ProcessTree::~ProcessTree() = default;

std::vector<ProcessTree::Member> ProcessTree::running() {
    const std::set<std::uint32_t> ids = allProcesses();
    std::vector<Member> members;
    for (const std::uint32_t id : ids) {
        const auto [isMember, isNew] = isMember_.try_emplace(id, true);
        if (!isMember->second)
            continue;
        const ProcessStatus status(id);
        const std::string environment = processFile(id, "environ");
        const auto isSet = [&](const std::string& variable) { return environment.find(variable) != std::string::npos; };
        // An orphan's parent is no longer known, but it has inherited the environment.
        if (const auto parent = isMember_.find(status.parent); isNew)
            isMember->second = (parent != isMember_.end() && parent->second) || isSet(tapVariables_.front());
        if (isMember->second && status.state != 'Z')
            members.push_back({id, status.name,
                               !std::ranges::all_of(tapVariables_, isSet) &&
                                   processFile(id, "maps").find("/libcuda.so") != std::string::npos});
        // For a moment during exec, the environment reads as empty.
        else if (isNew && environment.empty())
            isMember_.erase(isMember);
    }
    std::erase_if(isMember_, [&](const auto& entry) { return !ids.contains(entry.first); });
    return members;
}

} // namespace qs
