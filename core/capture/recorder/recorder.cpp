#include "core/capture/recorder/recorder.hpp"

#include "core/base/error.hpp"
#include "core/store/format/codec.hpp"

namespace qs {
namespace {

/// Keeps a block within what can be read back.
constexpr std::size_t kMostInOneCall = 32 * kBlockOperations;

template <class Entry>
std::uint32_t append(std::vector<Entry>& table, Entry entry) {
    table.push_back(std::move(entry));
    return static_cast<std::uint32_t>(table.size() - 1);
}

template <class Entry, class Indices>
std::uint32_t appendOnce(std::vector<Entry>& table, Indices& indices, Entry entry) {
    const auto [known, isNew] = indices.emplace(entry, table.size());
    return isNew ? append(table, std::move(entry)) : known->second;
}

} // namespace

std::uint32_t Recorder::addName(std::string_view name) {
    return appendOnce(run_.tables.names, names_, std::string(name));
}

std::uint32_t Recorder::addStack(const CallStack& stack) {
    return appendOnce(run_.tables.stacks, stacks_, stack);
}

std::uint32_t Recorder::addThread(ThreadTrack thread) {
    return append(run_.tables.threads, thread);
}

std::uint32_t Recorder::addStream(StreamTrack stream) {
    return append(run_.tables.streams, stream);
}

void Recorder::beginSegment(SegmentPlan plan) {
    noteTime(plan.begin);
    if (!live_.empty()) {
        live_.back().segment().close = SegmentClose{.ending = SegmentEnding::Interrupted, .end = plan.begin};
        handOnUnfinishedWork(live_.back());
    }
    Segment& segment = run_.segments.emplace_back();
    segment.end = plan.begin;
    segment.plan = std::move(plan);
    live_.emplace_back(segment, runIndex_, run_.segments.size() - 1);
}

/// A pile does not end where a setting does.
void Recorder::handOnUnfinishedWork(LiveSegment& from) {
    from.onSettled = [this, &earlier = from.segment(), firstLater = run_.segments.size()](const TimedLaunch& launch) {
        const Nanos end = launch.end.value_or(earlier.end);
        const Nanos work = std::max<Nanos>(end - launch.start.value_or(end), 0ns);
        for (std::size_t index = firstLater; index < run_.segments.size(); ++index) {
            Segment& later = run_.segments[index];
            if (end <= later.plan.begin)
                return;
            later.inherited.work = std::min(later.inherited.work + work, kTimeHorizon);
            later.inherited.until = std::max(later.inherited.until, end);
        }
    };
}

void Recorder::endSegment(const SegmentClose& close) {
    Segment& segment = newest().segment();
    segment.close = close;
    segment.end = std::max(close.end, segment.plan.begin);
    for (LiveSegment& earlier : live_)
        earlier.segment().end = std::max(earlier.segment().end, segment.end);
    finish();
}

LiveSegment& Recorder::newest() {
    requireIntact(!live_.empty(), "an event lies outside any segment");
    return live_.back();
}

void Recorder::add(const ClockFix& fix) {
    requireIntact(isValid(fix), "a clock alignment is out of range");
    std::vector<ClockFix>& fixes = newest().segment().fixes;
    // Two fixes within one step of a coarse device clock give no slope.
    if (fixes.empty() || fix.device > fixes.back().device)
        fixes.push_back(fix);
}

void Recorder::checkNext(const GpuOperation& operation) {
    requireIntact(isValid(operation) && lastOperation_ < operation.id && operation.id < UINT64_MAX,
                  "an operation is out of order");
    lastOperation_ = operation.id;
}

void Recorder::add(const HostCall& call, std::span<const GpuOperation> queued, std::span<const std::uint64_t> after) {
    requireIntact(isValid(call) && queued.size() <= kMostInOneCall && after.size() <= kMostInOneCall,
                  "a call is out of range");
    for (const GpuOperation& operation : queued)
        checkNext(operation);
    LiveSegment* home = &newest();
    if (call.kind == CallKind::Wait) {
        HostWaits& waits = home->segment().waits;
        waits.time.add(call.span);
        if (call.cpu)
            waits.cpu = std::min(waits.cpu.value_or(0ns) + *call.cpu, kTimeHorizon);
    }
    if (call.lastCovered && queued.empty() && after.empty() && live_.size() > 1)
        for (LiveSegment& segment : live_)
            home = segment.holds(*call.lastCovered) ? &segment : home;
    home->add(call, queued, after);
}

void Recorder::add(const GpuOperation& operation) {
    checkNext(operation);
    newest().add(operation);
}

void Recorder::add(const Progress& progress) {
    requireIntact(isValid(progress), "a GPU time is out of range");
    for (LiveSegment& segment : live_)
        if (segment.add(progress))
            return;
}

void Recorder::refine(std::uint64_t operation, const LaunchShape& shape) {
    for (LiveSegment& segment : live_)
        segment.refine(operation, shape);
}

void Recorder::add(const Range& range) {
    requireIntact(isValid(range), "a range ends before it begins");
    newest().add(range);
}

void Recorder::add(const Counter& counter) {
    requireIntact(isValid(counter), "a counter is out of range");
    Counter& stored = newCounters_.emplace_back(counter);
    stored.value = static_cast<float>(counter.value); // So that a reopened run gives the same figures.
    run_.counters.at(static_cast<std::size_t>(counter.kind)).push_back(stored);
    noteTime(counter.window.end);
}

void Recorder::advanceTo(Nanos time) {
    noteTime(time);
    for (LiveSegment& segment : live_)
        segment.advanceTo(time);
    while (live_.size() > 1 && live_.front().isSettled())
        finishOldest();
}

void Recorder::noteTime(Nanos time) {
    requireIntact(isHostTime(time), "a time is out of range");
    run_.state.now = std::max(run_.state.now, time);
}

void Recorder::refresh() {
    for (LiveSegment& segment : live_)
        segment.conclude(run_.counter(CounterKind::CpuPercent));
    shareSteeringLog(run_);
}

void Recorder::finish() {
    while (!live_.empty())
        finishOldest();
    shareSteeringLog(run_);
}

void Recorder::finishOldest() {
    LiveSegment& oldest = live_.front();
    oldest.finish();
    oldest.conclude(run_.counter(CounterKind::CpuPercent));
    oldest.collectChanges(changes_);
    noteTime(oldest.segment().end);
    live_.pop_front();
}

std::vector<Part> Recorder::takeChanges() {
    if (!collected_)
        changes_.push_back(headerPart(runIndex_, run_));
    addTableParts(runIndex_, run_.tables, collected_.value_or(PartCounts()), changes_);
    for (LiveSegment& segment : live_) {
        segment.collectChanges(changes_);
        noteTime(segment.segment().end);
    }
    if (!newCounters_.empty())
        changes_.push_back(
            {{PartKind::Counters, runIndex_, 0, counterParts_++}, encodeCounters(std::exchange(newCounters_, {}))});
    collected_ = countParts(run_);
    changes_.push_back(statePart(runIndex_, run_.state, *collected_));
    return std::exchange(changes_, {});
}

} // namespace qs
