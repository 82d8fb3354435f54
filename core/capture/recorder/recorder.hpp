#pragma once

#include "core/capture/recorder/live_segment.hpp"
#include "core/model/timeline/event_sink.hpp"
#include "core/store/format/run_parts.hpp"

#include <list>

namespace qs {

/// Builds a Run from events, and the parts that store it. It touches no file.
class Recorder final : public EventSink {
public:
    Recorder(Run& run, std::size_t runIndex) : run_(run), runIndex_(runIndex) {}

    void describe(Machine machine) override { run_.machine = std::move(machine); }
    RunState& state() override { return run_.state; }
    std::uint32_t addName(std::string_view name) override;
    std::uint32_t addStack(const CallStack& stack) override;
    std::uint32_t addThread(ThreadTrack thread) override;
    std::uint32_t addStream(StreamTrack stream) override;
    void beginSegment(SegmentPlan plan) override;
    void endSegment(const SegmentClose& close) override;
    void add(const ClockFix& fix) override;
    using EventSink::add;
    void add(const HostCall& call, std::span<const GpuOperation> queued, std::span<const std::uint64_t> after) override;
    void add(const GpuOperation& operation) override;
    void add(const Progress& progress) override;
    void refine(std::uint64_t operation, const LaunchShape& shape) override;
    void add(const Range& range) override;
    void add(const Counter& counter) override;
    void advanceTo(Nanos time) override;

    /// Brings the figures of the running segments up to date.
    void refresh();
    /// Ends the segments that the source left open.
    void finish();
    /// All that has changed since the last call. Together they leave the recording consistent.
    std::vector<Part> takeChanges();

private:
    LiveSegment& newest();
    void checkNext(const GpuOperation& operation);
    void handOnUnfinishedWork(LiveSegment& from);
    void finishOldest();
    void noteTime(Nanos time);

    Run& run_;
    std::size_t runIndex_;
    std::list<LiveSegment> live_; ///< The newest last. An earlier one stays until its work has ended.
    std::map<std::string, std::uint32_t, std::less<>> names_;
    std::map<CallStack, std::uint32_t> stacks_;
    std::optional<std::uint64_t> lastOperation_;

    std::vector<Part> changes_;
    std::vector<Counter> newCounters_;
    std::size_t counterParts_ = 0;
    std::optional<PartCounts> collected_;
};

} // namespace qs
