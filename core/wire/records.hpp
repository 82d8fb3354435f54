#pragma once

#include "core/model/timeline/events.hpp"

#include <cstdint>

namespace qs {

/// Writer and reader must agree on this; the ring's header carries it.
inline constexpr std::uint32_t kStreamVersion = 8;

/// The captures in tests/fixtures hold these numbers.
enum class RecordType : std::uint16_t {
    // Rare: a line of text, in the form of core/model/forms/text_form.hpp where a type is named.
    Machine = 1,      ///< Machine. The writer is ready for commands.
    GpuKey = 2,       ///< Names the physical GPU, for the lock on it. Never stored.
    KernelName = 3,   ///< The next kernel index gets this name.
    Attempt = 4,      ///< Attempt
    SegmentBegin = 5, ///< SegmentPlan
    SegmentEnd = 6,   ///< SegmentClose
    Failure = 7,      ///< Failure
    Idle = 8,         ///< Empty: the last command has been carried out.
    TapHello = 9,     ///< This and the other Tap types are in core/wire/tap_records.hpp.
    TapName = 10,
    // Frequent: one of the structs below, or Progress, ClockFix or Counter.
    Submit = 11,
    Progress = 12,
    Wait = 13,
    Tick = 14,
    ClockFix = 15,
    Counter = 16,
    TapEnter = 17,
    TapReturn = 18,
    TapWork = 19,
    TapRange = 20,
    TapPulse = 21,
    TapStack = 22,
    TapRangeName = 23,
    TapLeftWhole = 25,
    TapPart = 26,
    TapForecast = 27,
};

/// One launch call.
struct SubmitRecord {
    static constexpr RecordType kType = RecordType::Submit;
    std::uint64_t launch; ///< The first that it queued.
    std::uint64_t items;
    Span call;
    std::uint32_t kernel;
    std::uint16_t graphNodes; ///< 0 for a plain launch.
    std::uint8_t stream;
    std::uint8_t awaited; ///< A wait for its last launch follows.
};

struct WaitRecord {
    static constexpr RecordType kType = RecordType::Wait;
    std::uint64_t launch; ///< The last launch that the wait covered.
    Span span;
    std::uint8_t addedByGuard;
};

/// Everything that the GPU had published by this time has been written.
struct TickRecord {
    static constexpr RecordType kType = RecordType::Tick;
    Nanos time;
};

} // namespace qs
