#include "core/analysis/figures/trade_off.hpp"

#include "core/analysis/figures/metrics.hpp"
#include "core/analysis/verdict/exposure.hpp"
#include "core/analysis/verdict/verdict.hpp"

namespace qs {
namespace {

Settings withoutChunk(Settings settings) {
    settings.chunk = {};
    settings.launches.reset();
    settings.duration.reset();
    if (settings.steering)
        settings.steering->chunk.reset();
    return settings;
}

TradeOffPoint pointOf(const Run& run, std::size_t index) {
    const Segment& segment = run.segments[index];
    const Judgement judgement = judgeSegment(run, index);
    const Nanos measured =
        segment.plan.settings.steering ? segment.figures.longestKernel.value : segment.plan.predicted;
    TradeOffPoint point{.settings = segment.plan.settings,
                        .chunk = askedChunk(segment.plan.settings).value_or(measured),
                        .itemsPerSecond = {},
                        .cpuPercent = {},
                        .exposure = settledExposureOf(segment, judgement.exposure.time.expected),
                        .verdict = judgement.verdict};
    if (!hasSteadyRates(segment))
        return point;
    point.itemsPerSecond = metricNamed("items_per_s").number(segment);
    point.cpuPercent = segment.figures.cpuPercent;
    return point;
}

} // namespace

bool hasSteadyRates(const Segment& segment) {
    return segment.figures.done > 0 && segment.ownTime() >= 150ms;
}

std::optional<Nanos> askedChunk(const Settings& settings) {
    if (!settings.steering)
        return targetTime(settings.chunk);
    return settings.steering->chunk != Steering::kOff ? settings.steering->chunk : std::nullopt;
}

std::vector<TradeOffPoint> tradeOffOf(const Run& run, std::size_t inView) {
    const SegmentPlan& shown = run.segments.at(inView).plan;
    if (!shown.coverage.settings && !shown.settings.steering)
        return {};
    std::vector<std::size_t> longest;
    for (std::size_t index = 0; index < run.segments.size(); ++index) {
        const Segment& segment = run.segments[index];
        const bool saysSomething = segment.endedBy(SegmentEnding::Refused) || hasSteadyRates(segment);
        if (segment.plan.work != shown.work || !saysSomething)
            continue;
        const auto same = std::ranges::find(longest, segment.plan.settings, [&](std::size_t other) -> const Settings& {
            return run.segments[other].plan.settings;
        });
        if (same == longest.end())
            longest.push_back(index);
        else if (segment.measured().length() > run.segments[*same].measured().length())
            *same = index;
    }
    std::vector<TradeOffPoint> points;
    for (const std::size_t index : longest) {
        TradeOffPoint point = pointOf(run, index);
        point.onCurve = withoutChunk(point.settings) == withoutChunk(shown.settings);
        if (point.chunk > 0ns)
            points.push_back(std::move(point));
    }
    std::ranges::stable_sort(points, {}, &TradeOffPoint::chunk);
    return points;
}

} // namespace qs
