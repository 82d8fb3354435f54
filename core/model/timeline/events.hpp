#pragma once

// What a recording is made of. Enumerators have numbers because those are stored.

#include "core/base/named_enum.hpp"
#include "core/base/time.hpp"
#include "core/model/timeline/launch_shape.hpp"

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace qs {

/// No moment in a run lies beyond this, which keeps arithmetic on untrusted times from overflowing.
inline constexpr Nanos kTimeHorizon = 1000h;
inline constexpr Nanos kDeviceTimeHorizon{std::int64_t{1} << 62};

inline bool isHostTime(Nanos time) {
    return time >= 0ns && time < kTimeHorizon;
}
inline bool isHostSpan(Span span) {
    return isHostTime(span.begin) && isHostTime(span.end) && span.begin <= span.end;
}
inline bool isDeviceTime(Nanos time) {
    return time >= 0ns && time < kDeviceTimeHorizon;
}

/// In place of an index into a table or a block, where there is nothing to point at or it is not known.
inline constexpr std::uint32_t kNone = UINT32_MAX;

enum class CallKind : std::uint8_t {
    Submit = 0,    ///< Queues operations.
    Wait = 1,      ///< Returns when earlier operations have ended.
    GuardWait = 2, ///< A wait that the guard or steering added, and the work did not ask for.
    Other = 3,
    Poll = 4, ///< A run of queries whether operations have ended, with no other call between them.
};

/// What a call is certain to wait for. One that only may wait, such as a free, has Unknown.
enum class Awaited : std::uint8_t { Unknown = 0, Device = 1, Stream = 2, Event = 3 };

/// A call into the driver, on a thread's track.
struct HostCall {
    Span span;
    std::optional<Nanos> cpu;                 ///< The CPU time that the thread used during the call.
    std::optional<std::uint64_t> lastCovered; ///< The newest operation that a wait was for.
    std::uint32_t thread = kNone;
    std::uint32_t name = kNone;
    std::uint32_t stack = kNone; ///< Its call site.
    std::uint32_t range = kNone; ///< The name of the innermost range that its thread was in.
    std::uint32_t queries = 0;   ///< How many queries a poll made.
    std::uint32_t awaitedStream = kNone;
    std::uint32_t error = 0;
    CallKind kind = CallKind::Submit;
    Awaited awaited = Awaited::Unknown;
    bool borrowedStack = false; ///< No stack was taken, so `stack` is from an earlier launch of the same work.

    bool operator==(const HostCall&) const = default;
};

/// A dependency: `call`, or the work that it queues, waits for `operation`. The order within a stream needs no link.
struct Link {
    std::uint64_t operation = 0;
    std::uint32_t call = 0; ///< In its block.

    bool operator==(const Link&) const = default;
};

/// Host functions and barriers have no times. A barrier holds its stream for something that is not seen, such as
/// another process.
enum class OperationKind : std::uint8_t { Kernel = 0, Copy = 1, Memset = 2, HostFunction = 3, Barrier = 4 };
constexpr auto enumNames(OperationKind) {
    return std::to_array<std::string_view>({"kernel", "copy", "memset", "host-function", "barrier"});
}

enum class Direction : std::uint8_t { Unknown = 0, ToDevice = 1, ToHost = 2, OnDevice = 3, ToPeer = 4, OnHost = 5 };
constexpr auto enumNames(Direction) {
    return std::to_array<std::string_view>(
        {"unknown", "host-to-device", "device-to-host", "within-device", "device-to-device", "host-to-host"});
}

enum class LaunchStatus : std::uint8_t { Unfinished = 0, Done = 1, Cut = 2 };
constexpr auto enumNames(LaunchStatus) {
    return std::to_array<std::string_view>({"unfinished", "done", "cut"});
}

/// Work on a stream's track. Its start and end are on the device's own clock; ClockMap converts them.
struct GpuOperation {
    std::uint64_t id = 0;   ///< Rises through the run.
    std::uint64_t size = 0; ///< A kernel's items or blocks, or the bytes moved.
    std::optional<Nanos> start;
    std::optional<Nanos> end;
    Nanos noticed{}; ///< Where no call was seen: a time on the host by which it had been queued.
    std::uint32_t stream = 0;
    std::uint32_t name = kNone;
    std::uint32_t call = kNone; ///< In its block.
    std::uint32_t graph = kNone;
    std::uint32_t node = 0; ///< Its place among the operations of its call.
    std::uint32_t part = 0; ///< Which part of a split launch it is, from 1.
    LaunchShape shape{};    ///< Of a program's kernel.
    OperationKind kind = OperationKind::Kernel;
    LaunchStatus status = LaunchStatus::Unfinished;
    Direction direction = Direction::Unknown; ///< Of a copy.
    bool pageable = false;                    ///< A copy's host memory is not pinned.
    bool awaited = false;                     ///< The event source has said that a wait for this operation will follow.

    [[nodiscard]] bool isTimed() const { return kind < OperationKind::HostFunction; }

    bool operator==(const GpuOperation&) const = default;
};

/// An operation has started (status Unfinished) or ended, on the device's clock.
struct Progress {
    std::uint64_t operation = 0;
    Nanos start{};
    Nanos end{};
    LaunchStatus status = LaunchStatus::Unfinished;
};

/// A stretch that the program named, on a thread's track.
struct Range {
    Span span;
    std::uint32_t thread = kNone;
    std::uint32_t name = kNone;

    bool operator==(const Range&) const = default;
};

/// The device clock read `device` when the host clock read `host`, give or take `error`.
struct ClockFix {
    Nanos device{};
    Nanos host{};
    Nanos error{};
};

enum class CounterKind : std::uint32_t {
    CpuPercent = 0,
    ClockMegahertz = 1,
    PowerWatts = 2,
    TemperatureCelsius = 3,
    ThrottleReasons = 4
};
constexpr auto enumNames(CounterKind) {
    return std::to_array<std::string_view>({"cpu_core_pct", "clock_mhz", "power_w", "temperature_c", "throttle"});
}

/// Why the GPU's clock is held down: the bits of a ThrottleReasons counter.
enum Throttle : std::uint32_t {
    ThrottleIdle = 1,
    ThrottlePower = 2,
    ThrottleHeat = 4,
    ThrottleSetting = 8,
    ThrottleHardware = 16
};

struct Counter {
    Span window;
    double value = 0;
    CounterKind kind = CounterKind::CpuPercent;
};

/// Whether a ThrottleReasons sample shows a busy card that is being slowed.
inline bool isHeldDown(const Counter& reasons) {
    const auto bits = static_cast<std::uint32_t>(reasons.value);
    return bits != 0 && (bits & ThrottleIdle) == 0;
}

// Sources and files are not trusted, so every event passes one of these on its way in.

inline bool isValid(const HostCall& call) {
    return isHostSpan(call.span) && isHostTime(call.cpu.value_or(0ns));
}

inline bool isValid(const GpuOperation& operation) {
    return isDeviceTime(operation.start.value_or(0ns)) && isDeviceTime(operation.end.value_or(0ns)) &&
           isHostTime(operation.noticed) && isNamed(operation.status) && isNamed(operation.kind) &&
           isNamed(operation.direction);
}

inline bool isValid(const Link& link) {
    return link.call != kNone;
}

inline bool isValid(const Progress& progress) {
    return isDeviceTime(progress.start) && isDeviceTime(progress.end) && isNamed(progress.status);
}

inline bool isValid(const Range& range) {
    return isHostSpan(range.span);
}

inline bool isValid(const ClockFix& fix) {
    return isDeviceTime(fix.device) && isHostTime(fix.host) && isHostTime(fix.error);
}

inline bool isValid(const Counter& counter) {
    return isHostSpan(counter.window) && counter.value >= 0 && counter.value < 1e9 && isNamed(counter.kind);
}

} // namespace qs
