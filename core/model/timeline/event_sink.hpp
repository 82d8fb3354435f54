#pragma once

#include "core/model/run.hpp"

#include <span>

namespace qs {

/// Takes one run from any source. A method throws DamagedData for an event that cannot be.
class EventSink {
public:
    virtual ~EventSink() = default;

    virtual void describe(Machine machine) = 0;
    /// What is known of the run besides its events.
    virtual RunState& state() = 0;

    // Each returns the index by which events refer to it. An equal name or stack gets the same index again.
    virtual std::uint32_t addName(std::string_view name) = 0;
    virtual std::uint32_t addStack(const CallStack& stack) = 0;
    virtual std::uint32_t addThread(ThreadTrack thread) = 0;
    virtual std::uint32_t addStream(StreamTrack stream) = 0;

    /// Later events belong to this segment. One that is still open takes no more, but its queued work runs on.
    virtual void beginSegment(SegmentPlan plan) = 0;
    /// Ends the segment. No more events will come for it or for any earlier one.
    virtual void endSegment(const SegmentClose& close) = 0;

    /// A segment needs a clock fix before any GPU time can be converted to host time.
    virtual void add(const ClockFix& fix) = 0;
    /// A call that has returned, with the operations that it queued. The sink sets their `call` and `node`.
    /// `after` lists the operations that the call, or the work that it queued, waits for.
    virtual void add(const HostCall& call, std::span<const GpuOperation> queued,
                     std::span<const std::uint64_t> after) = 0;
    void add(const HostCall& call, std::span<const GpuOperation> queued) { add(call, queued, {}); }
    /// An operation whose call was not seen.
    virtual void add(const GpuOperation& operation) = 0;
    /// Progress is ignored if its operation's record was lost.
    virtual void add(const Progress& progress) = 0;
    /// Updates an unfinished kernel's launch shape with what was reported only when it ended.
    virtual void refine(std::uint64_t operation, const LaunchShape& shape) = 0;
    virtual void add(const Range& range) = 0;
    virtual void add(const Counter& counter) = 0;
    /// All progress up to this time has been added.
    virtual void advanceTo(Nanos time) = 0;
};

} // namespace qs
