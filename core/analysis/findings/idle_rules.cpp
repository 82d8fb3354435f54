// Why the GPU runs kernels for so little of the time.

#include "core/analysis/findings/rules.hpp"
#include "core/analysis/findings/site_words.hpp"
#include "core/base/quantity.hpp"

#include <fmt/core.h>

#include <map>

namespace qs {
namespace {

constexpr double kStarvedShare = 0.3;
constexpr const char* kQueueAhead = "Queue the next work before the CPU does its own.";

/// The launching thread that waits the most.
struct Waiting {
    Nanos time{};
    Site site{};
};

Waiting waitingOfLauncher(const Evidence& seen) {
    std::map<std::uint32_t, Waiting> byThread;
    Waiting most;
    for (const CallFigures& calls : seen.program().calls) {
        if (!calls.threadLaunches || calls.role == CallRole::SlowLaunch || calls.role == CallRole::Failed)
            continue;
        Waiting& thread = byThread.try_emplace(calls.site.thread, Waiting{.site = calls.site}).first->second;
        thread.time = std::min(thread.time + calls.time.total, kTimeHorizon);
        most = thread.time > most.time ? thread : most;
    }
    return most;
}

std::optional<Observation> behindHostFunctions(const Evidence& seen) {
    const Tally& behind = seen.program().behindHostFunctions;
    if (behind.total < kWorthAFinding || seen.shareOf(behind.total) < kStarvedShare)
        return std::nullopt;
    return Observation{
        .text = fmt::format("The GPU idles for {:.0f}% of the time because its next work is queued behind "
                            "a host function, for up to {}.",
                            100 * std::min(seen.shareOf(behind.total), 1.0), formatDuration(behind.longest.value)),
        .remedy = "Do that work on a thread of your own.",
        .evidence = spanOf(behind.longest),
        .fix = seen.code(cures::kShortHostFunction),
        .site = seen.program().hostFunctionAt};
}

/// Queueing ahead can win back only the time for which the thread waits.
Observation withProgramsCure(Observation starved, const Evidence& seen, double idle) {
    constexpr Nanos kShortKernel = 100us;
    constexpr Nanos kShortPause = 500us;
    const Waiting waiting = waitingOfLauncher(seen);
    const double waits = std::min(seen.shareOf(waiting.time), 1.0);
    if (waits >= idle / 3) {
        starved.text +=
            fmt::format(" The thread waits for the GPU for {:.0f}% of the time, so the two take turns.", 100 * waits);
        starved.site = waiting.site;
        return starved;
    }
    const Figures& figures = seen.figures;
    const bool manySmall = figures.gpu && figures.gpu->p50 < kShortKernel &&
                           seen.active().length() < scaled(kShortPause, static_cast<double>(seen.program().doneAtWork));
    starved.text += fmt::format(" The CPU sets the pace: the thread waits for only {:.0f}% of the time.", 100 * waits);
    starved.remedy = manySmall ? "Launch fewer, larger kernels, or replay them as a graph."
                               : "Make the work between launches cheaper, or do it in parallel.";
    starved.fix = seen.code(manySmall ? cures::kGraph : cures::kPrepareInParallel);
    if (waits >= 0.05)
        starved.site = waiting.site;
    else
        starved.site = manySmall ? seen.siteOfMostLaunched() : seen.program().idleAt;
    return starved;
}

} // namespace

std::optional<Observation> wakeUpCost(const Evidence& seen) {
    const Figures& figures = seen.figures;
    const double lost =
        figures.wake ? seen.shareOf(scaled(figures.wake->p50, static_cast<double>(figures.waits.count))) : 0;
    if (figures.waits.count < 10 || lost < 0.1 || seen.shareOf(figures.gpuBusy) > 0.9)
        return std::nullopt;
    return Observation{
        .text = fmt::format(
            "Each wait returns {} after its kernel has ended, which leaves the GPU idle for {:.0f}% of the time.",
            formatDuration(figures.wake->p50), 100 * lost),
        .remedy = "Keep the next group queued while you wait.",
        .evidence = spanOf(figures.waits.longest),
        .fix = twoGroupsFor(seen),
        .cure = Cure::Setting,
        .site = seen.siteOfCostliest({CallRole::Wait, CallRole::ShortWait})};
}

std::optional<Observation> copyBound(const Evidence& seen) {
    const ProgramFigures& program = seen.program();
    if (program.copies.empty() || program.onlyCopying < 2 * kWorthAFinding || seen.shareOf(program.onlyCopying) < 0.5)
        return std::nullopt;
    const CopyFigures& most = program.copies.front();
    return Observation{.text =
                           fmt::format("For {:.0f}% of the time the GPU only moves data: {}, {} in all, at {}/s.",
                                       100 * seen.shareOf(program.onlyCopying), copyWords(most),
                                       formatBytes(most.bytes), formatBytes(most.bytes / toSeconds(most.time.total))),
                       .remedy = most.pageable ? "Pin that memory, or copy less." : "Move less, or less often.",
                       .evidence = spanOf(most.time.longest),
                       .fix = seen.code(most.pageable ? cures::kPinMemory : cures::kCopyLess),
                       .site = most.longestAt};
}

std::optional<Observation> gpuStarved(const Evidence& seen) {
    if (auto behind = behindHostFunctions(seen))
        return behind;
    const Figures& figures = seen.figures;
    const double busy = seen.shareOf(figures.gpuBusy);
    const double idle = figures.program ? std::min(seen.shareOf(figures.program->nothingQueued), 1 - busy)
                                        : 1 - busy - seen.shareOf(figures.held.total);
    std::uint64_t operations = figures.done;
    for (const CopyFigures& copies : seen.program().copies)
        operations += copies.time.count;
    if (operations < 10 || idle < kStarvedShare || launchBound(seen) || wakeUpCost(seen) || heldInDriver(seen))
        return std::nullopt;
    Observation starved{.text =
                            fmt::format("The GPU worked for only {:.0f}% of the time; for {:.0f}% nothing was queued.",
                                        100 * busy, 100 * idle),
                        .remedy = kQueueAhead,
                        .evidence = seen.active(),
                        .fix = twoGroupsFor(seen)};
    if (!figures.program)
        return starved;
    if (scaled(seen.active().length(), idle) < kWorthAFinding)
        return std::nullopt;
    return withProgramsCure(std::move(starved), seen, idle);
}

} // namespace qs
