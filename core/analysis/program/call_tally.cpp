#include "core/analysis/program/call_tally.hpp"

namespace qs {

void CallTally::add(CallRole role, const HostCall& call, Span held, std::uint32_t kernel) {
    // Past this many, a program starts a thread for each task, and those count as one.
    constexpr std::uint32_t kMostThreads = 256;
    const std::uint32_t thread = call.thread < kMostThreads ? call.thread : kNone;
    Entry& entry = entries_[{role, thread, call.name, call.error}];
    CallFigures& figures = entry.figures;
    figures.role = role;
    figures.error = call.error;
    figures.time.add(held);
    figures.queries += call.queries;
    Nanos cost = held.length();
    if (call.cpu) {
        cost = held == call.span ? *call.cpu : scaled(*call.cpu, ratio(held.length(), call.span.length()));
        figures.cpu = std::min(figures.cpu.value_or(0ns) + cost, kTimeHorizon);
    }

    // Only some calls have a stack of their own, and any of those outweighs the rest.
    const bool traced = call.stack != kNone && !call.borrowedStack;
    const double costOfSite = traced ? entry.costByStack[call.stack] += toSeconds(cost + held.length() / 100 + 1ns) : 0;
    if (costOfSite > entry.costOfSite) {
        entry.costOfSite = costOfSite;
        figures.site = Site::of(call, kernel);
    }
}

std::vector<CallFigures> CallTally::figures() const {
    std::vector<CallFigures> all;
    for (const auto& [key, entry] : entries_) {
        all.push_back(entry.figures);
        // The CPU time is read just outside each call.
        if (entry.figures.cpu)
            all.back().cpu = std::min(*entry.figures.cpu, entry.figures.time.total);
        all.back().threadLaunches = launchers_.contains(entry.figures.site.thread);
    }
    std::ranges::stable_sort(all, std::greater{}, [](const CallFigures& calls) { return calls.time.total; });
    return all;
}

} // namespace qs
