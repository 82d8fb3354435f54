#include "core/base/quantity.hpp"
#include "core/findings/fixes.hpp"
#include "core/findings/rules.hpp"

#include <fmt/core.h>

namespace qs {

std::optional<Observation> heldInDriver(const Evidence& seen) {
    const Tally& held = seen.figures.held;
    if (held.longest.value < 2ms || seen.shareOf(held.total) < 0.05)
        return std::nullopt;
    return Observation{fmt::format("Launches waited for up to {} while the GPU ran none of them, {:.0f}% of the time "
                                   "in all. A Windows driver holds launches "
                                   "back to batch them; another program using the GPU looks the same.",
                                   formatDuration(held.longest.value), 100 * seen.shareOf(held.total)),
                       around(held.longest), fixes::kFlush};
}

std::optional<Observation> queueFull(const Evidence& seen) {
    const Tally& stalls = seen.figures.stalls;
    if (!seen.figures.queueFilled())
        return std::nullopt;
    return Observation{fmt::format("The launch queue filled up at {} launches. {} launch calls then blocked, for {} in "
                                   "all. Keep two groups of under half "
                                   "that many in flight.",
                                   formatCount(seen.figures.maxQueueDepth), formatCount(stalls.count),
                                   formatDuration(stalls.total)),
                       {stalls.first - 10 * stalls.longest.value - 5ms, stalls.first + 20 * stalls.longest.value},
                       fixes::kTwoGroups};
}

std::optional<Observation> spinningOnFullQueue(const Evidence& seen) {
    const double blocked = seen.shareOf(seen.figures.stalls.total);
    const double cpu = seen.figures.cpuPercent.value_or(0);
    if (!seen.figures.queueFilled() || blocked < 0.25 ||
        cpu < 70 * ratio(seen.figures.stalls.total, seen.segment.span().length()))
        return std::nullopt;
    return Observation{fmt::format("The thread spent {:.0f}% of the time inside blocked launch calls, at {:.0f}% CPU. "
                                   "A blocked launch spins whatever the "
                                   "sync mode, so wait before the queue fills.",
                                   100 * blocked, cpu),
                       seen.active(), fixes::kTwoGroups};
}

std::optional<Observation> launchBound(const Evidence& seen) {
    const Figures& figures = seen.figures;
    const double launching = seen.shareOf(figures.launchTime - figures.stalls.total);
    if (figures.launches < 100 || launching < 0.5 || seen.shareOf(figures.gpuBusy) > 0.8 || !figures.gpu ||
        !figures.launch || figures.gpu->p50 > 2 * figures.launch->p50)
        return std::nullopt;
    return Observation{fmt::format("A launch call takes {} and a kernel {}, so the GPU works only {:.0f}% of the time. "
                                   "Use larger chunks or a graph.",
                                   formatDuration(figures.launch->p50), formatDuration(figures.gpu->p50),
                                   100 * seen.shareOf(figures.gpuBusy)),
                       seen.active(), fixes::kGraph};
}

std::optional<Observation> launchBlockingSet(const Evidence& seen) {
    const auto setsIt = [](const Fact& fact) {
        return fact.id == "cuda_environment" && fact.value.find("CUDA_LAUNCH_BLOCKING=1") != std::string::npos;
    };
    if (std::ranges::none_of(seen.run.machine.facts, setsIt) &&
        !(seen.run.state.watch && seen.run.state.watch->launchBlocking))
        return std::nullopt;
    return Observation{
        std::string("CUDA_LAUNCH_BLOCKING=1 is set, so every launch of a CUDA program here waits for its kernel. ") +
            (seen.run.state.watch ? "These queue figures say nothing of a PC without it."
                                  : "QueueScope ignored it; your program will not."),
        seen.segment.span(), fixes::kUnsetBlocking};
}

} // namespace qs
