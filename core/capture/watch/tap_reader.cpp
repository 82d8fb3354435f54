#include "core/capture/watch/tap_reader.hpp"

#include "core/base/quantity.hpp"
#include "core/model/kernel/kernel_labels.hpp"

#include <fmt/core.h>

namespace qs {
namespace {

/// Calls use(hash, what follows it).
template <class Use>
void withHash(const Record& record, Use use) {
    constexpr std::size_t kSize = sizeof(std::uint64_t);
    requireIntact(record.payload.size() >= kSize, "a name is cut short");
    use(Record{record.type, record.payload.substr(0, kSize)}.as<std::uint64_t>(), record.payload.substr(kSize));
}

} // namespace

TapReader::TapReader(SegmentPlan plan, Nanos origin) : plan_(std::move(plan)), tables_(origin) {
    plan_.itemName = "blocks";
    plan_.timing = Timing::Cupti;
    plan_.coverage = {.settings = false,
                      .wholeWaits = false,
                      .waitCpu = true,
                      .clockError = false,
                      .liveStarts = false,
                      .punctualCpu = true};
}

void TapReader::take(const Record& record, EventSink& sink) {
    switch (record.type) {
    case RecordType::TapHello: take(record.as<TapHello>(), sink); break;
    case RecordType::TapName: withHash(record, [&](auto hash, auto text) { tables_.addName(hash, text); }); break;
    case RecordType::TapRangeName:
        withHash(record, [&](auto hash, auto text) { tables_.addRangeName(hash, text); });
        break;
    case RecordType::TapStack: withHash(record, [&](auto hash, auto frames) { sites_.add(hash, frames); }); break;
    case RecordType::TapEnter: take(record.as<TapEnter>()); break;
    case RecordType::TapReturn: take(record.as<TapReturn>()); break;
    case RecordType::TapWork: take(record.as<TapWork>(), sink); break;
    case RecordType::TapRange: take(record.as<TapRange>(), sink); break;
    case RecordType::TapPulse: take(record.as<TapPulse>(), sink); break;
    case RecordType::TapPart: queue_.addPart(record.as<TapPart>()); break;
    case RecordType::TapForecast: steered_.take(record.as<TapForecast>(), sink); break;
    case RecordType::TapLeftWhole: steered_.take(record.as<TapLeftWhole>(), sink); break;
    default: throw DamagedData("a record is of no known type");
    }
}

void TapReader::take(const TapHello& hello, EventSink& sink) {
    requireIntact(isNamed(hello.framework), "a greeting is unreadable");
    launchBlocking_ |= hello.launchBlocking != 0;
    sink.state().launchBlocking = launchBlocking_;
    if (hello.status != TapHello::Status::Watching) {
        sighted_.refusal = hello;
        sink.state().gap = describeGap(sighted_, plan_.work);
        return;
    }
    sighted_.processes.insert(hello.process);
    if (sink.state().framework == Framework::Cuda)
        sink.state().framework = hello.framework;
    if (begun_)
        return;
    for (; !changes_.empty() && changes_.front().first <= hello.time; changes_.pop_front())
        plan_.settings.steering = changes_.front().second;
    beginSegment(hello.time, sink);
}

void TapReader::beginSegment(Nanos time, EventSink& sink) {
    plan_.begin = tables_.sinceOrigin(time);
    sink.beginSegment(plan_);
    begun_ = true;
    // CUPTI has already put the GPU's times on the host's clock.
    sink.add(ClockFix{.device = time, .host = plan_.begin});
}

void TapReader::followChangesUpTo(Nanos time, EventSink& sink) {
    for (; !changes_.empty() && changes_.front().first <= time; changes_.pop_front()) {
        plan_.settings.steering = changes_.front().second;
        beginSegment(changes_.front().first, sink);
    }
}

void TapReader::take(const TapEnter& enter) {
    static_cast<void>(tables_.sinceOrigin(enter.time));
    const std::uint32_t process = processOf(enter.key);
    if (!firstLauncher_ && (enter.call == TapCall::Launch || enter.call == TapCall::Graph))
        firstLauncher_ = process;
    queue_.enter(enter, ranges_.innermost(process, enter.thread));
}

void TapReader::take(const TapReturn& returned) {
    const Nanos time = tables_.sinceOrigin(returned.time);
    queue_.leave(returned);
    if (!failure_)
        failure_ = fatalError(returned.result, plan_.work, time);
    sighted_.failed = failure_.has_value();
}

void TapReader::take(const TapWork& work, EventSink& sink) {
    requireIntact(isDeviceTime(work.start) && isDeviceTime(work.end) && isDeviceTime(work.queuedAfter) &&
                      work.kind <= OperationKind::Memset,
                  "a record of work is unreadable");
    if (!writer_.addProgress(work, sink) && !queue_.addWork(work))
        queue_.addUnannounced(work);
}

void TapReader::take(const TapRange& edge, EventSink& sink) {
    if (const std::optional<TapRange> beginning = ranges_.take(edge))
        addRange(*beginning, edge.time, sink);
}

void TapReader::addRange(const TapRange& beginning, Nanos end, EventSink& sink) {
    // Before CUDA starts, and in a process that never starts it, a range holds no work.
    if (sighted_.processes.contains(beginning.process))
        sink.add(
            Range{.span = {tables_.sinceOrigin(beginning.time), tables_.sinceOrigin(std::max(end, beginning.time))},
                  .thread = tables_.thread(beginning.process, beginning.thread, sink),
                  .name = tables_.rangeName(beginning.name, sink)});
}

void TapReader::take(const TapPulse& pulse, EventSink& sink) {
    static_cast<void>(tables_.sinceOrigin(pulse.time));
    requireIntact(isDeviceTime(pulse.reported) && isDeviceTime(pulse.whole), "a time is out of range");
    sighted_.dropped += pulse.dropped;
    queue_.note(pulse);
    if (!begun_)
        return;
    addCpu(pulse, sink);
    if (!sighted_.refusal)
        sink.state().gap = describeOverdue(pulse.time);
}

void TapReader::addCpu(const TapPulse& pulse, EventSink& sink) {
    if (firstLauncher_ ? pulse.process != *firstLauncher_ : sighted_.processes.size() > 1)
        return;
    const bool follows = lastPulse_ && lastPulse_->process == pulse.process;
    if (follows && pulse.time - lastPulse_->time < 20ms)
        return;
    if (follows && lastPulse_->processCpu >= 0ns && pulse.processCpu >= lastPulse_->processCpu) {
        const Span window{tables_.sinceOrigin(lastPulse_->time), tables_.sinceOrigin(pulse.time)};
        sink.add(Counter{window, 100 * ratio(pulse.processCpu - lastPulse_->processCpu, window.length()),
                         CounterKind::CpuPercent});
    }
    lastPulse_ = pulse;
}

// CUPTI gives a kernel's start only with its end, so this is all that keeps a live verdict from being safe over one
// that hangs.
std::string TapReader::describeOverdue(Nanos now) const {
    std::optional<CallWriter::Overdue> overdue = writer_.mostOverdue();
    for (const TappedCall& call : queue_.aside())
        if (call.enter.call == TapCall::Launch && !overdue)
            overdue = {call.enter.work, call.enter.time};
    if (overdue && now - overdue->since >= plan_.watchdog.margin())
        return fmt::format("a launch of {} has been next in line for {}, and has not ended",
                           labelsOfSiblings({tables_.text(overdue->name)}).front(),
                           formatDuration(now - overdue->since));
    return describeStandstill();
}

// Only a plain launch is known before its work has ended.
std::string TapReader::describeStandstill() const {
    // Reports can pause for some pulses while all work is short.
    constexpr Nanos kUsualStandstill = 400ms;
    if (const Nanos time = queue_.longestStandstill(); time >= std::max(plan_.watchdog.margin(), kUsualStandstill))
        return fmt::format("some work on the GPU has not ended in {}", formatDuration(time));
    return "";
}

void TapReader::noteGraph(const TappedCall& launch) {
    if (!launch.work.empty())
        sighted_.graphsWithWork.insert(launch.enter.work);
    if (!queue_.oldestIsWhole() || (launch.work.empty() && sighted_.graphsWithWork.contains(launch.enter.work)))
        ++sighted_.partialGraphs;
    else if (launch.work.empty())
        ++sighted_.emptyGraphs;
}

bool TapReader::writeNext(EventSink& sink, bool waitForStacks) {
    const TappedCall* call = queue_.ready();
    if (call != nullptr || queue_.empty()) {
        if (const std::optional<TapWork> work = queue_.popUnannounced(call)) {
            writer_.writeUnannounced(*work, sink);
            return true;
        }
    }
    if (TappedCall* blocked = queue_.setAsideBlocked()) {
        while (const std::optional<TapWork> work = queue_.popUnannounced(blocked))
            writer_.writeUnannounced(*work, sink);
        writer_.noteAwaited(*blocked);
        return true;
    }
    if (call == nullptr ||
        (!waitForStacks && (sites_.isPending(call->enter.stack) || sites_.isPending(call->returned->stack))))
        return false;
    // With CUDA_LAUNCH_BLOCKING, a launch that times out returns the error itself.
    const bool failedItself =
        launchBlocking_ && failure_ && failure_->time == tables_.sinceOrigin(call->returned->time);
    if (call->enter.call == TapCall::Graph && call->returned->result == 0)
        noteGraph(*call);
    followChangesUpTo(call->enter.time, sink);
    const TappedCall next = queue_.pop();
    if (next.part)
        steered_.take(*next.part, next.timeOfWork(), sink);
    writer_.write(next, failedItself, sink);
    return true;
}

std::size_t TapReader::catchUp(EventSink& sink, std::size_t most) {
    std::size_t written = 0;
    while (begun_ && written < most && writeNext(sink, false))
        ++written;
    if (const Nanos until = queue_.goneUntil(); begun_ && until > advancedTo_ && until > tables_.origin()) {
        advancedTo_ = until;
        followChangesUpTo(until, sink);
        sink.advanceTo(tables_.sinceOrigin(until));
    }
    return written;
}

void TapReader::finish(Nanos time, EventSink& sink) {
    queue_.close(time);
    while (begun_ && writeNext(sink, true)) {
    }
    for (const TapRange& beginning : ranges_.unended())
        addRange(beginning, time, sink);
    sighted_.devices = tables_.devices();
    const std::string gap = describeGap(sighted_, plan_.work);
    sink.state().gap = gap.empty() ? describeStandstill() : gap;
    sink.state().notes = describeScope(sighted_);
    if (begun_)
        sink.endSegment(
            {.ending = SegmentEnding::Completed, .end = failure_ ? failure_->time : tables_.sinceOrigin(time)});
}

} // namespace qs
