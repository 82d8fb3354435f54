#include "core/base/quantity.hpp"
#include "core/findings/fixes.hpp"
#include "core/findings/rules.hpp"

#include <fmt/core.h>

namespace qs {

std::optional<Observation> spinningWait(const Evidence& seen) {
    const std::optional<WatchFacts>& watch = seen.run.state.watch;
    const Tally& waits = watch ? watch->waits : seen.figures.waits;
    // Sleeping through a shorter wait would cost more than it saves.
    if (waits.total < 50ms || waits.total / std::max<std::int64_t>(static_cast<std::int64_t>(waits.count), 1) < 500us ||
        seen.shareOf(waits.total) < 0.25)
        return std::nullopt;
    // The engine's thread does nothing else, so what it used beyond its launch calls, it used in its waits.
    const Nanos used = watch ? watch->waitCpu.value_or(0ns)
                             : scaled(seen.segment.span().length(), seen.figures.cpuPercent.value_or(0) / 100) -
                                   seen.figures.launchTime;
    if (ratio(used, waits.total) < 0.6)
        return std::nullopt;
    return Observation{fmt::format("The thread uses {:.0f}% of a core while it waits for the GPU, for {} in all. Let "
                                   "it sleep: waking costs a fraction of a millisecond.",
                                   std::min(100.0, 100 * ratio(used, waits.total)), formatDuration(waits.total)),
                       around(waits.longest), fixes::kBlockingWait};
}

std::optional<Observation> wakeUpCost(const Evidence& seen) {
    const Figures& figures = seen.figures;
    const double lost =
        figures.wake ? seen.shareOf(scaled(figures.wake->p50, static_cast<double>(figures.waits.count))) : 0;
    if (figures.waits.count < 10 || lost < 0.1 || seen.shareOf(figures.gpuBusy) > 0.9)
        return std::nullopt;
    return Observation{fmt::format("Each wait returns {} after its kernel has ended, which leaves the GPU idle for "
                                   "{:.0f}% of the time. Keep the next group queued "
                                   "while you wait.",
                                   formatDuration(figures.wake->p50), 100 * lost),
                       around(figures.waits.longest), fixes::kTwoGroups};
}

std::optional<Observation> gpuStarved(const Evidence& seen) {
    const double busy = seen.shareOf(seen.figures.gpuBusy);
    if (seen.figures.done < 10 || busy > 0.7 || launchBound(seen) || wakeUpCost(seen) || heldInDriver(seen))
        return std::nullopt;
    return Observation{fmt::format("The GPU ran kernels for only {:.0f}% of the time; for the rest nothing was queued. "
                                   "Queue the next work before the CPU does its own.",
                                   100 * busy),
                       seen.active(), fixes::kTwoGroups};
}

} // namespace qs
