#include "core/analysis/verdict.hpp"
#include "core/base/quantity.hpp"
#include "core/findings/fixes.hpp"
#include "core/findings/rules.hpp"

#include <fmt/core.h>

namespace qs {
namespace {

struct WorstLaunch {
    std::string kernel;
    Peak time;
    std::uint64_t items;
    bool measured;
};

WorstLaunch worstLaunch(const Evidence& seen) {
    const SegmentPlan& plan = seen.segment.plan;
    if (seen.segment.endedBy(SegmentEnding::Refused) ||
        (missedItsWorst(seen.segment) && plan.predictedWorst > seen.figures.longestKernel.value * 11 / 10))
        return {plan.work, {plan.predictedWorst, plan.begin}, plan.items, false};
    if (seen.figures.kernels.empty())
        return {plan.work, {0ns, plan.begin}, plan.items, false};
    const KernelFigures& worst = seen.figures.kernels.front();
    return {shortName(seen.run.kernelName(worst.kernel)),
            {scaled(worst.time.longest.value, plan.slower), worst.time.longest.at},
            worst.itemsInLongest,
            plan.slower == 1};
}

std::string ofTheLimit(const Evidence& seen, Nanos time) {
    return fmt::format("{:.0f}% of the {}limit", 100 * ratio(time, seen.watchdog().limit.value()),
                       seen.segment.plan.watchdog.limit ? "" : "Windows ");
}

std::optional<Span> throttledSpan(const Evidence& seen, std::uint32_t& reasons) {
    std::optional<Span> span;
    for (const Counter& sample : seen.run.counter(CounterKind::ThrottleReasons)) {
        const auto bits = static_cast<std::uint32_t>(sample.value) & ~std::uint32_t{ThrottleIdle};
        if (bits != 0 && sample.window.overlaps(seen.segment.span())) {
            span = Span{span.value_or(sample.window).begin, sample.window.end + 250ms};
            reasons |= bits;
        }
    }
    return span;
}

} // namespace

std::optional<Observation> nearTimeout(const Evidence& seen) {
    const WorstLaunch worst = worstLaunch(seen);
    const Nanos safe = safeExposure(seen.watchdog()).value();
    if (worst.time.value < safe)
        return std::nullopt;
    // Parts of half the safe time, so that two may be in flight.
    const auto parts = static_cast<std::uint64_t>(std::ceil(ratio(worst.time.value, safe / 2)));
    return Observation{fmt::format("Kernel {} {} {}, {}{}.", worst.kernel, worst.measured ? "ran" : "would run",
                                   formatDuration(worst.time.value), ofTheLimit(seen, worst.time.value),
                                   worst.items > 1 ? fmt::format(": split it into at least {} parts", parts) : ""),
                       around(worst.time), worst.items > 1 ? fixes::kPacedLoop : fixes::kResumable};
}

std::optional<Observation> cannotSplit(const Evidence& seen) {
    const WorstLaunch worst = worstLaunch(seen);
    if (worst.items != 1 || worst.time.value < safeExposure(seen.watchdog()))
        return std::nullopt;
    return Observation{
        fmt::format("A single one of {}'s {} takes {}, so smaller chunks cannot fix this. Split the work inside it.",
                    worst.kernel, seen.segment.plan.itemName, formatDuration(worst.time.value)),
        around(worst.time), fixes::kResumable};
}

std::optional<Observation> batchExposure(const Evidence& seen) {
    const Peak backlog = backlogOf(seen.segment);
    if (backlog.value < safeExposure(seen.watchdog()) || backlog.value < worstLaunch(seen).time.value * 3 / 2)
        return std::nullopt;
    return Observation{fmt::format("Up to {} of work is queued at once, {}. Windows may pack it into one batch, which "
                                   "must fit one timeout however "
                                   "short each kernel is. Wait for the GPU more often; a query does not do it.",
                                   formatDuration(backlog.value), ofTheLimit(seen, backlog.value)),
                       {std::max(backlog.at - backlog.value, seen.segment.plan.begin),
                        std::min(backlog.at + backlog.value, seen.segment.end)},
                       fixes::kTwoGroups};
}

std::optional<Observation> costGrowing(const Evidence& seen) {
    // A slower clock makes every item cost more, which is another finding.
    if (throttled(seen))
        return std::nullopt;
    for (const KernelFigures& kernel : seen.figures.kernels)
        if (kernel.growth >= 1.5 && kernel.time.longest.value >= 1ms)
            return Observation{fmt::format("The cost of {}'s {} rose about {:.1f}-fold during the run, so a chunk size "
                                           "chosen at the start gets ever closer "
                                           "to the limit. Size each launch from the last one's time.",
                                           shortName(seen.run.kernelName(kernel.kernel)), seen.segment.plan.itemName,
                                           kernel.growth),
                               seen.active(), fixes::kPacedLoop};
    return std::nullopt;
}

std::optional<Observation> throttled(const Evidence& seen) {
    std::uint32_t reasons = 0;
    const auto span = throttledSpan(seen, reasons);
    if (!span)
        return std::nullopt;
    double highest = 0;
    double lowest = 1e9;
    for (const Counter& sample : seen.run.counter(CounterKind::ClockMegahertz)) {
        highest = std::max(highest, sample.value);
        lowest = sample.window.overlaps(*span) ? std::min(lowest, sample.value) : lowest;
    }
    // A clock that is low from start to end shows only against the card's own top.
    for (const Fact& fact : seen.run.machine.facts)
        if (fact.id == "top_clock")
            highest = std::max(highest, 0.75 * std::strtod(fact.value.c_str(), nullptr));
    if (lowest > 0.8 * highest)
        return std::nullopt;
    return Observation{fmt::format("The GPU's clock fell to {:.0f} MHz, held down by {}. A chunk of a fixed size takes "
                                   "longer then, so size chunks by time.",
                                   lowest, throttleWords(reasons)),
                       *span, fixes::kPacedLoop};
}

} // namespace qs
