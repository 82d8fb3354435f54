#include "core/capture/import/trace_player.hpp"

#include "core/base/error.hpp"
#include "core/base/quantity.hpp"

#include <fmt/core.h>

namespace qs {
namespace {

/// A time of 0 would mean that work has not started.
constexpr Nanos kOrigin = 1s;
/// Above the handles of the default streams, and of any stream that a trace numbers.
constexpr std::uint64_t kFirstHandle = 16;
constexpr std::uint64_t kUnknownHandle = UINT64_MAX;

bool isPoll(TapCall call) {
    return call == TapCall::StreamPoll || call == TapCall::EventPoll;
}

TapCall kindByWork(const std::vector<TapWork>& work) {
    if (work.size() > 1)
        return TapCall::Graph;
    if (work.front().kind == OperationKind::Kernel)
        return TapCall::Launch;
    return work.front().kind == OperationKind::Copy ? TapCall::AsyncCopy : TapCall::Memset;
}

} // namespace

TracePlayer::TracePlayer(const ForeignTrace& trace, SegmentPlan plan, EventSink& sink)
    : trace_(trace), program_(plan.work), tables_(kOrigin) {
    sink.beginSegment(std::move(plan));
    sink.add(ClockFix{.device = kOrigin, .host = 0ns});
    sighted_.traced = true;
    // With several contexts, the trace does not say which streams take turns.
    for (const std::uint64_t stream : trace.origin.legacyStreams)
        if (const auto [legacy, isFirst] = legacyStreams_.emplace(processOf(stream), stream); !isFirst)
            legacy->second = kNone;
    for (const std::uint64_t stream : trace.origin.blockingStreams) {
        const std::uint64_t handle = handleOf(processOf(stream), static_cast<std::uint32_t>(stream));
        writer_.write({.enter = {.key = stream, .call = TapCall::NewStream}, .returned = TapReturn{.created = handle}},
                      false, sink);
    }
}

Nanos TracePlayer::placed(Nanos time) const {
    return std::clamp(time, trace_.span().begin, trace_.span().end) - trace_.span().begin + kOrigin;
}

std::uint64_t TracePlayer::handleOf(std::uint32_t process, std::uint32_t stream) const {
    if (stream == kNone)
        return kUnknownHandle;
    const auto legacy = legacyStreams_.find(process);
    return legacy != legacyStreams_.end() && legacy->second == stream ? kLegacyStream : kFirstHandle + stream;
}

const CallMeaning& TracePlayer::meaningOf(std::uint32_t name) {
    const auto [meaning, isNew] = meanings_.try_emplace(name);
    if (isNew) {
        meaning->second = meaningOfCall(trace_.nameOf(name));
        tables_.addName(name, meaning->second.name);
    }
    return meaning->second;
}

std::uint64_t TracePlayer::innermostRange(std::uint64_t thread, Nanos time) {
    std::vector<TracedRange>& open = ranges_[thread];
    while (!open.empty() && open.back().span.end <= time)
        open.pop_back();
    return open.empty() ? 0 : open.back().name;
}

void TracePlayer::take(const TracedEvent& event, EventSink& sink) {
    if (const auto* range = std::get_if<TracedRange>(&event)) {
        writeGathered(sink);
        addRange(*range, sink);
    } else if (const auto* call = std::get_if<TracedCall>(&event)) {
        writeGathered(sink);
        sink.advanceTo(tables_.sinceOrigin(placed(call->span.begin)));
        gathered_ = {*call};
    } else if (const auto* work = std::get_if<TapWork>(&event)) {
        addWork(*work, sink);
    } else if (gathered_ && gathered_->call.key == std::get<TracedTarget>(event).key) {
        gathered_->target = std::get<TracedTarget>(event);
    }
}

void TracePlayer::addRange(const TracedRange& range, EventSink& sink) {
    if (!range.span.overlaps(trace_.span()))
        return;
    if (!tables_.knowsRange(range.name))
        tables_.addRangeName(range.name, rangeNames_.withoutFolders(trace_.nameOf(range.name)));
    innermostRange(range.thread, range.span.begin);
    ranges_[range.thread].push_back(range);
    sink.add(Range{.span = {tables_.sinceOrigin(placed(range.span.begin)), tables_.sinceOrigin(placed(range.span.end))},
                   .thread = tables_.thread(processOf(range.thread), static_cast<std::uint32_t>(range.thread), sink),
                   .name = tables_.rangeName(range.name, sink)});
}

void TracePlayer::addWork(TapWork work, EventSink& sink) {
    work.start = placed(work.start);
    work.end = placed(work.end);
    work.queuedAfter = placed(work.queuedAfter);
    if (work.kind == OperationKind::Kernel)
        tables_.addName(work.name, trace_.nameOf(work.name));
    sighted_.processes.insert(processOf(work.key));
    if (gathered_ && gathered_->call.key == work.key) {
        gathered_->work.push_back(work);
    } else {
        writeGathered(sink);
        // Its graph was launched before the trace began.
        work.graph = 0;
        writer_.writeUnannounced(work, handleOf(processOf(work.key), work.stream), sink);
    }
    Nanos& end = streamEnds_[callKey(processOf(work.key), work.stream)];
    end = std::max(end, work.end);
}

TappedCall TracePlayer::asTapped(Gathered& gathered, TapCall kind) {
    const TracedCall& call = gathered.call;
    const std::uint32_t process = processOf(call.key);
    const std::uint32_t stream = gathered.work.empty() ? gathered.target.stream : gathered.work.front().stream;
    // A query that may have failed covers nothing.
    const std::uint64_t result = isPoll(kind) && call.resultIsKnown == 0 ? TapReturn::kNotReady : call.result;
    if (kind == TapCall::Graph && !gathered.work.empty() && gathered.work.front().graph != 0) {
        const std::size_t nodes = gathered.work.size();
        sighted_.partialGraphs +=
            graphSizes_.try_emplace(callKey(process, gathered.work.front().graph), nodes).first->second != nodes ? 1
                                                                                                                 : 0;
    }
    if (kind == TapCall::Graph)
        for (TapWork& node : gathered.work)
            node.graph = std::max(node.graph, 1U);
    return {.enter = {.key = call.key,
                      .time = placed(call.span.begin),
                      .name = call.name,

                      .stream = handleOf(process, stream),
                      .thread = call.thread,
                      .call = kind,
                      .event = gathered.target.event == kNone ? kUnknownHandle : gathered.target.event},
            .range = innermostRange(callKey(process, call.thread), call.span.begin),
            .returned = TapReturn{.key = call.key, .time = placed(call.span.end), .result = result},
            .work = std::move(gathered.work)};
}

bool TracePlayer::settleWhatIsMissing(TappedCall& call) {
    TapEnter& enter = call.enter;
    const std::uint32_t process = processOf(enter.key);
    const bool launches = enter.call == TapCall::Launch || enter.call == TapCall::Graph;
    if (!call.work.empty() || call.returned->result != 0)
        return true;
    if (launches && captures_[process] == 0)
        ++lostLaunches_;
    if (queuesWork(enter.call))
        return !launches && enter.call < TapCall::HostFunction && captures_[process] == 0;
    if (enter.call == TapCall::RecordEvent || enter.call == TapCall::AwaitEvent)
        return enter.stream != kUnknownHandle && enter.event != kUnknownHandle;

    // A wait that names nothing is taken to be for the stream that it last saw end, if any.
    if ((enter.call == TapCall::StreamWait && enter.stream == kUnknownHandle) ||
        (enter.call == TapCall::EventWait && enter.event == kUnknownHandle)) {
        enter.call = TapCall::StreamWait;
        enter.stream = kUnknownHandle;
        Nanos latest = enter.time;
        for (const auto& [stream, end] : streamEnds_) {
            if (processOf(stream) == process && end > latest && end <= call.returned->time) {
                latest = end;
                enter.stream = handleOf(process, static_cast<std::uint32_t>(stream));
            }
        }
    }
    return true;
}

void TracePlayer::writeGathered(EventSink& sink) {
    if (!gathered_)
        return;
    Gathered gathered = *std::exchange(gathered_, std::nullopt);
    const CallMeaning& meaning = meaningOf(gathered.call.name);
    const std::uint32_t process = processOf(gathered.call.key);
    if (meaning.capture != CallMeaning::Capture::Unchanged)
        captures_[process] =
            std::max(0, captures_[process] + (meaning.capture == CallMeaning::Capture::Begins ? 1 : -1));
    if (!failure_)
        failure_ = fatalError(gathered.call.result, program_, tables_.sinceOrigin(placed(gathered.call.span.end)));

    std::optional<TapCall> kind = meaning.call;
    if (!gathered.work.empty() && !(kind && queuesWork(*kind)))
        kind = kindByWork(gathered.work);
    if (!kind)
        return;
    TappedCall call = asTapped(gathered, *kind);
    if (isPoll(*kind)) {
        addQuery(std::move(call), sink);
        return;
    }
    endPolling(callKey(process, call.enter.thread), sink);
    if (settleWhatIsMissing(call))
        writer_.write(call, false, sink);
}

void TracePlayer::addQuery(TappedCall query, EventSink& sink) {
    const std::uint64_t thread = callKey(processOf(query.enter.key), query.enter.thread);
    if (const auto poll = polls_.find(thread);
        poll != polls_.end() && query.enter.time - poll->second.enter.time > kLongestPoll)
        endPolling(thread, sink);
    TappedCall& poll = polls_.try_emplace(thread, query).first->second;
    ++poll.enter.queries;
    poll.returned = query.returned;
    if (query.returned->result != TapReturn::kNotReady)
        endPolling(thread, sink);
}

void TracePlayer::endPolling(std::uint64_t thread, EventSink& sink) {
    // A single query only prompts the driver.
    if (const auto poll = polls_.extract(thread); poll && poll.mapped().enter.queries > 1)
        writer_.write(poll.mapped(), false, sink);
}

void TracePlayer::finish(EventSink& sink) {
    writeGathered(sink);
    while (!polls_.empty())
        endPolling(polls_.begin()->first, sink);
    sighted_.devices = tables_.devices();
    RunState& state = sink.state();
    state.gap = trace_.origin.gap.empty() ? describeGap(sighted_, program_) : trace_.origin.gap;
    // One of them may be the kernel that hung, and all of them were part of the pile.
    if (lostLaunches_ > 0)
        state.gap =
            fmt::format("the trace has no kernel for {} of its launches. Let the GPU finish before the profiler stops",
                        formatCount(lostLaunches_));
    state.notes = describeScope(sighted_);
    state.notes.insert(state.notes.end(), trace_.origin.notes.begin(), trace_.origin.notes.end());
    sink.endSegment({.ending = SegmentEnding::Completed, .end = tables_.sinceOrigin(placed(trace_.span().end))});
}

} // namespace qs
