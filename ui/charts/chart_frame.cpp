#include "ui/charts/chart_frame.hpp"

#include "core/analysis/verdict/exposure.hpp"
#include "core/base/error.hpp"
#include "core/base/named_enum.hpp"
#include "core/model/settings/setting_words.hpp"
#include "core/report/run_text.hpp"
#include "ui/theme.hpp"

namespace qs::ui {
namespace {

ChartMark markFor(const Run& run, std::size_t index) {
    const Segment& segment = run.segments[index];
    const Settings& settings = segment.plan.settings;
    const std::string change =
        index == 0 ? describeSegment(segment) : describeChange(run.segments[index - 1].plan.settings, settings);
    const bool refused = segment.endedBy(SegmentEnding::Refused);
    return {segment.plan.begin, (change.empty() ? "ramped up again" : toQt(change)) + (refused ? ": refused" : ""),
            refused};
}

} // namespace

Span spanOf(const Run& run) {
    return run.segments.empty() ? Span{} : Span{run.segments.front().plan.begin, run.segments.back().end};
}

ChartFrame makeFrame(const Run& run, Span view, int columns) {
    ChartFrame frame;
    frame.data = chartSummary(run, view, columns);
    frame.watchdog = run.machine.watchdog;
    for (std::size_t index = 0; index < run.segments.size(); ++index) {
        if (!run.segments[index].span().overlaps(view))
            continue;
        frame.marks.push_back(markFor(run, index));
        const Segment& segment = run.segments[index];
        frame.watchdog = segment.plan.watchdog;
        frame.itemName = toQt(segment.plan.itemName);
        frame.severalKernels |= segment.figures.kernels.size() > 1 && !segment.plan.coverage.settings;
        const Exposure exposure = exposureOf(segment, frame.watchdog.orWindows());
        if (exposure.time.expected > scaled(exposure.measured, 1.2) || segment.plan.slower > 1)
            frame.judged.push_back({segment.span(), exposure.time.expected});
    }
    frame.run = spanOf(run);
    if (!run.segments.empty() && run.segments.front().measured().begin < view.end)
        frame.startUpEnd = run.segments.front().measured().begin;
    if (run.state.ending && run.state.ending->failed())
        frame.marks.push_back({frame.run.end, toQt(nameOf(run.state.ending->outcome)), true});
    frame.simulated = run.machine.simulated;
    frame.hasCpu = !run.state.ending || !run.counter(CounterKind::CpuPercent).empty();
    frame.hasSensors = !run.counter(CounterKind::ClockMegahertz).empty();
    return frame;
}

} // namespace qs::ui
