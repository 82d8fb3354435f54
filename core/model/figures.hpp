#pragma once

#include "core/model/timeline/launch_shape.hpp"
#include "core/model/timeline/site.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

namespace qs {

struct Distribution {
    Nanos p50{};
    Nanos p99{};
    Nanos max{};
};

/// The largest of some time, and when in the run it was reached.
struct Peak {
    Nanos value{};
    Nanos at{};

    void offer(Nanos candidate, Nanos when) {
        if (candidate > value)
            *this = {candidate, when};
    }
};

/// The count, the total and the longest of some spans of time, such as all waits.
struct Tally {
    std::uint64_t count = 0;
    Nanos total{};
    Peak longest;

    void add(Span span) {
        ++count;
        total = std::min<Nanos>(total + span.length(), 200'000h); // Untrusted times must not overflow it.
        longest.offer(span.length(), span.begin);
    }
};

struct KernelFigures {
    std::uint32_t kernel = 0;
    Tally time;
    double items = 0;
    std::uint64_t itemsInLongest = 0;
    /// The usual time of other launches of the longest one's size, if there are enough.
    std::optional<Nanos> usualTime;
    std::uint64_t fellows = 0; ///< How many launches had the size of the longest one.
    double growth = 1;         ///< How many times its cost per item rose, if it rose steadily.
    Site longestAt;
    LaunchShape shapeOfLongest{};
};

/// A thread cannot gain by sleeping through a shorter wait.
inline constexpr Nanos kLongWait = 500us;

/// With more time between its queries, a loop sleeps or does work of its own.
inline constexpr Nanos kTightLoop = 50us;

/// What a call cost its thread.
enum class CallRole {
    Wait,       ///< A synchronize call that took kLongWait or more.
    HiddenWait, ///< Another call, such as a copy, that waited kLongWait or more for earlier work.
    Poll,
    ShortWait, ///< Any other call that cannot return before the GPU has got to it.
    SlowLaunch,
    Failed,
};
constexpr auto enumNames(CallRole) {
    return std::to_array<std::string_view>({"wait", "hidden-wait", "poll", "short-wait", "slow-launch", "failed"});
}

/// One thread's calls of one name in one role.
struct CallFigures {
    CallRole role = CallRole::Wait;
    Site site; ///< The call site that cost the most time. Its `kernel` is the one that was waited for.
    Tally time;
    std::optional<Nanos> cpu;
    std::uint64_t queries = 0;
    std::uint32_t error = 0;
    bool threadLaunches = false;
};

/// The copies of one direction and kind of memory, or the memsets.
struct CopyFigures {
    OperationKind kind = OperationKind::Copy;
    Direction direction = Direction::Unknown;
    bool pageable = false;
    Tally time;
    double bytes = 0;
    Site longestAt;
};

/// The most GPU time that would be queued and unfinished at once on a card `factor` times slower.
struct SlowerPile {
    double factor = 1;
    Peak peak;
    Site site;
};

/// The extra figures of a program's segment, which a workload's segment does not have.
struct ProgramFigures {
    std::vector<CallFigures> calls;      ///< The most time first.
    std::vector<CopyFigures> copies;     ///< The most time first.
    std::vector<SlowerPile> slowerPiles; ///< By rising factor.
    // These four cover only the span Figures::active. So do the calls and the held time, once the segment has ended.
    std::uint64_t doneAtWork = 0;
    double itemsAtWork = 0;
    Nanos onlyCopying{};
    Nanos nothingQueued{};

    std::uint64_t graphKernels = 0;
    std::uint64_t hostFunctions = 0;
    Tally behindHostFunctions; ///< GPU idle time in which queued work waited for a host function.
    Nanos lastEnd{};           ///< When the last GPU operation of any kind ended.
    Peak unseenWork;           ///< The longest that a wait went on after all known work had ended.
    Tally heldBySteering;
    Nanos pileUnheld{};  ///< The peak of unfinished GPU time, had steering not held the program back.
    Nanos settledPile{}; ///< The peak of unfinished GPU time after the previous setting's work had ended.
    Site hostFunctionAt;
    Site heldAt;
    Site pileAt;
    Site idleAt; ///< What ended the longest stretch with nothing queued.
};

/// What one segment measured. docs/measurements.md says how.
struct Figures {
    std::uint64_t launches = 0;
    std::uint64_t done = 0;
    std::uint64_t cut = 0;
    std::uint64_t untimed = 0; ///< Launches that finished, but whose timestamps cannot be converted to host time.
    std::uint64_t maxQueueDepth = 0;
    std::uint64_t mostUnawaited = 0; ///< The most launches that no wait had covered yet.
    std::uint64_t streams = 0;
    double itemsDone = 0;
    Nanos gpuBusy{};
    std::optional<double> cpuPercent;
    Peak longestKernel;
    Peak stillRunning; ///< While the segment is live: how long its oldest running kernel has run. Never stored.
    Peak backlog;      ///< GPU time submitted and unfinished, as it would have been without the guard's waits.
    std::optional<Distribution> launch;
    std::optional<Distribution> queueWait;
    std::optional<Distribution> gpu;
    std::optional<Distribution> wake;
    Tally waits;
    Tally guardWaits;
    Tally held;
    Tally stalls; ///< Launch calls that blocked on a full queue.
    Nanos launchTime{};
    /// From the first launch call to the last kernel's end. For a program it leaves out start-up and tear-down, and
    /// gpuBusy and cpuPercent are of this stretch.
    Span active;
    std::optional<Nanos> clockError;
    std::vector<KernelFigures> kernels; ///< The worst first.
    std::optional<ProgramFigures> program;

    /// Whether enough launch calls blocked on a full queue to rule out chance.
    [[nodiscard]] bool launchesBlocked() const {
        return stalls.count >= 5 && (stalls.count * 200 >= launches || stalls.total * 10 >= launchTime);
    }
};

} // namespace qs
