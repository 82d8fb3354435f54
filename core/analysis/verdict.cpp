#include "core/analysis/verdict.hpp"

#include "core/base/quantity.hpp"
#include "core/model/graph_length.hpp"

#include <fmt/core.h>

namespace qs {
namespace {

std::string shareOf(Nanos exposure, Nanos limit) {
    const double percent = 100 * ratio(exposure, limit);
    if (percent >= 200)
        return fmt::format("{:.1f} times the {} limit", percent / 100, formatDuration(limit));
    return percent < 0.1
               ? fmt::format("under 0.1% of the {} limit", formatDuration(limit))
               : fmt::format("{:.{}f}% of the {} limit", percent, percent < 10 ? 1 : 0, formatDuration(limit));
}

std::string marginRule(const Watchdog& watchdog) {
    return fmt::format("safe is under {}{}", formatDuration(safeExposure(watchdog).value_or(0ns)),
                       watchdog.battery ? " on a PC with a battery" : "");
}

std::string onWhichCard(const SegmentPlan& plan) {
    return plan.slower > 1 ? fmt::format(" on a card {:g} times slower", plan.slower) : "";
}

Judgement judgeRefusal(const Segment& segment) {
    const SegmentPlan& plan = segment.plan;
    const std::string size = fmt::format("{} would take up to {}", formatItems(plan.items, plan.itemName),
                                         formatDuration(plan.predictedWorst));
    if (!plan.watchdog.limit || plan.settings.unguarded)
        return {Verdict::CannotTell,
                fmt::format("Not launched: {}, and QueueScope runs no such chunk over {}.", size,
                            formatDuration(plan.timing == Timing::Stamps ? kLongestChunk : longestLaunch({}, false)))};
    const Nanos exposure = exposureOf(segment).value().value;
    const std::string share =
        (exposure > plan.predictedWorst * 11 / 10 ? ", and queued work up to " + formatDuration(exposure) : "") + ", " +
        shareOf(exposure, *plan.watchdog.limit);
    if (exposure < safeExposure(plan.watchdog)) {
        const std::string predicted =
            fmt::format("Not launched, but predicted from smaller launches to be safe: {}{}.", size, share);
        if (plan.timing == Timing::Stamps)
            return {Verdict::CannotTell, predicted};
        return {Verdict::Safe,
                fmt::format("{} Your kernel cannot be cut short, so to measure it, choose a chunk of under {}.",
                            predicted, formatDuration(longestLaunch(plan.watchdog.limit, false))),
                true};
    }
    return {Verdict::AtRisk, fmt::format("At risk, so not launched: {}{}. Choose a smaller chunk; {}.", size, share,
                                         marginRule(plan.watchdog))};
}

Judgement judgeRisk(const Segment& segment, Nanos exposure, Nanos limit) {
    const Watchdog& watchdog = segment.plan.watchdog;
    const bool piledUp =
        watchdog.batched && exposure > scaled(segment.figures.longestKernel.value, 1.5 * segment.plan.slower);
    return {Verdict::AtRisk, fmt::format("At risk: {} {}{}, {}; {}.",
                                         piledUp                   ? "queued work piles up to"
                                         : segment.plan.slower > 1 ? "one launch would take"
                                                                   : "one launch ran for",
                                         formatDuration(exposure),
                                         piledUp && segment.figures.guardWaits.count > 0 ? " without the guard"
                                                                                         : onWhichCard(segment.plan),
                                         shareOf(exposure, limit), marginRule(watchdog))};
}

std::optional<std::string> gapInEvidence(const Run& run, std::size_t index) {
    const Segment& segment = run.segments[index];
    if (run.state.lostRecords > 0)
        return fmt::format("{} records were lost", formatCount(run.state.lostRecords));
    if (run.state.watch && !run.state.watch->gap.empty())
        return run.state.watch->gap;
    if (index + 1 == run.segments.size() && run.state.ending && run.state.ending->failed())
        return "the run broke off, so part of the work was not seen";
    if (segment.figures.untimed > 0)
        return fmt::format("a clock stepped, and {} launches could not be timed", formatCount(segment.figures.untimed));
    if (segment.figures.done == 0)
        return segment.close ? "no launch finished" : "no launch has finished yet";
    return std::nullopt;
}

Judgement judgeWithoutLimit(const Segment& segment) {
    const Watchdog windows = segment.plan.watchdog.orWindows();
    const Nanos backlog = missedItsWorst(segment) ? worstExposureOf(segment, windows) : backlogOf(segment).value;
    return {Verdict::Safe,
            fmt::format(
                "Safe here, because this GPU has no watchdog. Under Windows, this work would {}: {} of exposure, {}.",
                backlog < safeExposure(windows) ? "also be safe" : "be at risk", formatDuration(backlog),
                shareOf(backlog, kWindowsLimit)),
            backlog >= safeExposure(windows)};
}

Judgement judgeAsRun(const Run& run, std::size_t index) {
    const Segment& segment = run.segments[index];
    const Watchdog& watchdog = segment.plan.watchdog;
    if (segment.endedBy(SegmentEnding::Refused))
        return judgeRefusal(segment);
    const Nanos exposure = exposureOf(segment).value_or(Peak{}).value;
    if (watchdog.limit && exposure >= safeExposure(watchdog))
        return judgeRisk(segment, exposure, *watchdog.limit);
    if (const auto risk = predictedRisk(segment); risk && missedItsWorst(segment))
        return *risk;
    if (index + 1 == run.segments.size() && run.state.ending && run.state.ending->outcome == Outcome::Timeout)
        return {Verdict::AtRisk, "At risk: the watchdog reset the GPU."};
    if (const auto gap = gapInEvidence(run, index))
        return {Verdict::CannotTell, "Cannot tell: " + *gap + "."};
    if (!watchdog.limit)
        return judgeWithoutLimit(segment);
    return {Verdict::Safe,
            fmt::format("Safe for {}: the worst exposure was {}{}, {}.",
                        segment.plan.timing == Timing::Stamps ? "this built-in workload" : "the work that was seen",
                        formatDuration(exposure), onWhichCard(segment.plan), shareOf(exposure, *watchdog.limit))};
}

} // namespace

std::optional<Nanos> safeExposure(const Watchdog& watchdog) {
    return watchdog.limit ? std::optional(*watchdog.limit / watchdog.marginDivisor()) : std::nullopt;
}

Nanos worstChunkOf(const Segment& segment) {
    return std::max(segment.figures.longestKernel.value, segment.plan.predictedWorst);
}

Nanos worstExposureOf(const Segment& segment, const Watchdog& watchdog) {
    const Nanos backlog = std::max(segment.figures.backlog.value, segment.plan.predictedBacklog);
    return std::max(worstChunkOf(segment), watchdog.batched ? backlog : 0ns);
}

std::optional<Judgement> predictedRisk(const Segment& segment) {
    const Watchdog& watchdog = segment.plan.watchdog;
    const Nanos predicted = worstExposureOf(segment, watchdog);
    if (!watchdog.limit || predicted < safeExposure(watchdog))
        return std::nullopt;
    return Judgement{Verdict::AtRisk,
                     fmt::format("At risk: further on, this work is predicted to reach {} of exposure, {}; {}.",
                                 formatDuration(predicted), shareOf(predicted, *watchdog.limit), marginRule(watchdog))};
}

bool missedItsWorst(const Segment& segment) {
    const SegmentPlan& plan = segment.plan;
    // Held back by the guard, a run that ends by the clock or by hand has not launched all that it would have.
    if (segment.figures.guardWaits.count > 0 &&
        (!plan.settings.launches || segment.endedBy(SegmentEnding::Interrupted)))
        return true;
    // The pacer starts tiny.
    if (const auto* adaptive = std::get_if<Adaptive>(&plan.settings.chunk))
        return segment.figures.longestKernel.value < adaptive->target / 2;
    // A shortened graph replays other items.
    return graphWasShortened(plan) ||
           (plan.timing == Timing::Markers && segment.figures.done * plan.items < plan.totalItems);
}

Peak backlogOf(const Segment& segment) {
    const Settings& settings = segment.plan.settings;
    // With no pause and no last launch, nothing but the guard kept the whole group from being queued at once.
    const bool wouldPileUp = segment.figures.guardWaits.count > 0 && !settings.launches && settings.pause == 0ns &&
                             !std::holds_alternative<Adaptive>(settings.chunk);
    return {std::max(segment.figures.backlog.value, wouldPileUp ? segment.plan.predictedBacklog : 0ns),
            segment.figures.backlog.at};
}

std::optional<Peak> exposureOf(const Segment& segment) {
    const SegmentPlan& plan = segment.plan;
    if (segment.endedBy(SegmentEnding::Refused))
        return Peak{worstExposureOf(segment, plan.watchdog), plan.begin};
    const Peak longest{scaled(segment.figures.longestKernel.value, plan.slower), segment.figures.longestKernel.at};
    const Peak peak = plan.watchdog.batched ? backlogOf(segment) : longest;
    return peak.value > 0ns ? std::optional(peak) : std::nullopt;
}

Judgement judgeSegment(const Run& run, std::size_t index) {
    Judgement judgement = judgeAsRun(run, index);
    const Segment& segment = run.segments[index];
    if (graphWasShortened(segment.plan) && !segment.endedBy(SegmentEnding::Refused))
        judgement.sentence += fmt::format(" The guard shortened each graph from {} launches to {}, and the figures are "
                                          "for that. As asked, a chunk may take up to {}.",
                                          askedGraphLength(segment.plan.settings), segment.plan.launchesPerCall,
                                          formatDuration(worstChunkOf(segment)));
    return judgement;
}

Judgement judgeRun(const Run& run) {
    if (run.segments.empty() && run.state.ending && run.state.ending->outcome == Outcome::Timeout)
        return {Verdict::AtRisk, "At risk: the watchdog reset the GPU."};
    Judgement worst{
        Verdict::CannotTell,
        "Cannot tell: " +
            (run.state.watch && !run.state.watch->gap.empty() ? run.state.watch->gap : "nothing was measured") + "."};
    std::optional<std::pair<Verdict, Nanos>> worstRank;
    for (std::size_t index = 0; index < run.segments.size(); ++index) {
        const Segment& segment = run.segments[index];
        Judgement judgement = judgeSegment(run, index);
        // A setting that a slider only passed through says nothing either way.
        if (judgement.verdict == Verdict::CannotTell && segment.figures.done == 0 &&
            segment.endedBy(SegmentEnding::Interrupted) && index + 1 < run.segments.size())
            continue;
        if (const std::pair rank{judgement.verdict, segment.figures.backlog.value}; !worstRank || rank > *worstRank) {
            worstRank = rank;
            worst = std::move(judgement);
        }
    }
    return worst;
}

} // namespace qs
