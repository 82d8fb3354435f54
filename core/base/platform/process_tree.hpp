#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace qs {

/// A program and all the processes that it starts, also those that outlive it.
class ProcessTree {
public:
    struct Member {
        std::uint32_t id = 0;
        std::string name;
        bool lacksTap = false; ///< It has loaded CUDA's driver, and the tap cannot be in it.
    };

    /// Just after the program has started. `tapVariables` are the beginnings of the entries in its environment that the
    /// tap needs, and the first is in no other program's.
    ProcessTree(std::int64_t program, std::vector<std::string> tapVariables);
    ~ProcessTree();
    ProcessTree(const ProcessTree&) = delete;
    ProcessTree& operator=(const ProcessTree&) = delete;

    /// On Linux, a process that drops those variables is found only if this is called while its parent lives.
    std::vector<Member> running();

private:
    // Linux
    std::vector<std::string> tapVariables_;
    std::map<std::uint32_t, bool> isMember_;
    // Windows
    void* job_ = nullptr;
};

} // namespace qs
