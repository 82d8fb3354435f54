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
    bool trimmed = false; ///< Launches were dropped to keep the file small. Figures and timeline still cover them.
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

/// What is known of a watched program besides its launches.
struct WatchFacts {
    std::string program; ///< Its base name.
    std::optional<int> exitCode;
    bool launchBlocking = false;
    Tally waits;
    std::optional<Nanos> waitCpu;
    std::string gap; ///< Why not all of its work was seen, if it was not.
    std::vector<std::string> notes;
};

/// The part of a run that changes with every commit.
struct RunState {
    Nanos now{};
    std::uint64_t lostRecords = 0;
    std::optional<Attempt> attempt; ///< The latest size announced.
    std::optional<RunEnding> ending;
    std::optional<WatchFacts> watch;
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

/// A kernel's name for a sentence: without its return type, template arguments and parameters.
std::string shortName(std::string_view kernel);

/// "the power limit, heat"
std::string throttleWords(std::uint32_t reasons);

inline bool isValid(const ClockFix& fix) {
    return isDeviceTime(fix.device) && isHostTime(fix.host) && isHostTime(fix.error);
}

inline bool isValid(const Counter& counter) {
    return isHostSpan(counter.window) && counter.value >= 0 && counter.value < 1e9 &&
           static_cast<std::size_t>(counter.kind) < enumNames(CounterKind{}).size();
}

} // namespace qs
