#include "ui/charts/chart_frame.hpp"

#include "core/base/error.hpp"
#include "core/base/named_enum.hpp"
#include "core/export/run_text.hpp"
#include "core/settings/setting_table.hpp"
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

ChartFrame makeFrame(const StoredRun& stored, Span view, int columns, bool readLaunches) {
    const Run& run = stored.run;
    ChartFrame frame;
    try {
        frame.data = chartData(stored, view, columns, readLaunches);
    } catch (const Error& error) {
        frame.problem = toQt(error.what());
        frame.data = chartData(stored, view, columns, false);
    }
    frame.watchdog = run.machine.watchdog;
    for (std::size_t index = 0; index < run.segments.size(); ++index) {
        if (!run.segments[index].span().overlaps(view))
            continue;
        frame.marks.push_back(markFor(run, index));
        frame.watchdog = run.segments[index].plan.watchdog;
    }
    frame.run = spanOf(run);
    if (run.state.ending && run.state.ending->failed())
        frame.marks.push_back({frame.run.end, toQt(nameOf(run.state.ending->outcome)), true});
    if (!frame.data.launches.empty())
        frame.kernels = run.kernels;
    frame.simulated = run.machine.simulated;
    frame.hasSensors = !run.counter(CounterKind::ClockMegahertz).empty();
    return frame;
}

} // namespace qs::ui
