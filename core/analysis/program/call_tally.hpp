#pragma once

#include "core/model/figures.hpp"

#include <map>
#include <set>
#include <tuple>

namespace qs {

/// Adds up a program's calls by thread, name and role, and finds the call site that cost each the most.
class CallTally {
public:
    /// `held` is the part of the call that counts. `kernel` is the one that it waited for.
    void add(CallRole role, const HostCall& call, Span held, std::uint32_t kernel);
    void noteLaunchFrom(std::uint32_t thread) { launchers_.insert(thread); }
    /// True if this thread launches kernels, or if no thread does.
    [[nodiscard]] bool setsPace(std::uint32_t thread) const {
        return launchers_.empty() || launchers_.contains(thread);
    }

    /// The most time first.
    [[nodiscard]] std::vector<CallFigures> figures() const;

private:
    struct Entry {
        CallFigures figures;
        std::map<std::uint32_t, double> costByStack;
        double costOfSite = -1;
    };

    std::map<std::tuple<CallRole, std::uint32_t, std::uint32_t, std::uint32_t>, Entry> entries_;
    std::set<std::uint32_t> launchers_;
};

} // namespace qs
