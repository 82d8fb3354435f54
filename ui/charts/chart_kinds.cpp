#include "ui/charts/chart_kinds.hpp"

#include "core/analysis/figures/metrics.hpp"
#include "core/base/named_enum.hpp"
#include "core/base/quantity.hpp"
#include "ui/theme.hpp"

namespace qs::ui {
namespace {

using Frame = const ChartFrame&;
using Lines = const std::vector<ChartLine>&;

bool always(Frame /*frame*/) {
    return true;
}

ValueRange extremes(Lines lines, ValueRange ifEmpty) {
    std::optional<ValueRange> range;
    for (const ChartLine& line : lines)
        for (const ChartPoint& point : line.points)
            range = ValueRange{std::min<double>(point.low, range ? range->low : point.low),
                               std::max<double>(point.high, range ? range->high : point.high)};
    return range.value_or(ifEmpty);
}

ValueRange wholeDecades(ValueRange range) {
    const double low = std::pow(10, std::floor(std::log10(std::max(range.low, 0.1) / 1.2)));
    return {low, std::max(low * 10, std::pow(10, std::ceil(std::log10(std::max(range.high, 0.1) * 1.2))))};
}

std::optional<ChartPoint> pointAt(Lines lines, Nanos time) {
    for (const ChartLine& line : lines) {
        const auto after = std::ranges::upper_bound(line.points, time, {}, &ChartPoint::time);
        if (after != line.points.begin() && time <= line.end)
            return *std::prev(after);
    }
    return std::nullopt;
}

QString inWords(std::optional<Nanos> time) {
    return time ? toQt(formatDuration(*time)) : "unknown";
}

/// The launch under the crosshair is one of many when the view is wide, so the worst of them is given too.
QString peakNear(Lines lines, Nanos time) {
    const auto point = pointAt(lines, time);
    return point && point->low != point->high ? ", peak here " + toQt(formatDuration(scaled(1us, point->high)))
                                              : QString();
}

QString counterAt(Frame frame, CounterKind kind, Nanos time, const QString& pattern, int decimals = 0) {
    const auto point = pointAt(frame.data.of(kind), time);
    return point ? pattern.arg(point->high, 0, 'f', decimals) : QString();
}

/// A start-up on many cores would flatten the one core that a wait burns, so it does not set the scale.
ValueRange cpuRange(Frame frame) {
    double most = 100;
    for (const ChartLine& line : frame.data.of(CounterKind::CpuPercent))
        for (const ChartPoint& point : line.points)
            most = point.time >= frame.startUpEnd ? std::max<double>(most, point.high) : most;
    return {0, 1.1 * most};
}

QString cpuLegend(Frame frame) {
    const double peak = extremes(frame.data.of(CounterKind::CpuPercent), {}).high;
    return "of one core, over 100 ms" +
           (peak > cpuRange(frame).high ? QString("    start-up: up to %1%").arg(peak, 0, 'f', 0) : QString());
}

/// With no watchdog, as Windows would count it.
Lines exposureLines(Frame frame) {
    return frame.data.of(frame.watchdog.orWindows().countsPiles() ? Trace::Pile : Trace::GpuTime);
}

ValueRange exposureRange(Frame frame) {
    ValueRange range = extremes(exposureLines(frame), {1000, 1000});
    for (const JudgedExposure& judged : frame.judged)
        range.high = std::max(range.high, toMicros(judged.exposure));
    const double limit = toMicros(frame.watchdog.limit.value_or(kWindowsLimit));
    // Far under the line, more decades would only crowd the part that matters.
    return {std::clamp(wholeDecades(range).low, 100.0, 10'000.0), 1.6 * std::max(range.high, limit)};
}

void drawExposure(const ChartCanvas& canvas, Frame frame) {
    const bool isReal = frame.watchdog.limit.has_value();
    canvas.rule(canvas.view(), toMicros(frame.watchdog.limit.value_or(kWindowsLimit)),
                isReal ? theme().danger : theme().faintText);
    canvas.rule(canvas.view(), toMicros(frame.watchdog.margin()), isReal ? theme().warning : theme().grid);
    for (const JudgedExposure& judged : frame.judged)
        canvas.rule(judged.span, toMicros(judged.exposure), theme().queue);
    canvas.times(exposureLines(frame), theme().queue, !frame.severalKernels);
}

QString exposureLegend(Frame frame) {
    const QString counted = frame.watchdog.orWindows().countsPiles() ? "all unfinished work" : "each kernel";
    const QString judged = frame.judged.empty() ? "" : "    dashed: as judged";
    if (!frame.watchdog.limit)
        return counted + "    grey: the 2 s of Windows" + judged;
    return counted + "    red: limit " + inWords(frame.watchdog.limit) + "    amber: safe under " +
           inWords(frame.watchdog.margin()) + judged;
}

QString exposureReadout(Frame frame, const Pointer& pointer) {
    const auto point = pointAt(exposureLines(frame), pointer.time);
    return point ? inWords(scaled(1us, point->high)) : QString();
}

void drawGpu(const ChartCanvas& canvas, Frame frame) {
    if (!frame.severalKernels || frame.data.launches.empty()) {
        canvas.times(frame.data.of(Trace::GpuTime), frame.severalKernels ? theme().clock : theme().gpu,
                     !frame.severalKernels);
        return;
    }
    std::unordered_map<std::uint32_t, QColor> colours;
    for (const TimedLaunch& launch : frame.data.launches) {
        if (!launch.start)
            continue;
        QColor& colour = colours[launch.kernel];
        colour = colour.isValid() ? colour : theme().ofName(launch.kernel);
        canvas.stretch({*launch.start, *launch.start + launch.gpuTime.value_or(frame.run.end - *launch.start)}, colour);
    }
}

QString throughputReadout(Frame frame, const Pointer& pointer) {
    const auto point = pointAt(frame.data.of(Trace::Throughput), pointer.time);
    return point ? toQt(formatRate(point->last)) + " " + frame.itemName + " a second" : QString();
}

QString gpuReadout(Frame frame, const Pointer& pointer) {
    if (!pointer.byKernel)
        return {};
    const TimedLaunch& launch = *pointer.byKernel;
    return QString("launch %1: %2").arg(launch.id).arg(inWords(launch.gpuTime)) +
           (launch.status == LaunchStatus::Done ? "" : " (" + toQt(nameOf(launch.status)) + ")") + ", queue wait " +
           inWords(launch.queueWait()) + (launch.wake ? ", wake-up " + inWords(launch.wake) : "") +
           peakNear(frame.data.of(Trace::GpuTime), pointer.time);
}

bool occurs(Frame frame, Trace trace) {
    return extremes(frame.data.of(trace), {0, 0}).high > 0;
}

void drawDepth(const ChartCanvas& canvas, Frame frame) {
    canvas.level(frame.data.of(Trace::QueueDepth), theme().queue, theme().tint(theme().queue));
    if (occurs(frame, Trace::Held))
        canvas.level(frame.data.of(Trace::Held), theme().warning);
    for (const ChartLine& line : frame.data.of(Trace::GuardWait))
        for (const ChartPoint& wait : line.points)
            canvas.bar({wait.time, wait.time + scaled(1us, wait.high)}, canvas.area().top(), 4, theme().danger);
}

QString depthLegend(Frame frame) {
    return QString(occurs(frame, Trace::Held) ? "amber: held in the driver    " : "") +
           (occurs(frame, Trace::GuardWait) ? "red: waits added by the guard" : "");
}

QString depthReadout(Frame frame, const Pointer& pointer) {
    const auto depth = pointAt(frame.data.of(Trace::QueueDepth), pointer.time);
    const auto held = pointAt(frame.data.of(Trace::Held), pointer.time);
    if (!depth)
        return {};
    return (depth->low == depth->high ? QString::number(depth->high)
                                      : QString("%1 to %2").arg(depth->low).arg(depth->high)) +
           (held && held->last > 0 ? QString(", %1 held in the driver").arg(held->last) : "");
}

QString launchReadout(Frame frame, const Pointer& pointer) {
    return pointer.byCall
               ? QString("launch %1: %2").arg(pointer.byCall->id).arg(inWords(pointer.byCall->call.length())) +
                     peakNear(frame.data.of(Trace::LaunchTime), pointer.time)
               : QString();
}

double peakOf(Frame frame, CounterKind kind) {
    return extremes(frame.data.of(kind), {0, 0}).high;
}

QString sensorLegend(Frame frame) {
    const auto entry = [&](CounterKind kind, const QString& pattern) {
        return frame.data.of(kind).empty() ? QString() : pattern.arg(qRound(peakOf(frame, kind)));
    };
    return "grey: MHz    shaded: throttled" + entry(CounterKind::PowerWatts, "    orange: power, up to %1 W") +
           entry(CounterKind::TemperatureCelsius, "    purple: heat, up to %1 °C");
}

void drawSensors(const ChartCanvas& canvas, Frame frame) {
    for (const ChartLine& line : frame.data.of(CounterKind::ThrottleReasons))
        for (std::size_t index = 0; index < line.points.size(); ++index)
            if (static_cast<std::uint32_t>(line.points[index].high) > ThrottleIdle)
                canvas.bar(
                    {line.points[index].time, index + 1 < line.points.size() ? line.points[index + 1].time : line.end},
                    canvas.area().top(), canvas.area().height(), theme().tint(theme().warning));
    canvas.scaledTo(peakOf(frame, CounterKind::PowerWatts) * 1.6 + 1)
        .level(frame.data.of(CounterKind::PowerWatts), theme().launch);
    canvas.scaledTo(200).level(frame.data.of(CounterKind::TemperatureCelsius), theme().queue);
    canvas.level(frame.data.of(CounterKind::ClockMegahertz), theme().clock);
}

QString sensorReadout(Frame frame, const Pointer& pointer) {
    const auto throttle = pointAt(frame.data.of(CounterKind::ThrottleReasons), pointer.time);
    return counterAt(frame, CounterKind::ClockMegahertz, pointer.time, "%1 MHz") +
           counterAt(frame, CounterKind::PowerWatts, pointer.time, ", %1 W") +
           counterAt(frame, CounterKind::TemperatureCelsius, pointer.time, ", %1 °C") +
           (throttle && throttle->high > 0
                ? ", held down by " + toQt(throttleWords(static_cast<std::uint32_t>(throttle->high)))
                : "");
}

} // namespace

const std::vector<ChartKind>& chartKinds() {
    using Scale = ChartKind::Scale;
    static const std::vector<ChartKind> kinds{
        {"Exposure", metricNamed("exposure_ms").meaning, Scale::LogMicros, "", 1.3, 0, always, exposureRange,
         drawExposure, exposureReadout, exposureLegend},
        {"GPU time", metricNamed("gpu_us").meaning, Scale::LogMicros, "", 1, 2, always,
         [](Frame frame) {
             return wholeDecades(extremes(frame.data.of(Trace::GpuTime), {1000, 1000}));
         },
         drawGpu, gpuReadout},
        {"Queue depth", metricNamed("max_queue_depth").meaning, Scale::Linear, "", 1, 3, always,
         [](Frame frame) {
             return ValueRange{0, std::max(2.0, extremes(frame.data.of(Trace::QueueDepth), {}).high) * 1.3};
         },
         drawDepth, depthReadout, depthLegend},
        {"Launch time", metricNamed("launch_us").meaning, Scale::LogMicros, "", 1, 4, always,
         [](Frame frame) {
             return wholeDecades(extremes(frame.data.of(Trace::LaunchTime), {5, 50}));
         },
         [](const ChartCanvas& canvas, Frame frame) {
             canvas.points(frame.data.of(Trace::LaunchTime), theme().launch, !frame.severalKernels);
         },
         launchReadout},
        {"Throughput", metricNamed("items_per_s").meaning, Scale::Linear, "", 0.9, 5, always,
         [](Frame frame) {
             return ValueRange{0, std::max(1.0, extremes(frame.data.of(Trace::Throughput), {}).high) * 1.15};
         },
         [](const ChartCanvas& canvas, Frame frame) {
             canvas.level(frame.data.of(Trace::Throughput), theme().gpu, theme().tint(theme().gpu));
         },
         throughputReadout, [](Frame frame) { return frame.itemName + " a second"; }},
        {"CPU", metricNamed("cpu_core_pct").meaning, Scale::Linear, "%", 0.9, 1,
         [](Frame frame) { return frame.hasCpu; }, cpuRange,
         [](const ChartCanvas& canvas, Frame frame) {
             canvas.level(frame.data.of(CounterKind::CpuPercent), theme().cpu, theme().tint(theme().cpu));
         },
         [](Frame frame, const Pointer& pointer) {
             return counterAt(frame, CounterKind::CpuPercent, pointer.time, "%1% of one core", 1);
         },
         cpuLegend},
        {"GPU clock",
         "From the driver's sensors. A shaded stretch was throttled: slow clocks are when a chunk comes closest to the "
         "limit.",
         Scale::Linear, "", 0.7, 6, [](Frame frame) { return frame.hasSensors; },
         [](Frame frame) {
             return ValueRange{0,
                               std::max(1000.0, extremes(frame.data.of(CounterKind::ClockMegahertz), {}).high) * 1.15};
         },
         drawSensors, sensorReadout, sensorLegend},
    };
    return kinds;
}

std::size_t chartTitled(std::string_view title) {
    const auto titleOf = [](const ChartKind& kind) { return std::string_view(kind.title); };
    return static_cast<std::size_t>(std::ranges::find(chartKinds(), title, titleOf) - chartKinds().begin());
}

} // namespace qs::ui
