#include "core/capture/recorder/live_segment.hpp"

#include "core/store/format/codec.hpp"
#include "core/store/format/event_codec.hpp"
#include "core/store/format/run_parts.hpp"

namespace qs {
namespace {

/// No queue is this deep: an operation that is further behind has lost its record.
constexpr std::size_t kMostOpenBlocks = 256;
/// A launch has a call, and up to two waits.
constexpr std::size_t kBlockCalls = 3 * kBlockOperations;

} // namespace

LiveSegment::LiveSegment(Segment& segment, std::size_t runIndex, std::size_t segmentIndex)
    : segment_(segment), firstOpenBlock_{PartKind::Events, runIndex, segmentIndex},
      analyzer_(segment, segment.traces, segment.figures) {}

LiveSegment::Block& LiveSegment::blockWithRoom() {
    const auto isFull = [](const EventBlock& events) {
        return events.operations().size() >= kBlockOperations || events.ranges().size() >= kBlockOperations ||
               events.calls().size() >= kBlockCalls || events.links().size() >= kBlockCalls;
    };
    if (blocks_.empty() || isFull(blocks_.back().events)) {
        blocks_.push_back({.number = firstOpenBlock_.index + blocks_.size(), .leastId = leastNextId_});
        if (!spare_.empty()) {
            blocks_.back().events = std::move(spare_.back());
            blocks_.back().events.refill([](auto&...) {});
            spare_.pop_back();
        }
    }
    blocks_.back().changed = true;
    return blocks_.back();
}

LiveSegment::Place LiveSegment::find(std::uint64_t operation) {
    const bool inNewest = !blocks_.empty() && operation >= blocks_.back().leastId;
    auto block = inNewest ? blocks_.end() : std::ranges::upper_bound(blocks_, operation, {}, &Block::leastId);
    if (block == blocks_.begin())
        return {};
    --block;
    const auto index = block->events.indexOf(operation);
    return index ? Place{&*block, *index} : Place{};
}

void LiveSegment::add(const HostCall& call, std::span<const GpuOperation> queued,
                      std::span<const std::uint64_t> after) {
    Block* covered = call.lastCovered && queued.empty() && after.empty() ? find(*call.lastCovered).block : nullptr;
    // Only endless waits for the same few operations pass this, and they would make the block unreadable.
    const bool fitsThere = covered != nullptr && covered->events.calls().size() < 2 * kBlockCalls;
    Block& block = fitsThere ? *covered : blockWithRoom();
    block.changed = true;
    const std::uint32_t index = block.events.add(call, after);
    std::uint32_t node = 0;
    for (const GpuOperation& operation : queued)
        queue(block, operation, index, node++);
    segment_.end = std::max(segment_.end, call.span.end);
}

void LiveSegment::add(const GpuOperation& operation) {
    queue(blockWithRoom(), operation, kNone, operation.node);
    segment_.end = std::max(segment_.end, operation.noticed);
}

void LiveSegment::add(const Range& range) {
    blockWithRoom().events.add(range);
    segment_.end = std::max(segment_.end, range.span.end);
}

void LiveSegment::queue(Block& block, const GpuOperation& operation, std::uint32_t call, std::uint32_t node) {
    const Place place{&block, block.events.operations().size()};
    block.events.add(operation);
    unsettled_.push_back(place);
    leastNextId_ = operation.id + 1;

    GpuOperation& queued = place.operation();
    queued.call = call;
    queued.node = node;
    // Times that came with it take the same way as later ones.
    queued.start.reset();
    queued.end.reset();
    queued.status = operation.isTimed() ? LaunchStatus::Unfinished : LaunchStatus::Done;
    if (operation.start)
        apply({operation.id, *operation.start, operation.end.value_or(0ns), operation.status}, place);
}

bool LiveSegment::add(const Progress& progress) {
    const Place place = find(progress.operation);
    if (place.block != nullptr && place.operation().status == LaunchStatus::Unfinished)
        apply(progress, place);
    return place.block != nullptr;
}

void LiveSegment::refine(std::uint64_t operation, const LaunchShape& shape) {
    if (const Place place = find(operation); place.block != nullptr) {
        place.operation().shape = shape;
        place.block->changed = true;
    }
}

void LiveSegment::apply(const Progress& progress, Place place) {
    GpuOperation& operation = place.operation();
    const bool justStarted = !operation.start;
    const bool ended = progress.status != LaunchStatus::Unfinished;
    place.block->changed = true;
    if (justStarted)
        operation.start = progress.start;
    if (ended)
        operation.end = progress.end;
    operation.status = progress.status;
    if (!place.isKernel())
        return;

    if (justStarted)
        analyzer_.started(progress.start, place.call());
    if (ended) {
        running_.erase(operation.id);
        analyzer_.ended(operation.end, place.call());
    } else {
        running_.emplace(operation.id, *operation.start);
    }
}

void LiveSegment::advanceTo(Nanos time) {
    segment_.end = std::max(segment_.end, time);
    for (; submitted_ < unsettled_.size() && unsettled_[submitted_].call().end <= time; ++submitted_)
        if (const Place& place = unsettled_[submitted_]; place.isKernel())
            analyzer_.submitted(place.launch());
    // A launch call that has not returned yet could still be placed before `time`.
    analyzer_.advanceTo(submitted_ < unsettled_.size() ? std::min(time, unsettled_[submitted_].call().begin) : time);
    while (oldestCanSettle())
        settleOldest();
}

bool LiveSegment::oldestCanSettle() const {
    if (submitted_ == 0)
        return false;
    const Place& oldest = unsettled_.front();
    // The newest launch may yet get a wait that nothing announced: the guard's, or the last one of the segment.
    const bool isNewest = unsettled_.size() == 1 && oldest.block == &blocks_.back();
    if (isNewest && !oldest.operation().awaited && !segment_.close)
        return false;
    const bool longOverdue = blocks_.back().number - oldest.block->number > kMostOpenBlocks;
    return oldest.block->events.isComplete(oldest.index) || longOverdue;
}

void LiveSegment::settleOldest() {
    const Place& oldest = unsettled_.front();
    if (oldest.isKernel()) {
        const TimedLaunch launch = analyzer_.settled(oldest.launch());
        if (onSettled)
            onSettled(launch);
    }
    const EventBlock& events = oldest.block->events;
    analyzer_.settled(events, oldest.index);
    if (oldest.index + 1 == events.operations().size() && oldest.block != &blocks_.back())
        analyzer_.endBlock(events);
    unsettled_.pop_front();
    --submitted_;
}

void LiveSegment::finish() {
    advanceTo(segment_.end);
    while (submitted_ > 0)
        settleOldest();
    analyzer_.finish(segment_.end);
    running_.clear();
}

void LiveSegment::conclude(const std::vector<Counter>& cpuWindows) {
    analyzer_.conclude(cpuWindows);
    const ClockMap clocks(segment_);
    segment_.figures.stillRunning = {};
    for (const auto& [id, deviceStart] : running_)
        if (const auto start = clocks.toHost(deviceStart))
            segment_.figures.stillRunning.offer(segment_.end - *start, *start);
}

BlockEntry LiveSegment::entryFor(const EventBlock& events) const {
    // The alignment is provisional, so the span is made generous.
    constexpr Nanos kSlack = 1ms;
    const ClockMap clocks(segment_);
    Span span{segment_.end, {}};
    for (const GpuOperation& operation : events.operations()) {
        const bool ended = operation.status != LaunchStatus::Unfinished;
        span.begin = std::min(span.begin, events.callOf(operation).begin);
        span.end = std::max(span.end, ended ? clocks.toHost(operation.end).value_or(0ns) + kSlack : kTimeHorizon);
    }
    // Charts take a block's begin for that of its launches, so a long wait or range moves it only if there are none.
    const auto include = [&](Span event) {
        span.begin = events.operations().empty() ? std::min(span.begin, event.begin) : span.begin;
        span.end = std::max(span.end, event.end);
    };
    for (const HostCall& call : events.calls())
        include(call.span);
    for (const Range& range : events.ranges())
        include(range.span);
    return {span, static_cast<std::uint32_t>(events.operations().size())};
}

void LiveSegment::collectChanges(std::vector<Part>& parts) {
    segment_.blocks.resize(firstOpenBlock_.index + blocks_.size());
    PartKey key = firstOpenBlock_;
    for (Block& block : blocks_) {
        if (block.changed) {
            const BlockEntry entry = entryFor(block.events);
            segment_.blocks[key.index] = entry;
            parts.push_back(
                {.key = key, .data = encodeEvents(block.events), .span = entry.span, .count = entry.operations});
        }
        block.changed = false;
        ++key.index;
    }
    while (blocks_.size() > 1 && (unsettled_.empty() || unsettled_.front().block != &blocks_.front())) {
        spare_.push_back(std::move(blocks_.front().events));
        blocks_.pop_front();
        ++firstOpenBlock_.index;
    }

    parts.push_back(segmentPart(key.run, key.segment, segment_));
    if (fixesCollected_ < segment_.fixes.size())
        parts.push_back({{PartKind::Fixes, key.run, key.segment, fixesCollected_},
                         encodeFixes(std::span(segment_.fixes).subspan(fixesCollected_))});
    fixesCollected_ = segment_.fixes.size();
}

} // namespace qs
