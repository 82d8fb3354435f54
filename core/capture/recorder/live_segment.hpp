#pragma once

#include "core/analysis/figures/segment_analyzer.hpp"
#include "core/model/timeline/event_block.hpp"
#include "core/store/format/part.hpp"

#include <functional>
#include <map>
#include <span>

namespace qs {

/// Gathers a running segment's events into blocks, feeds its launches to the analyzer, and keeps a block in memory
/// only until nothing more can be learnt of it and it has been handed over for writing. Events are already checked.
class LiveSegment {
public:
    LiveSegment(Segment& segment, std::size_t runIndex, std::size_t segmentIndex);

    [[nodiscard]] Segment& segment() { return segment_; }
    [[nodiscard]] bool holds(std::uint64_t operation) { return find(operation).block != nullptr; }
    [[nodiscard]] bool isSettled() const { return unsettled_.empty(); }

    void add(const HostCall& call, std::span<const GpuOperation> queued, std::span<const std::uint64_t> after);
    void add(const GpuOperation& operation);
    void refine(std::uint64_t operation, const LaunchShape& shape);
    void add(const Range& range);
    /// Returns false if the operation is not in this segment.
    bool add(const Progress& progress);
    void advanceTo(Nanos time);

    /// Settles whatever is left.
    void finish();
    void conclude(const std::vector<Counter>& cpuWindows);
    /// Adds the parts that have changed since the last call.
    void collectChanges(std::vector<Part>& parts);

    /// Called with each launch once all is known of it, if set.
    std::function<void(const TimedLaunch&)> onSettled;

private:
    struct Block {
        EventBlock events;
        std::size_t number = 0;
        std::uint64_t leastId = 0; ///< No operation in it or after it has a lower one.
        bool changed = true;
    };

    struct Place {
        Block* block = nullptr;
        std::size_t index = 0;

        [[nodiscard]] GpuOperation& operation() const { return block->events.operation(index); }
        [[nodiscard]] Span call() const { return block->events.callOf(operation()); }
        [[nodiscard]] Launch launch() const { return block->events.launch(index); }
        [[nodiscard]] bool isKernel() const { return operation().kind == OperationKind::Kernel; }
    };

    Block& blockWithRoom();
    Place find(std::uint64_t operation);
    void queue(Block& block, const GpuOperation& operation, std::uint32_t call, std::uint32_t node);
    void apply(const Progress& progress, Place place);
    [[nodiscard]] bool oldestCanSettle() const;
    void settleOldest();
    [[nodiscard]] BlockEntry entryFor(const EventBlock& events) const;

    Segment& segment_;
    PartKey firstOpenBlock_;
    SegmentAnalyzer analyzer_;
    std::deque<Block> blocks_;
    std::vector<EventBlock> spare_; ///< Used again, since fresh pages cost more than filling them.
    std::deque<Place> unsettled_;
    std::size_t submitted_ = 0; ///< How many of unsettled_ have been reported to the analyzer as submitted.
    std::uint64_t leastNextId_ = 0;
    std::map<std::uint64_t, Nanos> running_; ///< When each kernel that has not ended began, on the device's clock.
    std::size_t fixesCollected_ = 0;
};

} // namespace qs
