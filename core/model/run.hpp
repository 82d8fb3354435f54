#pragma once

#include "core/model/figures.hpp"
#include "core/model/judgement.hpp"
#include "core/model/segment.hpp"
#include "core/model/steered_kernels.hpp"
#include "core/model/timeline/launch.hpp"
#include "core/model/timeline/tables.hpp"
#include "core/model/traces.hpp"

#include <deque>
#include <map>
#include <set>

namespace qs {

/// Where to find one block of a segment's events in the recording.
struct BlockEntry {
    Span span; ///< From its first launch call to the last thing that happened in it.
    std::uint32_t operations = 0;
};

/// All of a segment's own waits, whether or not they ended with a launch.
struct HostWaits {
    Tally time;
    std::optional<Nanos> cpu; ///< CPU time, read just outside each wait, so it can slightly exceed `time`.

    [[nodiscard]] std::optional<Nanos> cpuInside() const {
        return cpu ? std::optional(std::min(*cpu, time.total)) : cpu;
    }
};

/// Work of earlier segments that was unfinished when a segment began.
struct Inherited {
    Nanos work{};
    Nanos until{};
};

/// All of a segment but its traces, which are large.
struct SegmentOutline {
    SegmentPlan plan;
    std::optional<SegmentClose> close; ///< Empty while it runs, or if the engine died in it.
    Nanos end{};
    HostWaits waits;
    Inherited inherited;
    std::vector<ClockFix> fixes;
    std::vector<BlockEntry> blocks;
    std::size_t blocksOnDisk = 0; ///< Fewer than `blocks` only while a commit is under way.
    bool trimmed = false;         ///< Events were dropped to keep the file small. Figures and traces still cover them.

    Figures figures;
    bool summarised =
        false; ///< False: figures and traces are missing, outdated, or rest on a provisional clock alignment.
    /// The kernels that steering can split on any card, each with its SteeredKernel::leastPart. Never stored.
    std::map<std::uint32_t, Nanos> splitKernels;
    bool holdsAlwaysLasted = true; ///< Steering never timed out while it held a call back. Never stored.

    [[nodiscard]] Span span() const { return {plan.begin, end}; }
    /// The time that busy, CPU and rates are for.
    [[nodiscard]] Span measured() const { return figures.program ? figures.active : span(); }
    /// The length of measured(), less the time in which the GPU still ran the previous setting's work.
    [[nodiscard]] Nanos ownTime() const { return measured().end - std::max(measured().begin, inherited.until); }
    [[nodiscard]] bool endedBy(SegmentEnding ending) const { return close && close->ending == ending; }
};

/// One setting, from the end of its ramp to the next change.
struct Segment : SegmentOutline {
    Traces traces;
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

/// The library through which a program uses CUDA. The code in a finding's cure is written for that library.
enum class Framework : std::uint32_t { Cuda = 0, PyTorch = 1, CuPy = 2, Jax = 3, OtherPython = 4 };
constexpr auto enumNames(Framework) {
    return std::to_array<std::string_view>({"cuda", "pytorch", "cupy", "jax", "python"});
}

struct WatchedProgram {
    std::string name; ///< Its base name.
    std::optional<int> exitCode;
};

/// A verdict as it was given at the time. A later release may judge the same events otherwise.
struct Told {
    Verdict verdict = Verdict::CannotTell;
    std::string sentence;
};

/// The part of a run that changes with every commit.
struct RunState {
    Nanos now{};
    std::uint64_t lostRecords = 0;
    std::optional<Attempt> attempt; ///< The latest size announced.
    std::optional<RunEnding> ending;
    std::optional<WatchedProgram> program;
    std::optional<SteeringLog> steering;
    std::vector<SteeringForecast> forecasts;
    Framework framework = Framework::Cuda;
    bool launchBlocking = false;    ///< The work ran under CUDA_LAUNCH_BLOCKING.
    std::string gap;                ///< Why not all of the work was seen, if it was not.
    std::vector<std::string> notes; ///< Further remarks on the figures, from the source of the events.
    std::optional<Told> told;
    /// The whole paths of the files that call sites name, while a program is watched. Never stored.
    std::set<std::string> sourceFiles;
};

/// The life of one engine or watched program: all but the blocks of events, which stay on disk.
struct Run {
    std::string started; ///< UTC, ISO 8601.
    std::string programVersion;
    Machine machine;
    Tables tables;
    std::deque<Segment> segments; ///< A segment stays where it is while later ones are added.
    std::array<std::vector<Counter>, enumNames(CounterKind{}).size()> counters;
    RunState state;

    [[nodiscard]] const std::vector<Counter>& counter(CounterKind kind) const {
        return counters.at(static_cast<std::size_t>(kind));
    }
    [[nodiscard]] std::string_view name(std::uint32_t index) const {
        return index < tables.names.size() ? std::string_view(tables.names[index]) : "";
    }

    [[nodiscard]] std::uint64_t launches() const {
        std::uint64_t total = 0;
        for (const Segment& segment : segments)
            total += segment.figures.launches;
        return total;
    }
};

/// Gives each segment what it needs of the run's SteeringLog.
void shareSteeringLog(Run& run);

/// A copy without the traces, which is quick to make.
Run outlineOf(const Run& run);

/// Each kernel's figures over all segments, the worst first. Only times, items, sites and shapes are filled in.
std::vector<KernelFigures> kernelsOfRun(const Run& run);

/// "the power limit, heat"
std::string throttleWords(std::uint32_t reasons);

} // namespace qs
