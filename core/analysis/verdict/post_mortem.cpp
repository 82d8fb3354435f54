#include "core/analysis/verdict/post_mortem.hpp"

#include "core/base/quantity.hpp"
#include "core/model/kernel/kernel_labels.hpp"

#include <fmt/core.h>

namespace qs {
namespace {

constexpr int kLaunchTimeout = 702;
constexpr int kLaunchFailed = 719;
constexpr int kUnknownError = 999;

std::optional<Nanos> stretchOf(const Run& run, const std::optional<LaunchInFlight>& inFlight, Nanos failedAt) {
    if (!inFlight)
        return run.state.attempt ? std::optional(failedAt - run.state.attempt->time) : std::nullopt;
    const Segment& segment = run.segments.back();
    const Figures& figures = segment.figures;
    // Where starts are not reported, it may have run ever since the work before it ended.
    const Nanos mayHaveRun = segment.plan.coverage.liveStarts || !figures.program
                                 ? 0ns
                                 : failedAt - std::max(inFlight->submittedAt, figures.program->lastEnd);
    const Nanos hadRun = inFlight->hadRun.value_or(mayHaveRun);
    if (!run.machine.watchdog.countsPiles())
        return hadRun;
    // Its batch cannot have begun before it was submitted, nor have run for longer than the GPU was busy.
    return std::max(hadRun, std::min({figures.backlog.value, figures.gpuBusy, failedAt - inFlight->submittedAt}));
}

RunEnding judged(const CauseEvidence& evidence, Outcome unlessTimeout, const std::string& what,
                 const std::string& work) {
    const Cause cause = judgeCause(evidence);
    const char* judgement = cause == Cause::Timeout ? "The watchdog reset the GPU."
                            : cause == Cause::AnotherFault
                                ? "The run ended in a fault, not a timeout."
                                : "The run broke off; whether the watchdog did it cannot be told.";
    const bool mayHaveReset =
        cause == Cause::Timeout || evidence.resetLogged == true || (cause == Cause::CannotTell && evidence.limit);
    return {cause == Cause::Timeout ? Outcome::Timeout : unlessTimeout, cause,
            fmt::format("{} {}{}", judgement, what, work), mayHaveReset};
}

/// CUPTI gives no times for the last work before a fault, whether or not it ended.
std::string otherSuspects(const Run& run, const std::optional<LaunchInFlight>& inFlight) {
    if (!inFlight || inFlight->later == 0 || run.segments.back().plan.coverage.liveStarts)
        return "";
    return fmt::format(" Nor {}, so the cause may lie there. The last was of {}.",
                       inFlight->later == 1 ? "was the launch after it"
                                            : fmt::format("were the {} after it", formatCount(inFlight->later)),
                       labelsOfSiblings({inFlight->lastKernel}).front());
}

} // namespace

std::string describeWork(const Run& run, const std::optional<LaunchInFlight>& inFlight) {
    if (inFlight)
        return fmt::format(" In flight was launch {} ({}, {}), which {}.", inFlight->id,
                           labelsOfSiblings({inFlight->kernel}).front(),
                           formatItems(inFlight->items, run.segments.back().plan.itemName),
                           inFlight->hadRun ? "had run for " + formatDuration(*inFlight->hadRun)
                           : run.segments.back().plan.coverage.liveStarts ? "had not been seen to start"
                                                                          : "was not seen to end");
    const std::optional<Attempt>& attempt = run.state.attempt;
    if (!attempt)
        return run.launches() == 0 ? " Nothing had been launched." : " No launch was in flight.";
    return fmt::format(" The size being tried was {} items of {}{}.", formatCount(attempt->items), attempt->workload,
                       attempt->predicted ? ", predicted to take at most " + formatDuration(*attempt->predicted) : "");
}

Cause judgeCause(const CauseEvidence& evidence) {
    if (evidence.cudaError == kLaunchTimeout)
        return Cause::Timeout;
    // Any other code names a fault of its own, even where the driver reset the GPU to clear it.
    const bool vagueError = evidence.cudaError == kLaunchFailed || evidence.cudaError == kUnknownError;
    if (!vagueError && evidence.cudaError != 0)
        return Cause::AnotherFault;
    if (!evidence.limit)
        return Cause::AnotherFault;

    // A log without an entry proves nothing: the entry may be late, or the driver may write none.
    const bool logged = evidence.resetLogged == true;
    if (!evidence.stretch)
        return logged || evidence.cudaError == kUnknownError ? Cause::CannotTell : Cause::AnotherFault;
    if (*evidence.stretch >= *evidence.limit * 4 / 5)
        return logged || vagueError ? Cause::Timeout : Cause::CannotTell;
    // Too short for a timeout of ours, so a logged reset cleared some other fault. Another program's timeout can
    // still show as 999.
    return !logged && evidence.cudaError == kUnknownError ? Cause::CannotTell : Cause::AnotherFault;
}

RunEnding endingAfterFailure(const Run& run, const Failure& failure, const std::optional<LaunchInFlight>& inFlight) {
    // A compiler's messages and a file's path are for the terminal, not for a file that is sent on.
    if (failure.kind == Failure::Kind::BadInput)
        return {Outcome::Refused, {}, "The kernel could not be loaded or launched.", false};
    if (failure.kind == Failure::Kind::Refused || failure.kind == Failure::Kind::NoGpu)
        return {Outcome::Refused, {}, failure.message, false};
    if (failure.kind != Failure::Kind::Driver)
        return {Outcome::Fault, Cause::AnotherFault, failure.message, false};
    return judged(
        {failure.cudaError, stretchOf(run, inFlight, failure.time), run.machine.watchdog.limit, failure.resetLogged},
        Outcome::Fault, failure.message, describeWork(run, inFlight) + otherSuspects(run, inFlight));
}

RunEnding endingAfterDeath(const Run& run, const std::string& what, std::optional<bool> resetLogged,
                           const std::optional<LaunchInFlight>& inFlight) {
    return judged({0, stretchOf(run, inFlight, run.state.now), run.machine.watchdog.limit, resetLogged},
                  Outcome::Crashed, what, describeWork(run, inFlight));
}

RunEnding endingOfInterruptedRun(const Run& run, const std::optional<LaunchInFlight>& inFlight) {
    return {Outcome::Crashed, Cause::CannotTell,
            "The recording stops in mid-run: QueueScope was killed, the PC went down, or it is still being written." +
                describeWork(run, inFlight),
            false};
}

} // namespace qs
