#pragma once

#include "core/recording/run_parts.hpp"
#include "core/session/live_segment.hpp"
#include "core/stream/ring.hpp"

#include <utility>

namespace qs {

/// Builds a Run from the record stream, and the parts that store it. It touches no file.
class Recorder {
public:
    Recorder(Run& run, std::size_t runIndex) : run_(run), runIndex_(runIndex) {}

    /// Throws DamagedData.
    void take(const Record& record);

    [[nodiscard]] const std::optional<Failure>& failure() const { return failure_; }
    /// Whether the engine has said, since the last call, that it has carried out its command.
    bool takeIdle() { return std::exchange(idle_, false); }
    /// Grows with every sign that the launching thread or the GPU has moved on.
    [[nodiscard]] std::uint64_t progress() const { return progress_; }

    /// Brings the running segment's figures up to date.
    void refresh();
    /// Ends a segment that the engine left open.
    void finish();
    /// All that has changed since the last call. Together they leave the recording consistent.
    std::vector<Part> takeChanges();

private:
    void beginSegment(SegmentPlan plan);
    void takeFrequent(const Record& record);
    void takeFix(const ClockFix& fix);
    void noteTime(Nanos time);
    void collectSegment();

    Run& run_;
    std::size_t runIndex_;
    std::optional<LiveSegment> live_;
    std::vector<Part> changes_;
    std::vector<Counter> newCounters_;
    std::size_t counterParts_ = 0;
    std::size_t fixesCollected_ = 0;
    bool headerCollected_ = false;
    std::optional<Failure> failure_;
    bool idle_ = false;
    std::uint64_t progress_ = 0;
};

} // namespace qs
