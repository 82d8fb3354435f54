#include "core/capture/watch/call_writer.hpp"

#include <algorithm>

namespace qs {
namespace {

/// Of a kernel whose record has not come yet.
constexpr std::uint64_t kNoSerial = UINT64_MAX;

/// Whether CUDA promises that the call returns only after the work before its copy.
bool holdsThread(TapCall call, const TapWork& copy) {
    if (call == TapCall::AsyncCopy)
        return copy.direction == Direction::ToHost && copy.pageable != 0;
    return call == TapCall::Copy && (copy.direction == Direction::ToHost ||
                                     (copy.direction == Direction::ToDevice && copy.size > kMostInlineUpload));
}

Awaited awaitedBy(TapCall call) {
    switch (call) {
    case TapCall::DeviceWait: return Awaited::Device;
    case TapCall::StreamWait:
    case TapCall::StreamPoll: return Awaited::Stream;
    case TapCall::Hold:
    case TapCall::EventWait:
    case TapCall::EventPoll: return Awaited::Event;
    default: return Awaited::Unknown;
    }
}

CallKind kindOf(TapCall call) {
    if (call == TapCall::Hold)
        return CallKind::GuardWait;
    if (isQuery(call))
        return CallKind::Poll;
    if (awaitedBy(call) != Awaited::Unknown)
        return CallKind::Wait;
    return queuesWork(call) ? CallKind::Submit : CallKind::Other;
}

} // namespace

HostCall CallWriter::describe(const TappedCall& call, EventSink& sink) {
    const TapEnter& enter = call.enter;
    const TapReturn& returned = *call.returned;
    const std::uint32_t process = processOf(enter.key);
    HostCall described{.span = {tables_.sinceOrigin(enter.time), tables_.sinceOrigin(returned.time)},
                       .thread = tables_.thread(process, enter.thread, sink),
                       .name = tables_.name(enter.name, sink),
                       .range = tables_.rangeName(call.range, sink),
                       .error =
                           returned.result == TapReturn::kNotReady ? 0 : static_cast<std::uint32_t>(returned.result),
                       .kind = kindOf(enter.call)};
    if (returned.cpu >= 0ns)
        described.cpu = returned.cpu;
    if (const std::uint64_t stack = returned.stack != 0 ? returned.stack : enter.stack; stack != 0)
        described.stack = sites_.indexOf(stack, enter.call == TapCall::Launch ? tables_.text(enter.work) : "", sink);
    if (!queuesWork(enter.call))
        return described;
    if (described.stack != kNone) {
        stacksOfWork_[{process, enter.work}] = described.stack;
    } else if (const auto earlier = stacksOfWork_.find({process, enter.work}); earlier != stacksOfWork_.end()) {
        described.stack = earlier->second;
        described.borrowedStack = true;
    }
    return described;
}

GpuOperation CallWriter::operationFor(const TapWork& work, Stream& stream, Nanos queued, EventSink& sink) {
    const std::uint32_t process = processOf(work.key);
    const bool isKernel = work.kind == OperationKind::Kernel;
    const auto device = work.serial != kNoSerial ? std::optional(tables_.device(work.device)) : std::nullopt;
    if (stream.track == kNone)
        stream.track = sink.addStream({tables_.process(process), device});
    GpuOperation operation{.id = nextId_++,
                           .size = work.size,
                           .stream = stream.track,
                           .name = isKernel ? tables_.name(work.name, sink) : kNone,
                           .graph = work.graph != 0 ? work.graph : kNone,
                           .shape = work.shape,
                           .kind = work.kind,
                           .direction = work.direction,
                           .pageable = work.pageable != 0};
    if (work.start != 0ns)
        operation.start = work.start;
    if (work.end != 0ns) {
        operation.end = work.end;
        operation.status = LaunchStatus::Done;
        stream.lastEnd = std::max(stream.lastEnd, work.end);
    } else if (operation.isTimed()) {
        unfinished_[{work.key, work.serial}] = {operation.id, &stream, queued,
                                                isKernel ? std::optional(work.name) : std::nullopt};
        sighted_.unfinishedKernels += isKernel ? 1 : 0;
    }
    if (isKernel) {
        ++sighted_.kernels;
        sighted_.launchers.insert(process);
    }
    return operation;
}

std::vector<TapWork> CallWriter::workOf(const TappedCall& call, bool ranDespiteError) {
    const TapEnter& enter = call.enter;
    std::vector<TapWork> work = call.work;
    if (!work.empty() || (call.returned->result != 0 && !ranDespiteError)) {
        std::ranges::stable_sort(work, {},
                                 [](const TapWork& each) { return each.start != 0ns ? each.start : Nanos::max(); });
        return work;
    }
    if (enter.call == TapCall::Launch)
        return {
            {.key = enter.key, .serial = kNoSerial, .name = enter.work, .size = enter.blocks, .shape = enter.shape}};
    if (enter.call == TapCall::HostFunction)
        return {{.key = enter.key, .serial = kNoSerial, .kind = OperationKind::HostFunction}};
    if (enter.call == TapCall::Barrier || enter.call == TapCall::AwaitEvent)
        return {{.key = enter.key, .serial = kNoSerial, .kind = OperationKind::Barrier}};
    return {};
}

void CallWriter::writeWork(const TappedCall& call, const std::vector<TapWork>& work, EventSink& sink) {
    HostCall described = describe(call, sink);
    if (work.empty()) {
        add(described, {}, sink);
        return;
    }
    Stream& stream = order_.streamOf(call.enter);
    for (const TapWork& each : work)
        operations_.push_back(operationFor(each, stream, call.returned->time, sink));
    operations_.back().part = call.enter.part;
    if (work.front().serial != kNoSerial && call.enter.call != TapCall::Graph)
        order_.learnNumber(work.front(), stream);
    if (holdsThread(call.enter.call, work.front())) {
        described.awaited = Awaited::Stream;
        described.awaitedStream = stream.track;
    }
    add(described, order_.queue(stream, nextId_ - 1), sink);
}

void CallWriter::writeWait(const TappedCall& call, EventSink& sink) {
    const TapEnter& enter = call.enter;
    HostCall described = describe(call, sink);
    StreamOrder::Frontier awaited = call.awaited ? *call.awaited : order_.awaitedBy(enter);
    if (described.kind == CallKind::GuardWait && call.returned->result != 0 && sink.state().steering)
        ++sink.state().steering->waitsGivenUp;
    if (described.kind == CallKind::Wait || described.kind == CallKind::Poll)
        order_.addUnannounced(processOf(enter.key), {enter.time, call.returned->time}, awaited);
    if (described.kind == CallKind::Poll)
        described.queries = enter.queries;
    if (call.returned->result == 0)
        described.awaited = awaitedBy(enter.call);
    if (described.awaited == Awaited::Stream)
        described.awaitedStream = order_.streamOf(enter).track;
    sighted_.waited |= described.kind == CallKind::Wait && call.returned->result == 0;

    // A launch's wait is the first that was for it.
    const auto newest = std::ranges::max_element(awaited, {}, &StreamOrder::Mark::operation);
    if (described.kind == CallKind::Wait && newest != awaited.end() && newest->stream->lastCovered < newest->operation)
        described.lastCovered = newest->stream->lastCovered = newest->operation;
    add(described, awaited, sink);
}

void CallWriter::add(const HostCall& call, const StreamOrder::Frontier& after, EventSink& sink) {
    links_.clear();
    for (const StreamOrder::Mark& mark : after)
        links_.push_back(mark.operation);
    sink.add(call, operations_, links_);
    operations_.clear();
}

void CallWriter::write(const TappedCall& call, bool ranDespiteError, EventSink& sink) {
    const TapEnter& enter = call.enter;
    const bool succeeded = call.returned->result == 0;
    lastReturn_ = call.setAside ? std::max(lastReturn_, call.returned->time) : call.returned->time;
    sighted_.hiddenGraphs |= enter.call == TapCall::HiddenGraph;
    if (enter.call == TapCall::RecordEvent && succeeded) {
        order_.recordEvent(enter);
    } else if (enter.call == TapCall::NewStream && succeeded) {
        order_.create(enter, call.returned->created);
    } else if (enter.call == TapCall::AwaitEvent && succeeded) {
        // An event of another process, or one that a graph records, holds the stream for a reason that is not seen.
        if (!order_.awaitEvent(enter))
            writeWork(call, workOf(call, false), sink);
    } else if (queuesWork(enter.call)) {
        writeWork(call, workOf(call, ranDespiteError), sink);
    } else {
        writeWait(call, sink);
    }
}

void CallWriter::writeUnannounced(const TapWork& work, Stream& stream, EventSink& sink) {
    const Nanos queued =
        std::min(std::max(work.queuedAfter, lastReturn_), work.start != 0ns ? work.start : Nanos::max());
    GpuOperation operation = operationFor(work, stream, queued, sink);
    operation.noticed = tables_.sinceOrigin(queued);
    order_.queue(stream, operation.id);
    if (work.kind == OperationKind::Kernel)
        ++(work.graph != 0 ? sighted_.strayGraphKernels : sighted_.unannouncedKernels);
    sink.add(operation);
}

bool CallWriter::addProgress(const TapWork& work, EventSink& sink) {
    const auto entry = unfinished_.find({work.key, kNoSerial});
    if (entry == unfinished_.end() || work.kind != OperationKind::Kernel)
        return false;
    const Unfinished& operation = entry->second;
    const bool ended = work.end != 0ns;
    sink.refine(operation.id, work.shape);
    if (work.start != 0ns)
        sink.add(Progress{operation.id, work.start, work.end, ended ? LaunchStatus::Done : LaunchStatus::Unfinished});
    if (ended) {
        tables_.device(work.device);
        operation.stream->lastEnd = std::max(operation.stream->lastEnd, work.end);
        sighted_.unfinishedKernels -= operation.kernel ? 1 : 0;
        unfinished_.erase(entry);
    }
    return true;
}

std::optional<CallWriter::Overdue> CallWriter::mostOverdue() const {
    std::optional<Overdue> most;
    for (const auto& [key, operation] : unfinished_)
        if (const Nanos since = std::max(operation.queued, operation.stream->lastEnd);
            operation.kernel && (!most || since < most->since))
            most = {*operation.kernel, since};
    return most;
}

} // namespace qs
