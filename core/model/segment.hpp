#pragma once

#include "core/model/prediction.hpp"
#include "core/model/settings/settings.hpp"

namespace qs {

/// A launch size that the engine is about to try as it ramps up, by growing launches, to the chunk's size.
struct Attempt {
    std::string workload;
    std::uint64_t items = 0;
    std::optional<Nanos> predicted;
    Nanos time{};
};

/// How kernels were timed: by their own stamps, by marker kernels around them, or by CUPTI.
enum class Timing { Stamps, Markers, Cupti };
constexpr auto enumNames(Timing) {
    return std::to_array<std::string_view>({"stamps", "markers", "cupti"});
}

/// How complete and exact a segment's data is. Analysis reads these flags, and never asks where the data came from.
struct Coverage {
    bool settings = true;     ///< The launches follow the plan's settings and size. Otherwise a program chose them.
    bool wholeWaits = true;   ///< Each wait covers all work queued up to the launch that it names.
    bool waitCpu = false;     ///< Each wait comes with its own CPU time, where that can be measured.
    bool clockError = true;   ///< The clock fixes state their error.
    bool liveStarts = true;   ///< A kernel's start is reported while it runs, and not only with its end.
    bool wholeRun = true;     ///< The whole run was seen. If false, the program may have done more before or after.
    bool dependencies = true; ///< Every dependency that can delay a stream's work is known.
    bool punctualCpu = false; ///< Each reading of a program's CPU time was taken exactly at its timestamp.
};

/// What a segment is about to run, once the ramp has turned its settings into a size.
struct SegmentPlan {
    Settings settings;
    Watchdog watchdog;
    std::string work; ///< The workload, the kernel or the watched program.
    std::string itemName;
    std::uint64_t totalItems = 0;
    std::uint64_t items = 0;
    Nanos predicted{};                    ///< The predicted GPU time of a chunk of mean cost.
    Nanos predictedWorst{};               ///< The GPU time that the guard assumes for the costliest chunk.
    std::optional<Prediction> prediction; ///< Empty for a watched program.
    Nanos begin{};
    std::uint32_t launchesPerCall = 1;
    Timing timing = Timing::Stamps;
    Coverage coverage;
    double slower = 1;                            ///< Exposure is judged for a card this many times slower.
    unsigned queueLaunches = kUsualQueueLaunches; ///< How many launches one stream can queue.

    /// How many chunks of this size go once through all the items.
    [[nodiscard]] std::uint64_t chunksInJob(std::uint64_t size) const {
        return (totalItems + size - 1) / std::max<std::uint64_t>(size, 1);
    }
};

enum class SegmentEnding { Completed, Interrupted, Refused, Slowed, ClockStep, Failed };
constexpr auto enumNames(SegmentEnding) {
    return std::to_array<std::string_view>({"completed", "interrupted", "refused", "slowed", "clock-step", "failed"});
}

struct SegmentClose {
    SegmentEnding ending = SegmentEnding::Failed;
    Nanos end{};
    std::optional<Nanos> cpuTime;
    std::uint32_t checkedSamples = 0; ///< Outputs that matched the CPU reference.
    double workDone = 0;              ///< In items of mean cost.
    double competingRounds = 0;       ///< How many rounds of work the threads of --cpu-load completed.
    double clockDrop = 1;             ///< Prediction::clockDrop, updated with the clocks seen during the segment.
    double aboveLowestClock = 1;      ///< The segment's highest GPU clock, divided by the lowest throttled clock seen.
    double slowestPace = 1;           ///< Measured GPU time divided by predicted, in the segment's slowest stretch.
};

/// What the engine knows when it gives up.
struct Failure {
    enum class Kind { NoGpu, BadInput, Refused, Driver, WrongOutput };

    Kind kind = Kind::Driver;
    std::string message;
    int cudaError = 0;
    Nanos time{};
    std::optional<bool> resetLogged; ///< Empty: the system log cannot be read.
};
constexpr auto enumNames(Failure::Kind) {
    return std::to_array<std::string_view>({"no-gpu", "bad-input", "refused", "driver", "wrong-output"});
}

} // namespace qs
