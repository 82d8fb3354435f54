#pragma once

#include "core/model/figures.hpp"
#include "core/model/launch.hpp"
#include "core/model/segment.hpp"
#include "core/model/timeline.hpp"

namespace qs {

/// Where to find some of a segment's launches in the recording.
struct BlockEntry {
    Span span; ///< From the first launch call to the last thing that happened to any of them.
    std::uint32_t launches = 0;
};

/// One setting, from the end of its ramp to the next change.
struct Segment {
    SegmentPlan plan;
    std::optional<SegmentClose> close; ///< Empty while it runs, or if the engine died in it.
    Nanos end{};
    std::vector<ClockFix> fixes;
    std::vector<BlockEntry> blocks;
    std::size_t blocksOnDisk = 0; ///< Fewer than `blocks` only while a commit is under way.
    Figures figures;
    Timeline timeline;
    bool summarised = false; ///< False: figures and timeline rest on a clock alignment that is still provisional.

    [[nodiscard]] Span span() const { return {plan.begin, end}; }
    [[nodiscard]] bool endedBy(SegmentEnding ending) const { return close && close->ending == ending; }
};

enum class Outcome { Completed, Stopped, Refused, Timeout, Fault, Crashed };
constexpr auto enumNames(Outcome) {
    return std::to_array<std::string_view>({"completed", "stopped", "refused", "timeout", "fault", "crashed"});
}

enum class Cause { Timeout, AnotherFault, CannotTell };
constexpr auto enumNames(Cause) {
    return std::to_array<std::string_view>({"timeout", "another fault", "cannot tell"});
}

struct RunEnding {
    Outcome outcome = Outcome::Completed;
    std::optional<Cause> cause;
    std::string message; ///< Empty where the outcome says it all.
    bool gpuMayHaveReset = false;

    [[nodiscard]] bool failed() const {
        return outcome == Outcome::Timeout || outcome == Outcome::Fault || outcome == Outcome::Crashed;
    }
};

/// The part of a run that changes with every commit.
struct RunState {
    Nanos now{};
    std::uint64_t lostRecords = 0;
    std::optional<Attempt> attempt; ///< The latest size announced.
    std::optional<RunEnding> ending;
};

/// One engine process's life: all of a recording's run but the launches themselves, which stay on disk.
struct Run {
    std::string started; ///< UTC, ISO 8601.
    std::string programVersion;
    Machine machine;
    std::vector<std::string> kernels;
    std::vector<Segment> segments;
    std::array<std::vector<Counter>, enumNames(CounterKind{}).size()> counters;
    RunState state;

    [[nodiscard]] const std::vector<Counter>& counter(CounterKind kind) const {
        return counters.at(static_cast<std::size_t>(kind));
    }
    [[nodiscard]] std::string_view kernelName(std::uint32_t index) const {
        return index < kernels.size() ? std::string_view(kernels[index]) : "";
    }

    [[nodiscard]] std::uint64_t launches() const {
        std::uint64_t total = 0;
        for (const Segment& segment : segments)
            total += segment.figures.launches;
        return total;
    }
};

inline bool isValid(const ClockFix& fix) {
    return isDeviceTime(fix.device) && isHostTime(fix.host) && isHostTime(fix.error);
}

inline bool isValid(const Counter& counter) {
    return isHostSpan(counter.window) && counter.value >= 0 && counter.value < 1e9 &&
           static_cast<std::size_t>(counter.kind) < enumNames(CounterKind{}).size();
}

} // namespace qs
