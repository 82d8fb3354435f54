#include "core/analysis/verdict/exposure.hpp"

#include "core/analysis/verdict/steered_elsewhere.hpp"

#include <span>

namespace qs {
namespace {

double clockDropOf(const Segment& segment) {
    return std::max(segment.plan.prediction->clockDrop, segment.close ? segment.close->clockDrop : 1);
}

/// A graph replays the same few items.
double shareRun(const Segment& segment) {
    const SegmentPlan& plan = segment.plan;
    const double mostDistinct =
        plan.settings.graph ? static_cast<double>(plan.items) * plan.launchesPerCall : segment.figures.itemsDone;
    return std::min(1.0, std::min(segment.figures.itemsDone, mostDistinct) / static_cast<double>(plan.totalItems));
}

bool ranEveryCost(const Segment& segment) {
    constexpr double kSameClock = 1.03;
    const SegmentPlan& plan = segment.plan;
    // A size that was found during a clock drop may have run only after it.
    const bool atLowestClock =
        std::max(clockDropOf(segment), segment.close ? segment.close->aboveLowestClock : 1) < kSameClock;
    // The pacer's sizes depend on when it meets which items, so no run of it is the worst.
    return segment.figures.done > 0 && !plan.settings.adaptive() && atLowestClock &&
           (plan.prediction->evenCost || shareRun(segment) >= 1);
}

/// The time between two launches, where nothing holds the host back.
Nanos hostInterval(const Segment& segment) {
    const Nanos call = segment.figures.launch ? segment.figures.launch->p50 : 0ns;
    return (segment.plan.settings.pause + call) / std::max(segment.plan.launchesPerCall, 1U);
}

bool ranEveryPile(const Segment& segment) {
    const Settings& settings = segment.plan.settings;
    const Figures& figures = segment.figures;
    // A slower card falls behind a host that this one kept up with.
    if (!ranEveryCost(segment) || segment.plan.slower > 1)
        return false;
    const Prediction& prediction = *segment.plan.prediction;
    const bool neverWaitedInJob = prediction.inFlight >= segment.plan.chunksInJob(segment.plan.items);
    if (segment.plan.timing == Timing::Markers && neverWaitedInJob)
        return true;
    if (prediction.evenCost && settings.launches && figures.done >= *settings.launches)
        return true;
    // Groups that overlap can creep up on each other for a long time, unless the host is far the faster.
    const bool groupsRepeat =
        settings.ahead == 0 || figures.guardWaits.count > 0 || segment.plan.predicted >= 2 * hostInterval(segment);
    return settings.syncEvery && groupsRepeat && figures.waits.count >= 2 * (std::uint64_t{settings.ahead} + 1);
}

/// At the slowest that the card has been. A slow stretch that no sensor explains only widens the margin.
Estimate atSlowest(const Estimate& predicted, const Segment& segment) {
    const double drop = clockDropOf(segment);
    const double slower = segment.plan.slower;
    Estimate estimate = predicted.times(slower * drop);
    estimate.high = predicted.times(slower * std::max(drop, segment.close ? segment.close->slowestPace : 1)).high;
    return estimate;
}

Estimate predictedPile(const Segment& segment) {
    const Prediction& prediction = *segment.plan.prediction;
    const Figures& figures = segment.figures;
    const Estimate chunk = atSlowest(prediction.chunk, segment);
    Estimate pile = atSlowest(prediction.pile, segment);
    const Nanos interval = hostInterval(segment);

    // A GPU that keeps up with the host has only as much unfinished as the driver holds back.
    const bool depthLevelledOff = figures.guardWaits.count == 0 && 2 * figures.maxQueueDepth < figures.done;
    if (chunk.high < interval && depthLevelledOff && figures.maxQueueDepth < prediction.inFlight)
        return chunk.times(static_cast<double>(figures.maxQueueDepth));

    // It works while the host is still launching, unless the driver holds it all back.
    const Nanos meanwhile = scaled(interval, static_cast<double>(prediction.inFlight - 1));
    pile.low -= meanwhile;
    pile.expected -= meanwhile;
    return pile.atLeast(chunk);
}

/// The driver may run a memset, or a copy within the device, as a kernel of its own.
Peak longestCopy(const Figures& figures) {
    Peak longest;
    if (figures.program)
        for (const CopyFigures& copies : figures.program->copies)
            if (copies.kind == OperationKind::Memset || copies.direction == Direction::OnDevice)
                longest.offer(copies.time.longest.value, copies.time.longest.at);
    return longest;
}

Peak longestRun(const Figures& figures) {
    Peak longest = longestCopy(figures);
    longest.offer(figures.longestKernel.value, figures.longestKernel.at);
    return longest;
}

Exposure asMeasured(Peak peak) {
    return {.time = Estimate::exactly(peak.value), .measured = peak.value, .at = peak.at};
}

Exposure withPrediction(Exposure exposure, const Estimate& predicted, const Segment& segment) {
    // A stall, or a pile that went round the job again, says more than the prediction.
    constexpr double kFarBeyond = 1.25;
    if (scaled(predicted.high, kFarBeyond) <= exposure.measured)
        return exposure;
    // In a user's kernel a last slow thread can add as much again, depending on where the chunk begins.
    const double error = segment.plan.prediction->timedShare > 0 ? 2 * kTimingError : kTimingError;
    exposure.time.high = scaled(exposure.measured, 1 + error);
    exposure.time = exposure.time.atLeast(predicted);
    exposure.at = exposure.measured > 0ns ? exposure.at : segment.plan.begin;
    exposure.basis = Basis::Predicted;
    exposure.clockDrop = clockDropOf(segment);
    return exposure;
}

/// A pile grows at least in step with the factor, so the factors on either side of one that was not worked out bound
/// it.
Exposure onSlowerCard(Exposure inStep, const Segment& segment) {
    const double asked = segment.plan.slower;
    const std::vector<SlowerPile> none;
    inStep.time.high = kUnbounded;
    for (const SlowerPile& pile : segment.figures.program ? segment.figures.program->slowerPiles : none) {
        const Nanos bound = std::max(scaled(pile.peak.value, asked / pile.factor), inStep.measured);
        if (pile.factor <= asked)
            inStep = {.time = {bound, bound, kUnbounded}, .measured = bound, .at = pile.peak.at};
        if (pile.factor >= asked) {
            inStep.time.expected = inStep.time.high = bound;
            break;
        }
    }
    return inStep;
}

Exposure withinSteering(Exposure pile, const Segment& segment) {
    const Nanos most = mostQueuedOnSlowerCard(segment).value_or(kUnbounded);
    for (Nanos* time : {&pile.time.low, &pile.time.expected, &pile.time.high, &pile.measured})
        *time = std::min(*time, most);
    return pile;
}

} // namespace

Exposure longestLaunchOf(const Segment& segment) {
    const Figures& figures = segment.figures;
    const bool isCutAnew = segment.plan.slower > 1 && !segment.splitKernels.empty();
    Peak longest = isCutAnew ? longestCopy(figures) : longestRun(figures);
    longest.offer(figures.stillRunning.value, figures.stillRunning.at);
    longest.value = scaled(longest.value, segment.plan.slower);
    for (const KernelFigures& kernel : isCutAnew ? std::span(figures.kernels) : std::span<const KernelFigures>())
        longest.offer(timeOnSlowerCard(segment, kernel.kernel, kernel.time.longest.value), kernel.time.longest.at);
    const Exposure measured = asMeasured(longest);
    if (!segment.plan.prediction || ranEveryCost(segment))
        return measured;
    return withPrediction(measured, atSlowest(segment.plan.prediction->chunk, segment), segment);
}

Exposure pileOf(const Segment& segment) {
    const Exposure longest = longestLaunchOf(segment);
    Peak backlog{scaled(segment.figures.backlog.value, segment.plan.slower), segment.figures.backlog.at};
    backlog.offer(longest.measured, longest.at);
    if (!segment.plan.prediction && segment.plan.slower > 1)
        return withinSteering(onSlowerCard(asMeasured(backlog), segment), segment);
    if (!segment.plan.prediction || ranEveryPile(segment))
        return asMeasured(backlog);
    return withPrediction(asMeasured(backlog), predictedPile(segment), segment);
}

Exposure exposureOf(const Segment& segment, const Watchdog& watchdog) {
    return watchdog.countsPiles() ? pileOf(segment) : longestLaunchOf(segment);
}

Nanos settledExposureOf(const Segment& segment, Nanos exposure) {
    const Nanos pile = segment.figures.program ? segment.figures.program->settledPile : 0ns;
    if (segment.inherited.work == 0ns || pile == 0ns || segment.plan.slower > 1)
        return exposure;
    return std::min(std::max(pile, longestRun(segment.figures).value), exposure);
}

std::optional<double> slowdownReaching(Nanos line, const Segment& segment, const Watchdog& watchdog) {
    const Figures& figures = segment.figures;
    // Only a finished segment has the whole range of cards.
    if (!figures.program || !segment.summarised || figures.longestKernel.value <= 0ns)
        return std::nullopt;
    const double byLongest = std::min(ratio(line, longestRun(figures).value), kMostSlowdown);
    if (!watchdog.countsPiles())
        return byLongest;
    double byPile = std::min(1.0, ratio(line, figures.backlog.value));
    for (const SlowerPile& pile : figures.program->slowerPiles) {
        byPile = std::max(byPile, pile.factor * std::min(1.0, ratio(line, pile.peak.value)));
        if (pile.peak.value >= line)
            break;
    }
    return std::min(byLongest, byPile);
}

std::optional<double> seenShareOf(const Segment& segment) {
    if (!segment.plan.prediction)
        return std::nullopt;
    return std::max(segment.plan.prediction->timedShare, shareRun(segment));
}

} // namespace qs
