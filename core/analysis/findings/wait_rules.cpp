// A core that is burnt while a thread waits.

#include "core/analysis/findings/rules.hpp"
#include "core/analysis/findings/site_words.hpp"
#include "core/base/quantity.hpp"

#include <fmt/core.h>

namespace qs {
namespace {

constexpr const char* kLetItSleep = "Let it sleep: waking costs a fraction of a millisecond.";

/// Whether it used more than sleeping and waking would. The share is low, since on a busy PC a thread that spins gets
/// only part of a core.
bool spins(const CallFigures& calls) {
    constexpr double kLeastShare = 0.15;
    constexpr Nanos kCostOfWaking = 100us;
    const Nanos waking =
        calls.role == CallRole::Poll ? 0ns : scaled(kCostOfWaking, static_cast<double>(calls.time.count));
    return calls.cpu && *calls.cpu >= scaled(calls.time.total, kLeastShare) + waking;
}

/// Calls of one role that share a fault.
struct Burn {
    const CallFigures* worst = nullptr;
    Nanos time{};
    std::uint64_t queries = 0;

    [[nodiscard]] std::string thread(const Evidence& seen) const {
        const std::size_t threads = seen.run.tables.threads.size();
        return threads > 1 ? fmt::format("One of {} threads", formatCount(threads)) : "The thread";
    }
    [[nodiscard]] std::string call(const Evidence& seen) const { return callWords(seen.run.name(worst->site.call)); }
    [[nodiscard]] std::string cpu() const {
        return worst->cpu ? fmt::format("{:.0f}%", std::min(100.0, 100 * ratio(*worst->cpu, worst->time.total)))
                          : "an unknown share";
    }
};

template <class IsFaulty>
std::optional<Burn> burnIn(const Evidence& seen, CallRole role, IsFaulty isFaulty) {
    Burn burn;
    for (const CallFigures& calls : seen.program().calls) {
        if (calls.role != role || !isFaulty(calls))
            continue;
        burn.worst = burn.worst != nullptr ? burn.worst : &calls;
        burn.time = std::min(burn.time + calls.time.total, kTimeHorizon);
        burn.queries += calls.queries;
    }
    return burn.time >= kWorthAFinding && seen.shareOf(burn.time) >= 0.25 ? std::optional(burn) : std::nullopt;
}

/// Where only the CPU time of all waits together is known.
std::optional<Observation> spinningInSum(const Evidence& seen) {
    const bool ownCpu = seen.segment.plan.coverage.waitCpu;
    const Tally& waits = ownCpu ? seen.segment.waits.time : seen.figures.waits;
    if (waits.total < kWorthAFinding ||
        waits.total / std::max<std::int64_t>(static_cast<std::int64_t>(waits.count), 1) < kLongWait ||
        seen.shareOf(waits.total) < 0.25)
        return std::nullopt;
    // Otherwise the thread does nothing else, so what it used beyond its launch calls, it used in its waits.
    const Nanos used = ownCpu ? seen.segment.waits.cpu.value_or(0ns)
                              : scaled(seen.segment.span().length(), seen.figures.cpuPercent.value_or(0) / 100) -
                                    seen.figures.launchTime;
    if (ratio(used, waits.total) < 0.6)
        return std::nullopt;
    return Observation{.text =
                           fmt::format("The thread uses {:.0f}% of a core while it waits for the GPU, for {} in all.",
                                       std::min(100.0, 100 * ratio(used, waits.total)), formatDuration(waits.total)),
                       .remedy = kLetItSleep,
                       .evidence = spanOf(waits.longest),
                       .fix = seen.code(cures::kBlockingWait),
                       .cure = Cure::Setting};
}

} // namespace

std::optional<Observation> spinningWait(const Evidence& seen) {
    if (std::ranges::none_of(seen.program().calls, [](const CallFigures& calls) { return calls.cpu.has_value(); }))
        return spinningInSum(seen);
    const auto burn = burnIn(seen, CallRole::Wait, spins);
    if (!burn)
        return std::nullopt;
    return Observation{.text = fmt::format("{} uses {} of a core while it waits for the GPU, for {} in all.",
                                           burn->thread(seen), burn->cpu(), formatDuration(burn->time)),
                       .remedy = kLetItSleep,
                       .evidence = spanOf(burn->worst->time.longest),
                       .fix = seen.code(cures::kBlockingWait),
                       .site = burn->worst->site};
}

std::optional<Observation> hiddenWait(const Evidence& seen) {
    const auto burn =
        burnIn(seen, CallRole::HiddenWait, [](const CallFigures& calls) { return !calls.cpu || spins(calls); });
    if (!burn)
        return std::nullopt;
    const std::string_view call = seen.run.name(burn->worst->site.call);
    const bool copies = call.find("Memcpy") != std::string_view::npos;
    const char* why = copies && call.ends_with("Async") ? ", as its host memory is not pinned" : "";
    return Observation{
        .text =
            fmt::format("{} first waits for earlier work on the GPU, for {} in all{}. {} uses {} of a core meanwhile.",
                        burn->call(seen), formatDuration(burn->time), why, burn->thread(seen), burn->cpu()),
        .remedy = copies ? "Let it sleep, or copy without waiting." : "Keep such calls out of the loop.",
        .evidence = spanOf(burn->worst->time.longest),
        .fix = seen.code(copies ? cures::kSleepBeforeCopy : cures::kKeepBuffers),
        .site = burn->worst->site};
}

std::optional<Observation> polling(const Evidence& seen) {
    const auto burn = burnIn(seen, CallRole::Poll, [&](const CallFigures& calls) {
        return calls.time.total <= scaled(kTightLoop, static_cast<double>(calls.queries)) &&
               (!calls.cpu || spins(calls));
    });
    if (!burn)
        return std::nullopt;
    return Observation{.text = fmt::format("{} calls {} in a loop, {} times in {}, and uses {} of a core for it.",
                                           burn->thread(seen), burn->call(seen), formatCount(burn->queries),
                                           formatDuration(burn->time), burn->cpu()),
                       .remedy = kLetItSleep,
                       .evidence = spanOf(burn->worst->time.longest),
                       .fix = seen.code(cures::kSleepOnEvent),
                       .site = burn->worst->site};
}

} // namespace qs
