#include "core/analysis/figures/metrics.hpp"

#include "core/analysis/verdict/exposure.hpp"
#include "core/base/quantity.hpp"

#include <fmt/core.h>

#include <stdexcept>

namespace qs {
namespace {

template <class Value>
MetricValue ifKnown(const std::optional<Value>& value) {
    return value ? MetricValue(*value) : MetricValue();
}

MetricValue perSecond(const Segment& segment, double amount, Nanos time) {
    return time > 0ns && segment.figures.launches > 0 ? MetricValue(amount / toSeconds(time)) : MetricValue();
}

MetricValue exposure(const Segment& segment) {
    const Nanos time = exposureOf(segment, segment.plan.watchdog).time.expected;
    return time > 0ns ? MetricValue(time) : MetricValue();
}

using S = const Segment&;

constexpr std::array kMetrics{
    Metric{"launches", "Launches", "Launches submitted, not counting warm-up and ramp.",
           [](S s) { return MetricValue(s.figures.launches); }},
    Metric{"exposure_ms", "Worst exposure",
           "The most GPU time that the watchdog could count as one stretch, over the whole job: all submitted and "
           "unfinished work where "
           "launches are batched and the card may not preempt, otherwise the longest kernel.",
           exposure},
    Metric{"gpu_busy_pct", "GPU busy",
           "The share of the time in which one of these kernels was running, or one of a program's copies. A program's "
           "start-up is left out.",
           [](S s) { return perSecond(s, 100 * toSeconds(s.figures.gpuBusy), s.measured().length()); }},
    Metric{"cpu_core_pct", "CPU",
           "In percent of one core. For a program, all of its threads. For a workload, the launching thread and the "
           "driver's, but not QueueScope's own.",
           [](S s) { return ifKnown(s.figures.cpuPercent); }},
    Metric{"launches_per_s", "Launches a second", "Launches that ran to their end, each second.",
           [](S s) {
               return perSecond(s,
                                static_cast<double>(s.figures.program ? s.figures.program->doneAtWork : s.figures.done),
                                s.ownTime());
           }},
    Metric{"items_per_s", "Items a second", "Work done each second: the throughput.",
           [](S s) {
               return perSecond(s, s.figures.program ? s.figures.program->itemsAtWork : s.figures.itemsDone,
                                s.ownTime());
           }},
    Metric{"max_queue_depth", "Queue depth",
           "Launches submitted and not yet finished. At the queue's capacity the next launch call blocks.",
           [](S s) { return s.figures.launches > 0 ? MetricValue(s.figures.maxQueueDepth) : MetricValue(); }},
    Metric{"gpu_us", "GPU time", "From a kernel's start to its end, by the GPU's own clock.",
           [](S s) { return ifKnown(s.figures.gpu); }, true},
    Metric{"launch_us", "Launch time", "Time that the CPU spent inside the launch call.",
           [](S s) { return ifKnown(s.figures.launch); }, true},
    Metric{"queue_wait_us", "Queue wait",
           "From the launch call's return to the kernel's start. Negative if the kernel started first.",
           [](S s) { return ifKnown(s.figures.queueWait); }, true},
    Metric{"wake_us", "Wake-up", "From the awaited kernel's end (or the wait's start, if later) to the wait's return.",
           [](S s) { return ifKnown(s.figures.wake); }, true},
    Metric{"held_ms", "Held in the driver", "Time in which work was ready to start although the GPU ran none of it.",
           [](S s) { return s.figures.launches > 0 ? MetricValue(s.figures.held.total) : MetricValue(); }},
    Metric{"guard_waits", "Guard waits", "Waits that QueueScope added to keep queued work away from the watchdog.",
           [](S s) { return MetricValue(s.figures.guardWaits.count); }},
    Metric{"cut_launches", "Cut launches",
           "Launches that were dropped by Stop, by a change of setting or by the guard's deadline.",
           [](S s) { return MetricValue(s.figures.cut); }},
    Metric{"clock_error_us", "Clock error",
           "How far a GPU time may be misplaced on the CPU's clock. It bounds the error of queue wait and wake-up.",
           [](S s) { return ifKnown(s.figures.clockError); }},
};

} // namespace

std::string formatRate(double perSecond) {
    for (const auto& [scale, prefix] : {std::pair{1e12, " T"}, {1e9, " G"}, {1e6, " M"}, {1e3, " k"}})
        if (perSecond >= scale * 0.9995)
            return fmt::format("{:.3g}{}", perSecond / scale, prefix);
    return fmt::format("{:.3g}", perSecond);
}

std::optional<double> Metric::number(const Segment& segment) const {
    const MetricValue value = read(segment);
    if (const auto* count = std::get_if<std::uint64_t>(&value))
        return static_cast<double>(*count);
    if (const auto* plain = std::get_if<double>(&value))
        return *plain;
    if (const auto* time = std::get_if<Nanos>(&value))
        return inUnit(*time);
    const auto* spread = std::get_if<Distribution>(&value);
    return spread != nullptr ? std::optional(inUnit(spread->p50)) : std::nullopt;
}

std::string Metric::format(const Segment& segment) const {
    const MetricValue value = read(segment);
    if (const auto* count = std::get_if<std::uint64_t>(&value))
        return formatCount(*count);
    if (const auto* number = std::get_if<double>(&value))
        return key.ends_with("_pct") ? fmt::format("{:.1f}%", *number) : formatRate(*number);
    if (const auto* time = std::get_if<Nanos>(&value))
        return formatDuration(*time);
    if (const auto* spread = std::get_if<Distribution>(&value))
        return fmt::format("median {}, p99 {}, max {}", formatDuration(spread->p50), formatDuration(spread->p99),
                           formatDuration(spread->max));
    return "unknown";
}

std::span<const Metric> metrics() {
    return kMetrics;
}

const Metric& metricNamed(std::string_view key) {
    const auto* metric = std::ranges::find(kMetrics, key, &Metric::key);
    if (metric == kMetrics.end())
        throw std::logic_error("no metric is called " + std::string(key));
    return *metric;
}

} // namespace qs
