#pragma once

// What the scheduler is told of a program's calls, and what it answers.

#include "core/base/time.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>

namespace qs::scheduler {

// None of these ids is ever 0.
using ContextId = std::uint64_t;
using ThreadId = std::uint32_t;
using EventHandle = std::uint64_t;
using LaunchId = std::uint64_t;

struct StreamId {
    std::uint64_t handle = 0;
    ContextId context = 0; ///< Only of a default stream, since each context has its own.
    ThreadId thread = 0;   ///< Only of a per-thread default stream, which no other thread can reach.

    [[nodiscard]] bool isReachableFrom(ThreadId caller) const { return thread == 0 || thread == caller; }
    auto operator<=>(const StreamId&) const = default;
};

enum class CallKind : std::uint8_t {
    // These go into a stream.
    Work,         ///< A kernel, a graph, a memset, or a copy that may return at once.
    BlockingCopy, ///< It certainly returns only after all the work in front of it.
    Gate,         ///< A host function or a wait for a value. The stream may stand still until the program opens it.
    RecordEvent,
    AwaitEvent,
    BeginCapture,
    DestroyStream,
    OtherInStream,
    // These only wait.
    StreamWait,
    EventWait,
    DeviceWait,
    /// A free, an unload, or any other call that may touch the work of any stream.
    ProcessWide
};

inline bool goesIntoStream(CallKind kind) {
    return kind <= CallKind::OtherInStream;
}
inline bool onlyWaits(CallKind kind) {
    return kind == CallKind::StreamWait || kind == CallKind::EventWait || kind == CallKind::DeviceWait;
}

struct Work {
    std::uint64_t identity = 0; ///< The same for each launch of one kernel or graph, and for each copy of one kind.
    std::uint64_t size = 1;     ///< Blocks or bytes.
    /// The block shape and the arguments. Set only for a kernel that has a pausable copy.
    std::span<const std::uint64_t> arguments{};
    bool hasCopy = false;
    bool polls = false;    ///< The kernel has a loop that may wait for the host or for another kernel.
    bool isOpaque = false; ///< It is a kernel or a graph whose code has not been read, so it might poll too.
};

struct Call {
    CallKind kind = CallKind::Work;
    ThreadId thread = 0;
    ContextId context = 0;
    int device = 0;
    StreamId stream{};
    EventHandle event = 0;
    Work work{};
    bool reachesOtherDevices = false; ///< A copy that is ordered with the work of two GPUs.
    bool maySleep = false;            ///< A wait that the thread is willing to sleep through beforehand.
    bool isCopy = false;

    /// Whether the driver may keep the calling thread until earlier work has ended.
    [[nodiscard]] bool mayBlock() const { return !goesIntoStream(kind) || isCopy; }
};

struct Decision {
    enum class Step : std::uint8_t {
        Proceed, ///< Make the call.
        Hold,    ///< Ask again after `time`.
        Sleep,   ///< What the call waits for should end in `time`. Ask again whenever it suits.
        Prepare  ///< Load the kernel's copy and allocate its memory, which is safe just now. Then ask again.
    };

    Step step = Step::Proceed;
    Nanos time{};
    // The rest is for Proceed.
    bool mayStillBlock = false; ///< What the call waits for has not been seen to end, and should do so in `time`.
    bool recordsEvent = false;  ///< First record an untimed event in the call's stream.
    LaunchId launch = 0;        ///< Launch the first part of the kernel's copy instead, with `time` as its budget.
    bool isHeldUp = false;      ///< The kernel has to run whole, because other work did not end in time.
    bool hasGivenUp = false;    ///< The call was held for work that did not end in time.
};

/// A time of 0 switches that control off.
struct Limits {
    Nanos chunk{};
    Nanos queued{};
    Nanos watchdog{};
    Nanos longestBudget{};   ///< For a grid so large that a part cannot be as short as the chunk.
    unsigned queueSlots = 0; ///< The launches that one stream holds before a call blocks.
    double share = 1;        ///< The share of time for which the GPU may be busy.
};

/// Threads and launches are often this late. So two calls this close together have no order that a program could rely
/// on, and work that is this overdue is not slow.
inline constexpr Nanos kJitter = 1ms;

/// How long to sleep before looking again at something that has gone on for this long. It lengthens that by a thirtieth
/// at most. A shorter sleep costs as much as spinning, and a longer one saves nothing.
inline Nanos timeBetweenLooks(Nanos elapsed) {
    return std::clamp<Nanos>(elapsed / 32, 30us, 2ms);
}

} // namespace qs::scheduler
