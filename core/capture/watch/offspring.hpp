#pragma once

#include "core/base/platform/process_tree.hpp"
#include "core/base/time.hpp"

#include <map>
#include <set>

namespace qs {

/// Follows the processes that a watched program starts. A launcher's child may begin its CUDA work after the launcher
/// has gone.
class Offspring {
public:
    /// A daemon never ends. So processes that make no CUDA calls are waited for only this long.
    static constexpr Nanos kLongestWait = 20s;

    Offspring(std::int64_t program, const std::string& ringName);

    /// Looks again, unless it has just done so.
    void follow(Nanos now);
    [[nodiscard]] bool haveEnded() const { return running_.empty(); }
    /// Why some work of these processes may not have been seen, or nothing. `watched` holds the ids of the processes
    /// whose tap has reported.
    [[nodiscard]] std::string describeGap(const std::set<std::uint32_t>& watched) const;

private:
    ProcessTree tree_;
    Nanos lookedAt_ = Nanos::min();
    std::vector<ProcessTree::Member> running_;
    std::map<std::uint32_t, std::string> withoutTap_;
};

} // namespace qs
