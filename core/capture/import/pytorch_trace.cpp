#include "core/capture/import/chrome_events.hpp"

#include <QDateTime>

#include <cmath>

namespace qs {
namespace {

/// A trace is of one process.
constexpr std::uint32_t kProcess = 1;

Nanos fromMicros(std::optional<double> micros) {
    requireUsable(micros && std::abs(*micros) < toMicros(kDeviceTimeHorizon), "has an event with no valid time");
    const double whole = std::floor(*micros);
    return Nanos(static_cast<std::int64_t>(whole) * 1000 + std::llround((*micros - whole) * 1000));
}

Span spanOf(const ChromeEntry& event) {
    const Nanos begin = fromMicros(event.time);
    return {begin, begin + fromMicros(event.duration)};
}

std::uint32_t idOf(std::optional<double> number, std::uint32_t otherwise = 0) {
    return number && *number >= 0 && *number < kNone ? static_cast<std::uint32_t>(*number) : otherwise;
}

std::uint64_t sizeOf(std::optional<double> number) {
    return number && *number > 0 && *number < 1e18 ? static_cast<std::uint64_t>(*number) : 0;
}

LaunchShape::Extent extentOf(const std::vector<double>& lengths) {
    LaunchShape::Extent extent{0, 1, 1};
    std::ranges::transform(lengths, extent.begin(), [](double length) { return idOf(length); });
    return extent;
}

/// From a name such as "Memcpy HtoD (Pageable -> Device)". An A is an array on the device.
Direction directionOf(std::string_view name) {
    const std::size_t to = name.find("to");
    if (to == std::string_view::npos || to == 0 || to + 2 >= name.size())
        return Direction::Unknown;
    const bool fromHost = name[to - 1] == 'H';
    if (name[to + 2] == 'H')
        return fromHost ? Direction::OnHost : Direction::ToHost;
    if (name[to + 2] == 'P')
        return Direction::ToPeer;
    return fromHost ? Direction::ToDevice : Direction::OnDevice;
}

class PyTorchReader {
public:
    explicit PyTorchReader(ForeignTrace& trace) : trace_(trace) {}

    void take(const ChromeEntry& entry) {
        if (entry.list == ChromeEntry::List::Devices)
            addDevice(entry);
        else if (entry.phase == "X")
            addEvent(entry);
        else if (entry.name == "process_name" && trace_.origin.program.empty())
            trace_.origin.program = entry.givenName.substr(0, entry.givenName.find(' '));
    }

private:
    // The second name of each category is that of releases before 1.12.
    void addEvent(const ChromeEntry& event) {
        const std::string_view category = event.category;
        if (category == "cuda_runtime" || category == "Runtime" || category == "cuda_driver")
            addCall(event);
        else if (category == "kernel" || category == "Kernel")
            addKernel(event);
        else if (category == "gpu_memcpy" || category == "Memcpy")
            addCopy(event);
        else if (category == "gpu_memset" || category == "Memset")
            addWork(event, {.size = sizeOf(event.bytes), .kind = OperationKind::Memset});
        else if (category == "cuda_sync")
            addTargets(event);
        else if (category == "user_annotation" || event.name.starts_with("ProfilerStep#"))
            addRange(event);
    }

    void addCall(const ChromeEntry& event) {
        requireUsable(!event.name.starts_with("hip"), "is a trace of an AMD GPU, and QueueScope knows only CUDA");
        process_ = process_ ? process_ : event.process;
        requireUsable(event.process == process_, "merges several processes. Open the trace of each by itself");
        trace_.add(TracedCall{keyOf(event), spanOf(event), threadOf(event), trace_.numberOf(event.name)});
    }

    void addKernel(const ChromeEntry& event) {
        const LaunchShape shape = LaunchShape::of(extentOf(event.grid), extentOf(event.block), idOf(event.registers),
                                                  idOf(event.sharedBytes));
        addWork(event, {.name = trace_.numberOf(event.name), .size = shape.blocks(), .shape = shape});
    }

    void addCopy(const ChromeEntry& event) {
        addWork(event, {.size = sizeOf(event.bytes),
                        .kind = OperationKind::Copy,
                        .direction = directionOf(event.name),
                        .pageable = event.name.find("Pageable") != std::string::npos});
    }

    void addWork(const ChromeEntry& event, TapWork work) {
        const Span ran = spanOf(event);
        work.key = keyOf(event);
        work.start = ran.begin;
        work.end = ran.end;
        work.device = idOf(event.device);
        work.stream = idOf(event.stream);
        work.graph = idOf(event.graph);
        trace_.add(work);
    }

    /// An event is known by the call that recorded it.
    void addTargets(const ChromeEntry& event) {
        const std::uint32_t record = idOf(event.awaitedRecord, kNone);
        trace_.add(TracedTarget{keyOf(event), idOf(event.stream, kNone), record});
        if (record != kNone && record != 0)
            trace_.add(TracedTarget{callKey(kProcess, record), idOf(event.awaitedStream, kNone), record});
    }

    void addRange(const ChromeEntry& event) {
        if (event.category != "gpu_user_annotation")
            trace_.add(TracedRange{spanOf(event), callKey(kProcess, threadOf(event)), trace_.numberOf(event.name)});
    }

    void addDevice(const ChromeEntry& device) {
        TraceOrigin::Gpu& gpu = trace_.origin.gpus[idOf(device.id)];
        gpu.name = device.name;
        gpu.multiprocessors = idOf(device.multiprocessors);
        if (device.major)
            gpu.architecture = 10 * idOf(device.major) + idOf(device.minor);
    }

    static std::uint64_t keyOf(const ChromeEntry& event) { return callKey(kProcess, idOf(event.correlation)); }

    std::uint32_t threadOf(const ChromeEntry& event) {
        return trace_.numberOf(event.thread ? std::to_string(*event.thread) : event.threadName);
    }

    ForeignTrace& trace_;
    std::optional<double> process_;
};

} // namespace

void readPyTorchTrace(const QString& path, ForeignTrace& trace, const ReadProgress& progress) {
    constexpr Nanos kBeforeTheProfilerExisted = 24h * 365 * 48;
    trace.origin.tool = "PyTorch's profiler";
    trace.origin.framework = Framework::PyTorch;
    PyTorchReader reader(trace);
    const Nanos base = readChromeTrace(
        path, [&](const ChromeEntry& entry) { reader.take(entry); }, progress);
    requireKernels(
        trace, "holds no CUDA kernels from PyTorch's profiler. If that wrote it, profile with ProfilerActivity.CUDA");
    if (const Nanos began = base + trace.span().begin; began > kBeforeTheProfilerExisted)
        trace.origin.started = QDateTime::fromSecsSinceEpoch(began / 1s).toUTC().toString(Qt::ISODate).toStdString();
}

} // namespace qs
