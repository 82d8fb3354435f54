#pragma once

#include <cstdint>
#include <memory>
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

    /// Call this before the program starts, so that a process whose parent ends can still be told to be the program's.
    static void adoptOrphans();

    /// Just after the program has started. `tapTexts` are what its environment holds for the tap to work.
    ProcessTree(std::int64_t program, std::vector<std::string> tapTexts);
    ~ProcessTree();
    ProcessTree(const ProcessTree&) = delete;
    ProcessTree& operator=(const ProcessTree&) = delete;

    std::vector<Member> running();

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace qs
