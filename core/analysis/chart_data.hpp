#pragma once

#include "core/analysis/stored_run.hpp"

namespace qs {

/// The extremes of a trace within one column of pixels.
struct ChartPoint {
    Nanos time{};
    float low = 0;
    float high = 0;
    float last = 0;
};

/// One segment's part of a trace. Lines are not joined across segments.
struct ChartLine {
    std::vector<ChartPoint> points;
    Nanos end{}; ///< Where a level stops holding.
};

/// What the charts draw for one stretch of time.
struct ChartData {
    std::array<std::vector<ChartLine>, kTraceCount> traces;
    std::array<std::vector<ChartLine>, enumNames(CounterKind{}).size()> counters;
    /// Filled only when the view holds few enough launches to read them all.
    std::vector<TimedLaunch> launches;

    [[nodiscard]] const std::vector<ChartLine>& of(Trace trace) const {
        return traces.at(static_cast<std::size_t>(trace));
    }
    [[nodiscard]] const std::vector<ChartLine>& of(CounterKind kind) const {
        return counters.at(static_cast<std::size_t>(kind));
    }
};

/// Thins the run to about `columns` points a trace, keeping every extreme. With `readLaunches`, a narrow view is
/// drawn from the launches on disk instead of the summaries. Throws Error.
ChartData chartData(const StoredRun& stored, Span view, int columns, bool readLaunches);

/// The launch whose call or kernel is closest to `time`. Throws Error.
std::optional<TimedLaunch> launchNear(const StoredRun& stored, Nanos time, bool byKernel);

} // namespace qs
