#pragma once

#include "core/model/launch.hpp"

#include <cstdint>

namespace qs {

/// Writer and reader must agree on this; the ring's header carries it.
inline constexpr std::uint32_t kStreamVersion = 1;

enum class RecordType : std::uint16_t {
    // Rare: a line of text, in the form of core/model/text_form.hpp where a type is named.
    Machine = 1,  ///< Machine. The writer is ready for commands.
    GpuKey,       ///< Names the physical GPU, for the lock on it. Never stored.
    KernelName,   ///< The next kernel index gets this name.
    Attempt,      ///< Attempt
    SegmentBegin, ///< SegmentPlan
    SegmentEnd,   ///< SegmentClose
    Failure,      ///< Failure
    Idle,         ///< Empty: the last command has been carried out.
    TapHello,     ///< This and the other Tap types are in core/tap/tap_records.hpp.
    TapName,
    // Frequent: one of the structs below, or ClockFix or Counter.
    Submit,
    Progress,
    Wait,
    Tick,
    ClockFix,
    Counter,
    TapEnter,
    TapReturn,
    TapKernel,
    TapWait,
    TapPulse,
};

struct SubmitRecord {
    static constexpr RecordType kType = RecordType::Submit;
    std::uint64_t launch;
    std::uint64_t items;
    Span call;
    std::uint32_t kernel;
    std::uint16_t stream;
    std::uint8_t awaited;
    std::uint8_t sharesCall;
};

/// A launch has started (status Unfinished) or ended. Times are on the device's clock.
struct ProgressRecord {
    static constexpr RecordType kType = RecordType::Progress;
    std::uint64_t launch;
    Nanos start;
    Nanos end;
    LaunchStatus status;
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
