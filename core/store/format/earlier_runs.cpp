#include "core/store/format/earlier_runs.hpp"

#include <QRegularExpression>

#include <cmath>

namespace qs {
namespace {

/// The tap read the CPU time after a flush, and gave it the time from before. A flush that blocked therefore moved CPU
/// time into the window in front, and made its own window long. The two together are right.
std::vector<Counter> withLateReadingsJoined(const std::vector<Counter>& windows) {
    constexpr Nanos kLongestUsualWindow = 150ms;
    std::vector<Counter> joined;
    for (const Counter& next : windows) {
        if (joined.empty() || next.window.length() <= kLongestUsualWindow ||
            joined.back().window.end != next.window.begin) {
            joined.push_back(next);
            continue;
        }
        Counter& both = joined.back();
        both.window.end = next.window.end;
        both.value = std::lerp(both.value, next.value, ratio(next.window.length(), both.window.length()));
    }
    return joined;
}

} // namespace

void bringUpToDate(Run& run) {
    static const QRegularExpression multiprocessors(R"((\d+) multiprocessors)");
    if (const auto match = multiprocessors.match(QString::fromStdString(run.machine.fact("gpu")));
        match.hasMatch() && !run.machine.conditions.multiprocessors)
        run.machine.conditions.multiprocessors = match.captured(1).toUInt();

    std::vector<Counter>& cpu = run.counters.at(static_cast<std::size_t>(CounterKind::CpuPercent));
    if (run.state.program && !run.segments.empty() && !run.segments.front().plan.coverage.punctualCpu)
        cpu = withLateReadingsJoined(cpu);
}

} // namespace qs
