#pragma once

#include "core/capture/recorder/ring_source.hpp"
#include "core/capture/watch/call_writer.hpp"
#include "core/capture/watch/open_ranges.hpp"
#include "core/capture/watch/steering_tally.hpp"

namespace qs {

/// Turns the records of any number of taps into events.
class TapReader final : public RecordReader {
public:
    /// `origin` is the monotonic time at which the run began.
    TapReader(SegmentPlan plan, Nanos origin);

    void take(const Record& record, EventSink& sink) override;
    std::size_t catchUp(EventSink& sink, std::size_t most) override;
    /// Calls from this monotonic time on belong to a segment with these controls.
    void steerFrom(Nanos time, const Steering& steering) { changes_.emplace_back(time, steering); }
    /// Ends the segment at this monotonic time, and describes any work that was missed.
    void finish(Nanos time, EventSink& sink);

    /// The ids of the processes whose taps have reported.
    [[nodiscard]] const std::set<std::uint32_t>& processes() const { return sighted_.processes; }
    /// The first error of the driver's that leaves a context dead, and when it came.
    [[nodiscard]] const std::optional<Failure>& failure() const { return failure_; }

private:
    void take(const TapHello& hello, EventSink& sink);
    void take(const TapEnter& enter);
    void take(const TapReturn& returned);
    void take(const TapWork& work, EventSink& sink);
    void take(const TapRange& edge, EventSink& sink);
    void take(const TapPulse& pulse, EventSink& sink);
    void beginSegment(Nanos time, EventSink& sink);
    void followChangesUpTo(Nanos time, EventSink& sink);
    void addRange(const TapRange& beginning, Nanos end, EventSink& sink);
    void addCpu(const TapPulse& pulse, EventSink& sink);
    void noteGraph(const TappedCall& launch);
    /// Returns false if nothing can be written yet.
    bool writeNext(EventSink& sink, bool waitForStacks);
    [[nodiscard]] std::string describeStandstill() const;
    [[nodiscard]] std::string describeOverdue(Nanos now) const;

    SegmentPlan plan_;
    TapTables tables_;
    CallSites sites_;
    Sighted sighted_;
    OpenRanges ranges_;
    CallQueue queue_;
    CallWriter writer_{tables_, sites_, sighted_};
    SteeringTally steered_{tables_};
    std::deque<std::pair<Nanos, Steering>> changes_;
    bool begun_ = false;
    bool launchBlocking_ = false;
    Nanos advancedTo_{};
    std::optional<std::uint32_t> firstLauncher_;
    std::optional<TapPulse> lastPulse_;
    std::optional<Failure> failure_;
};

} // namespace qs
