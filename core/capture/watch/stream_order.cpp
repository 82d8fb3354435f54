#include "core/capture/watch/stream_order.hpp"

#include <algorithm>

namespace qs {
namespace {

using Frontier = StreamOrder::Frontier;

void include(Frontier& frontier, StreamOrder::Mark mark) {
    // Several times the queues that a GPU has. Forgetting a mark only makes a wait cover less.
    constexpr std::size_t kMostMarks = 64;
    const auto same = std::ranges::find(frontier, mark.stream, &StreamOrder::Mark::stream);
    if (same != frontier.end())
        same->operation = std::max(same->operation, mark.operation);
    else if (frontier.size() < kMostMarks)
        frontier.push_back(mark);
    else
        *std::ranges::min_element(frontier, {}, &StreamOrder::Mark::operation) = mark;
}

void include(Frontier& frontier, const Frontier& more) {
    for (const StreamOrder::Mark& mark : more)
        include(frontier, mark);
}

} // namespace

StreamOrder::Stream& StreamOrder::streamOf(const TapEnter& call) {
    // Each context has its own default streams, and each thread its own per-thread one.
    const bool isDefault = call.stream == kLegacyStream || call.stream == kPerThreadStream;
    const Handle handle{callKey(processOf(call.key), isDefault ? call.context : 0), call.stream};
    Stream& stream = streams_[{handle, call.stream == kPerThreadStream ? call.thread : 0}];
    if (stream.context == nullptr) {
        stream.context = &contextOf(call);
        stream.blocking = call.stream == kPerThreadStream;
        if (call.stream == kLegacyStream)
            stream.context->legacy = &stream;
    }
    return stream;
}

StreamOrder::Stream& StreamOrder::streamOf(const TapWork& work) {
    const std::uint64_t key = callKey(processOf(work.key), work.stream);
    const auto known = numbered_.find(key);
    return known != numbered_.end() ? *known->second : unannounced_[key];
}

void StreamOrder::create(const TapEnter& call, std::uint64_t handle) {
    constexpr std::uint64_t kNonBlocking = 1;
    TapEnter named = call;
    named.stream = handle;
    Stream& stream = streamOf(named);
    // The handle may be that of a stream which was destroyed. It keeps its track, and nothing else.
    stream = {
        .context = &contextOf(call), .blocking = (call.newStreamFlags & kNonBlocking) == 0, .track = stream.track};
}

Frontier StreamOrder::dependenciesOf(const Stream& stream) {
    Frontier frontier = stream.awaited;
    Stream* legacy = stream.context != nullptr ? stream.context->legacy : nullptr;
    if (legacy == &stream)
        include(frontier, stream.context->sinceLegacy);
    else if (stream.blocking && legacy != nullptr && legacy->tail > stream.tail)
        include(frontier, {*legacy->tail, legacy});
    return frontier;
}

Frontier StreamOrder::frontierOf(Stream& stream) {
    Frontier frontier = dependenciesOf(stream);
    if (stream.tail)
        include(frontier, {*stream.tail, &stream});
    return frontier;
}

void StreamOrder::recordEvent(const TapEnter& call) {
    events_[{processOf(call.key), call.event}] = frontierOf(streamOf(call));
}

bool StreamOrder::awaitEvent(const TapEnter& call) {
    const auto event = events_.find({processOf(call.key), call.event});
    if (event != events_.end())
        include(streamOf(call).awaited, event->second);
    return event != events_.end();
}

Frontier StreamOrder::queue(Stream& stream, std::uint64_t lastOperation) {
    Frontier dependencies = dependenciesOf(stream);
    stream.awaited.clear();
    stream.tail = lastOperation;
    if (Context* context = stream.context) {
        include(context->tails, {lastOperation, &stream});
        if (context->legacy == &stream)
            context->sinceLegacy.clear();
        else if (stream.blocking)
            include(context->sinceLegacy, {lastOperation, &stream});
    }
    return dependencies;
}

Frontier StreamOrder::awaitedBy(const TapEnter& call) {
    switch (call.call) {
    case TapCall::DeviceWait: {
        Frontier frontier = contextOf(call).tails;
        addUnannounced(processOf(call.key), {Nanos::min(), Nanos::max()}, frontier);
        return frontier;
    }
    case TapCall::MayWait: return contextOf(call).tails;
    case TapCall::EventWait:
    case TapCall::EventPoll: {
        const auto event = events_.find({processOf(call.key), call.event});
        return event != events_.end() ? event->second : Frontier();
    }
    case TapCall::StreamWait:
    case TapCall::StreamPoll: {
        Stream& stream = streamOf(call);
        if (!stream.blocking)
            return frontierOf(stream);
        // Only new work of a blocking stream waits for the legacy one.
        Frontier frontier = stream.awaited;
        if (stream.tail)
            include(frontier, {*stream.tail, &stream});
        return frontier;
    }
    default: return {};
    }
}

void StreamOrder::addUnannounced(std::uint32_t process, Span during, Frontier& frontier) {
    const auto last = unannounced_.upper_bound(callKey(process, UINT32_MAX));
    for (auto entry = unannounced_.lower_bound(callKey(process, 0)); entry != last; ++entry)
        if (Stream& stream = entry->second; stream.tail && during.overlaps({stream.lastEnd, stream.lastEnd}))
            include(frontier, {*stream.tail, &stream});
}

} // namespace qs
