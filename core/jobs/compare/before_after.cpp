#include "core/jobs/compare/before_after.hpp"

#include "core/analysis/figures/mean_cpu.hpp"
#include "core/analysis/verdict/verdict_words.hpp"
#include "core/base/quantity.hpp"
#include "core/model/kernel/kernel_labels.hpp"

#include <fmt/core.h>

#include <cmath>

namespace qs {
namespace {

/// Runs differ by this much from one time to the next.
constexpr double kUsualDifference = 0.05;

/// From the first setting that had work to the last, since a slider may have moved meanwhile.
Span timeAtWork(const Run& run) {
    Span span{Nanos::max(), Nanos::min()};
    for (const Segment& segment : run.segments)
        if (segment.figures.done > 0)
            span = {std::min(span.begin, segment.measured().begin), std::max(span.end, segment.measured().end)};
    return span;
}

std::string changeOfVerdict(const Judgement& before, const Judgement& after) {
    const std::string_view first = headingOf(before.verdict, before.caveat.has_value());
    const std::string_view second = headingOf(after.verdict, after.caveat.has_value());
    return first == second ? fmt::format("{} both before and after", first)
                           : fmt::format("{} became {}", first, lowerCase(second));
}

std::string changeOfTime(Nanos before, Nanos after) {
    const double speed = ratio(before, after);
    const std::string times = fmt::format("({}, then {})", formatDuration(before), formatDuration(after));
    if (std::abs(speed - 1) < kUsualDifference)
        return "at the same speed " + times;
    return speed < 1 ? fmt::format("at {} of the speed {}", formatShare(speed), times)
                     : fmt::format("{:.1f} times as fast {}", speed, times);
}

std::string changeOfCpu(std::optional<double> before, std::optional<double> after) {
    if (!before || !after)
        return "and CPU is not known for both";
    if (std::abs(*after - *before) <= std::max(1.0, kUsualDifference * *before))
        return fmt::format("and CPU stayed at about {:.0f}%", *after);
    return fmt::format("and CPU {} from {:.0f}% to {:.0f}%", *after < *before ? "fell" : "rose", *before, *after);
}

} // namespace

bool areBeforeAndAfter(const Subject& first, const Subject& second) {
    const auto hasWorked = [](const Run& run) {
        const Span span = timeAtWork(run);
        return span.begin < span.end;
    };
    const Run& one = first.stored->run;
    const Run& other = second.stored->run;
    if (first.stored->path == second.stored->path || !one.state.program || !other.state.program ||
        one.state.program->name != other.state.program->name || one.machine.device.name != other.machine.device.name ||
        !hasWorked(one) || !hasWorked(other))
        return false;
    // An interpreter runs many programs under one name, so the kernel that took the most time must be in both.
    const auto total = [](const KernelFigures& kernel) { return kernel.time.total; };
    const std::vector<KernelFigures> kernels = kernelsOfRun(one);
    const std::string busiest = kernels.empty() ? "" : baseName(one.name(std::ranges::max(kernels, {}, total).kernel));
    return std::ranges::any_of(kernelsOfRun(other), [&](const KernelFigures& kernel) {
        return baseName(other.name(kernel.kernel)) == busiest;
    });
}

std::string describeBeforeAndAfter(const Subject& before, const Subject& after) {
    const auto timeAndCpuOf = [](const Run& run) {
        const Span span = timeAtWork(run);
        return std::pair(span.length(), MeanCpu().add(run.counter(CounterKind::CpuPercent), span).percent());
    };
    const auto [timeBefore, cpuBefore] = timeAndCpuOf(before.stored->run);
    const auto [timeAfter, cpuAfter] = timeAndCpuOf(after.stored->run);
    return fmt::format("{}, {}, {}.", changeOfVerdict(before.judgement, after.judgement),
                       changeOfTime(timeBefore, timeAfter), changeOfCpu(cpuBefore, cpuAfter));
}

} // namespace qs
