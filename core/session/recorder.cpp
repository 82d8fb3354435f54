#include "core/session/recorder.hpp"

#include "core/model/text_form.hpp"
#include "core/recording/codec.hpp"

namespace qs {

void Recorder::take(const Record& record) {
    if (record.type != RecordType::Tick && record.type != RecordType::Counter && record.type != RecordType::ClockFix)
        ++progress_;
    switch (record.type) {
    case RecordType::Machine: run_.machine = fromText<Machine>(record.payload); break;
    case RecordType::GpuKey: break;
    case RecordType::KernelName:
        changes_.push_back(
            {{PartKind::Kernel, runIndex_, 0, run_.kernels.size()}, run_.kernels.emplace_back(record.payload)});
        break;
    case RecordType::Attempt:
        run_.state.attempt = fromText<Attempt>(record.payload);
        noteTime(run_.state.attempt->time);
        break;
    case RecordType::SegmentBegin: beginSegment(fromText<SegmentPlan>(record.payload)); break;
    case RecordType::SegmentEnd: {
        requireIntact(live_.has_value(), "a segment ends that never began");
        Segment& segment = run_.segments.back();
        segment.close = fromText<SegmentClose>(record.payload);
        segment.end = std::max(segment.close->end, segment.plan.begin);
        finish();
        break;
    }
    case RecordType::Failure:
        failure_ = fromText<Failure>(record.payload);
        noteTime(failure_->time);
        break;
    case RecordType::Idle: idle_ = true; break;
    default: takeFrequent(record);
    }
}

void Recorder::takeFrequent(const Record& record) {
    if (record.type == RecordType::Counter) {
        auto counter = record.as<Counter>();
        requireIntact(isValid(counter), "a counter is out of range");
        counter.value = static_cast<float>(counter.value); // As stored, so that a reopened run gives the same figures.
        run_.counters.at(static_cast<std::size_t>(counter.kind)).push_back(newCounters_.emplace_back(counter));
        noteTime(counter.window.end);
        return;
    }
    requireIntact(live_.has_value(), "a record lies outside any segment");
    switch (record.type) {
    case RecordType::Submit: live_->take(record.as<SubmitRecord>()); break;
    case RecordType::Progress: live_->take(record.as<ProgressRecord>()); break;
    case RecordType::Wait: live_->take(record.as<WaitRecord>()); break;
    case RecordType::ClockFix: takeFix(record.as<ClockFix>()); break;
    case RecordType::Tick:
        noteTime(record.as<TickRecord>().time);
        live_->advanceTo(record.as<TickRecord>().time);
        break;
    default: throw DamagedData("a record is of no known type");
    }
}

void Recorder::takeFix(const ClockFix& fix) {
    requireIntact(isValid(fix), "a clock alignment is out of range");
    // Two fixes within one step of a coarse device clock give no slope.
    if (std::vector<ClockFix>& fixes = run_.segments.back().fixes; fixes.empty() || fix.device > fixes.back().device)
        fixes.push_back(fix);
}

void Recorder::noteTime(Nanos time) {
    requireIntact(isHostTime(time), "a time is out of range");
    run_.state.now = std::max(run_.state.now, time);
}

void Recorder::beginSegment(SegmentPlan plan) {
    finish();
    Segment& segment = run_.segments.emplace_back();
    segment.end = plan.begin;
    segment.plan = std::move(plan);
    noteTime(segment.end);
    fixesCollected_ = 0;
    live_.emplace(segment, PartKey{PartKind::Launches, runIndex_, run_.segments.size() - 1});
}

void Recorder::refresh() {
    if (live_)
        live_->conclude(run_.counter(CounterKind::CpuPercent));
}

void Recorder::finish() {
    if (!live_)
        return;
    live_->finish();
    refresh();
    collectSegment();
    live_.reset();
}

void Recorder::collectSegment() {
    const std::size_t index = run_.segments.size() - 1;
    const Segment& segment = run_.segments.back();
    noteTime(segment.end);
    live_->collectChanges(changes_);
    changes_.push_back(segmentPart(runIndex_, index, segment));
    if (fixesCollected_ < segment.fixes.size())
        changes_.push_back({{PartKind::Fixes, runIndex_, index, fixesCollected_},
                            encodeFixes(std::span(segment.fixes).subspan(fixesCollected_))});
    fixesCollected_ = segment.fixes.size();
}

std::vector<Part> Recorder::takeChanges() {
    if (!std::exchange(headerCollected_, true))
        changes_.push_back(headerPart(runIndex_, run_));
    if (live_)
        collectSegment();
    if (!newCounters_.empty())
        changes_.push_back(
            {{PartKind::Counters, runIndex_, 0, counterParts_++}, encodeCounters(std::exchange(newCounters_, {}))});
    changes_.push_back(statePart(runIndex_, run_.state, countParts(run_)));
    return std::exchange(changes_, {});
}

} // namespace qs
