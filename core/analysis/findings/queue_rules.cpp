#include "core/analysis/findings/rules.hpp"
#include "core/analysis/verdict/shipping.hpp"
#include "core/base/quantity.hpp"

#include <fmt/core.h>

namespace qs {
namespace {

/// More was launched without a wait than the queue holds, and it was at its brim, though few calls or none blocked.
bool filledToTheBrim(const Evidence& seen) {
    const Figures& figures = seen.figures;
    const std::uint64_t capacity =
        seen.run.machine.conditions.queueLaunches * std::min(figures.streams, kHardwareQueues);
    // A graph takes one place in the queue for all of its kernels.
    return !seen.segment.plan.settings.graph && seen.program().graphKernels == 0 && figures.mostUnawaited > capacity &&
           figures.maxQueueDepth * 100 >= capacity * 95 && figures.maxQueueDepth * 100 <= capacity * 101;
}

Site siteOfBlocking(const Evidence& seen) {
    const CallFigures* slow = seen.costliest({CallRole::SlowLaunch});
    Site site = seen.figures.launchesBlocked() && slow != nullptr ? slow->site : seen.siteOfMostLaunched();
    site.kernel = site.kernel != kNone ? site.kernel : seen.siteOfMostLaunched().kernel;
    return site;
}

} // namespace

std::string twoGroupsFor(const Evidence& seen) {
    const Distribution times = seen.figures.gpu.value_or(Distribution{});
    const Nanos usual = std::max(times.p50, seen.segment.plan.predicted);
    const std::uint64_t size =
        launchesPerGroup(usual, std::max(times.p99, seen.segment.plan.predictedWorst), seen.watchdog());
    // One step of a model can fill the queue by itself, so a group is counted in launches.
    const std::string sizeLine =
        seen.run.state.framework == Framework::Cuda
            ? fmt::format("constexpr int groupSize = {}; // For launches of {}.", size, formatDuration(usual))
            : fmt::format("# Call after_group about every {}. If one step makes more, call it inside the step,\n# such "
                          "as after each layer.",
                          size == 1 ? "launch" : fmt::format("{} launches", size));
    return sizeLine + "\n" + seen.code(cures::kTwoGroups);
}

std::optional<Observation> heldInDriver(const Evidence& seen) {
    const Tally& held = seen.figures.held;
    const double share = std::min(seen.shareOf(held.total), 1.0);
    if (!seen.segment.plan.coverage.dependencies)
        return std::nullopt;
    // Many short holds cost as much as a few long ones.
    if (share < 0.05 || (held.longest.value < 2ms && (share < 0.2 || held.count < 10)))
        return std::nullopt;
    return Observation{
        .text = fmt::format(
            "Launches waited for up to {} while the GPU ran none of them: {} in all, {:.0f}% of the time. {}",
            formatDuration(held.longest.value), formatDuration(held.total), 100 * share,
            seen.run.machine.watchdog.batched
                ? "A Windows driver holds launches back to batch them; another program using the GPU looks the same."
                : "Most likely another program was using the GPU, since this PC's driver sends each launch at once."),
        .evidence = spanOf(held.longest),
        .fix = seen.run.machine.watchdog.batched ? seen.code(cures::kFlush) : "",
        .site = seen.program().heldAt};
}

std::optional<Observation> queueFull(const Evidence& seen) {
    const Tally& stalls = seen.figures.stalls;
    const std::string depth = formatCount(seen.figures.maxQueueDepth);
    Observation full{.text = "",
                     .remedy = "Wait before it fills, with two groups in flight.",
                     .evidence = seen.active(),
                     .fix = twoGroupsFor(seen),
                     .cure = Cure::Setting,
                     .site = siteOfBlocking(seen)};
    if (seen.figures.launchesBlocked()) {
        full.text =
            fmt::format("The launch queue filled up at {} launches. {} launch calls then blocked, for {} in all.",
                        depth, formatCount(stalls.count), formatDuration(stalls.total));
        full.evidence = spanOf(stalls.longest);
        return full;
    }
    if (!filledToTheBrim(seen))
        return std::nullopt;
    full.text =
        fmt::format("The launch queue filled to its brim, at {} launches, after {} with no wait. A few more, or a "
                    "slower card, and launch calls block.",
                    depth, formatCount(seen.figures.mostUnawaited));
    return full;
}

std::optional<Observation> spinningOnFullQueue(const Evidence& seen) {
    const double blocked = seen.shareOf(seen.figures.stalls.total);
    const double cpu = seen.figures.cpuPercent.value_or(0);
    if (!seen.figures.launchesBlocked() || blocked < 0.25 ||
        cpu < 70 * ratio(seen.figures.stalls.total, seen.segment.measured().length()))
        return std::nullopt;
    return Observation{
        .text = fmt::format("The thread spent {:.0f}% of the time inside blocked launch calls, at {:.0f}% CPU. "
                            "A blocked launch spins whatever the sync mode.",
                            100 * blocked, cpu),
        .remedy = "Wait before the queue fills.",
        .evidence = seen.active(),
        .fix = twoGroupsFor(seen),
        .cure = Cure::Setting,
        .site = siteOfBlocking(seen)};
}

std::optional<Observation> launchBound(const Evidence& seen) {
    const Figures& figures = seen.figures;
    const double launching = seen.shareOf(figures.launchTime - figures.stalls.total);
    if (figures.launches < 100 || launching < 0.5 || seen.shareOf(figures.gpuBusy) > 0.8 || !figures.gpu ||
        !figures.launch || figures.gpu->p50 > 2 * figures.launch->p50)
        return std::nullopt;
    return Observation{
        .text = fmt::format("A launch call takes {} and a kernel {}, so the GPU works only {:.0f}% of the time.",
                            formatDuration(figures.launch->p50), formatDuration(figures.gpu->p50),
                            100 * seen.shareOf(figures.gpuBusy)),
        .remedy = "Use larger chunks or a graph.",
        .evidence = seen.active(),
        .fix = seen.code(cures::kGraph),
        .cure = Cure::Setting,
        .site = seen.siteOfMostLaunched()};
}

std::optional<Observation> launchBlockingSet(const Evidence& seen) {
    if (!seen.run.machine.conditions.launchBlocking && !seen.run.state.launchBlocking)
        return std::nullopt;
    return Observation{
        .text = "CUDA_LAUNCH_BLOCKING=1 is set, so every launch of a CUDA program here waits for its kernel.",
        .remedy = !seen.segment.plan.coverage.settings ? "These queue figures say nothing of a PC without it."
                                                       : "QueueScope ignored it; your program will not.",
        .evidence = seen.segment.span(),
        .fix = seen.code(cures::kUnsetBlocking)};
}

} // namespace qs
