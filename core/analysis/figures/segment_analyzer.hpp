#pragma once

#include "core/analysis/figures/activity_tracker.hpp"
#include "core/analysis/figures/backlog_tracker.hpp"
#include "core/analysis/figures/clock_map.hpp"
#include "core/analysis/figures/depth_tracker.hpp"
#include "core/analysis/figures/histogram.hpp"
#include "core/analysis/figures/kernel_tracker.hpp"
#include "core/model/timeline/event_block.hpp"

#include <memory>

namespace qs {

/// Stored with the figures. Raise it whenever their calculation changes, so that older files are analysed again.
inline constexpr std::uint32_t kAnalysisVersion = 4;

class ProgramTracker;

/// A launch on the host's clock, with what follows from it. An empty value is not known.
struct TimedLaunch : Launch {
    std::optional<Nanos> start;
    std::optional<Nanos> end;
    std::optional<Nanos> gpuTime;
    std::optional<Nanos> wake;
    std::uint64_t depth = 0;

    [[nodiscard]] std::optional<Nanos> launchTime() const {
        return sharesCall ? std::nullopt : std::optional(call.length());
    }
    [[nodiscard]] std::optional<Nanos> queueWait() const {
        return start ? std::optional(*start - call.end) : std::nullopt;
    }
};

/// How much of a program is worked out. Each costs more than the one before.
enum class Scope {
    Launches,
    Program,   ///< Its other events too, and the slower card that its plan asks about.
    EveryCard, ///< A range of slower cards too.
};

/// The one place where events become figures and chart points. A stored segment goes through add(). A live one
/// reports each launch in stages, so that the charts need not wait for a deep queue to drain.
class SegmentAnalyzer {
public:
    /// A program's calls and idling count only while it is `atWork`, which an earlier pass has to find.
    SegmentAnalyzer(const Segment& segment, Traces& traces, Figures& figures, Scope scope = Scope::Program,
                    Span atWork = {-kTimeHorizon, kTimeHorizon});
    ~SegmentAnalyzer();

    TimedLaunch add(const Launch& launch);
    /// Adds all of a block, and visits its launches.
    template <class Visit>
    void add(const EventBlock& block, Visit visit) {
        for (std::size_t index = 0; index < block.operations().size(); ++index) {
            if (block.operations()[index].kind == OperationKind::Kernel)
                visit(add(block.launch(index)));
            settled(block, index);
        }
        endBlock(block);
    }

    void started(Nanos deviceStart, Span call);
    void ended(const std::optional<Nanos>& deviceEnd, Span call);
    /// Call for each launch in order, after reporting every kernel that ended before its launch call returned.
    std::uint64_t submitted(const Launch& launch);
    /// Call for each launch in order, once its data is final.
    TimedLaunch settled(const Launch& launch);
    /// Call next for each operation of any kind, in order, once its data is final.
    void settled(const EventBlock& block, std::size_t operation) {
        if (program_)
            addToProgram(block, operation);
    }
    /// After a block's last operation has settled.
    void endBlock(const EventBlock& block);
    void advanceTo(Nanos time);
    /// Nothing more will be added, and nothing is known past this time.
    void finish(Nanos time);

    /// Brings the figures that need a pass of their own up to date.
    void conclude(const std::vector<Counter>& cpuWindows);

private:
    void addToProgram(const EventBlock& block, std::size_t operation);
    void noteCall(const Launch& launch, std::uint64_t depth);
    void noteThroughput(const TimedLaunch& launch);
    void noteWaits(const Launch& launch);
    /// The GPU time to assume for a launch that did not run to its end.
    [[nodiscard]] Nanos typicalTime() const;

    const Segment& segment_;
    Traces& traces_;
    Figures& figures_;
    Span atWork_;
    ClockMap clocks_;
    DepthTracker depth_;
    // A workload's segment uses activity_ and backlog_. A program's segment uses program_.
    std::optional<ActivityTracker> activity_;
    std::optional<BacklogTracker> backlog_;
    std::unique_ptr<ProgramTracker> program_;
    KernelTracker kernels_;
    Histogram launchTimes_;
    Histogram queueWaits_;
    Histogram gpuTimes_;
    Histogram wakes_;
    Nanos latestEnd_ = Nanos::min();
    std::optional<Nanos> rateSince_;
    double itemsSince_ = 0;
    double doneSeconds_ = 0;
    Nanos usualCall_ = 5us; ///< A running median of launch calls that found room.
    Nanos usualGraphCall_ = 1ms;
    std::uint64_t lastDepth_ = 0;
    std::uint64_t settled_ = 0;
    std::uint64_t awaited_ = 0;
    std::deque<std::pair<Nanos, std::uint64_t>> waitEnds_; ///< With the launches that each covered.
};

} // namespace qs
