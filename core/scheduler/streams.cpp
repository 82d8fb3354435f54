#include "core/scheduler/streams.hpp"

#include <algorithm>

namespace qs::scheduler {
namespace {

/// Work is in doubt once it takes this much more than twice its forecast. Less is usual on a busy desktop.
constexpr Nanos kHarmlessDelay = 10ms;

bool shouldHaveEnded(const Stream& stream, Nanos now) {
    const auto isForeseeable = [](const Queued& work) { return !work.forecast.mayWait && work.launch == 0; };
    return now >= Streams::nextEndOf(stream) + kHarmlessDelay && std::ranges::all_of(stream.queued, isForeseeable);
}

} // namespace

Stream& Streams::of(const Call& call) {
    Stream*& stream = byId_[call.stream];
    if (stream == nullptr)
        stream = &all_.emplace_back(Stream{call.stream, gpu_.factsOfStream(call)});
    return *stream;
}

void Streams::noteDestroyed(Stream& stream) {
    if (!std::exchange(stream.isDestroyed, true))
        byId_.erase(stream.id);
}

void Streams::dropUnused() {
    std::erase_if(all_, [&](Stream& stream) {
        const bool isUnused = stream.references == 0 && stream.queued.empty() && stream.ownEvents.empty();
        if (isUnused && stream.id.thread != 0)
            noteDestroyed(stream);
        return isUnused && stream.isDestroyed;
    });
}

void Streams::add(Stream& stream, Queued work, Nanos partsTime) {
    work.othersTime = total_.time - stream.backlog.time + partsTime;
    stream.queued.push_back(work);
    count(stream, work, 1);
}

void Streams::addOwnEvent(Stream& stream, EventPosition position) {
    stream.ownEvents.push_back(position);
    stream.lastOwnEvent = std::max(stream.lastOwnEvent, position.after);
    stream.behindOwnEvents = {};
    for (auto work = stream.queued.rbegin(); work != stream.queued.rend() && work->serial > stream.lastOwnEvent; ++work)
        stream.behindOwnEvents.add(*work, 1);
}

StreamState Streams::query(const Stream& stream, ThreadId thread) {
    const auto hasOpenCall = [&](const Stream& other) { return other.openCalls > 0 && areOrdered(stream, other); };
    const bool isInUse = stream.facts.isLegacy ? std::ranges::any_of(all_, hasOpenCall) : hasOpenCall(stream);
    const bool isReachable = !stream.isDestroyed && !mayBeEnding(stream) && stream.id.isReachableFrom(thread);
    return isReachable && !isInUse ? gpu_.stateOf(stream.id, stream.facts.context) : StreamState::Unknown;
}

bool Streams::followOwnEvents(Stream& stream, Nanos now) {
    Serial reached = 0;
    const auto oldestIsReached = [&] { return gpu_.isReached(stream.ownEvents.front().event, stream.facts.context); };
    for (; !stream.ownEvents.empty() && !mayBeEnding(stream) && oldestIsReached(); stream.ownEvents.pop_front()) {
        reached = std::max(reached, stream.ownEvents.front().after);
        gpu_.releaseEvent(stream.ownEvents.front().event, stream.facts.context);
    }
    noteEnded(stream, reached, now);
    if (!stream.ownEvents.empty())
        noteBusy(stream, stream.ownEvents.front().after, now);
    return stream.ownEvents.empty();
}

bool Streams::refresh(Stream& stream, ThreadId thread, Nanos now) {
    if (!followOwnEvents(stream, now))
        return true;
    const StreamState state = query(stream, thread);
    if (stream.queued.empty())
        return state == StreamState::Busy;
    const Serial newest = stream.queued.back().serial;
    if (state == StreamState::Busy)
        noteBusy(stream, newest, now);
    else if (state != StreamState::Unknown)
        noteEnded(stream, newest, now);
    else if (stream.openCalls == 0 && shouldHaveEnded(stream, now))
        remove(stream, newest, now); // Nothing else will tell when the work of a thread that has ended is over.
    return state == StreamState::Busy;
}

void Streams::noteBusy(Stream& stream, Serial upTo, Nanos now) {
    stream.busySeenAt = now;
    stream.busySeenUpTo = upTo;
}

void Streams::noteEnded(Stream& stream, Serial upTo, Nanos now) {
    const auto end = std::ranges::upper_bound(stream.queued, upTo, {}, &Queued::serial);
    if (end != stream.queued.begin())
        learn(stream, static_cast<std::size_t>(end - stream.queued.begin()), now);
    remove(stream, upTo, now);
}

void Streams::noteMayBeWaiting(Stream& stream) {
    for (Queued& work : stream.queued) {
        count(stream, work, -1);
        work.forecast.mayWait = true;
        count(stream, work, 1);
    }
}

void Streams::count(Stream& stream, const Queued& work, int sign) {
    stream.backlog.add(work, sign);
    total_.add(work, sign);
    if (work.serial > stream.lastOwnEvent)
        stream.behindOwnEvents.add(work, sign);
}

/// The first `ended` of the queue have ended. Their forecasts are scaled together, so that the sum fits what was seen.
void Streams::learn(const Stream& stream, std::size_t ended, Nanos now) {
    const auto first = stream.queued.begin();
    const auto end = first + static_cast<std::ptrdiff_t>(ended);
    const Queued& last = *std::prev(end);
    Backlog forecast;
    std::for_each(first, end, [&](const Queued& work) { forecast.add(work, 1); });
    const bool isAllKnown = std::all_of(first, end, [](const Queued& work) { return work.forecast.time.has_value(); });
    waitingWorkSeenAt_ = total_.mayWait > 0 ? now : waitingWorkSeenAt_;

    const bool earlierWasBusy = stream.busySeenUpTo < first->serial;
    const Nanos most = now - std::max(first->since, earlierWasBusy ? stream.busySeenAt : 0ns);
    const bool wasSeenBusy = !earlierWasBusy && (end == stream.queued.end() || stream.busySeenUpTo < end->serial);
    const bool mayHaveWaited = forecast.mayWait + forecast.awaitedEvents > 0 && waitingWorkSeenAt_ >= first->since;
    const Nanos others = std::max(last.othersTime, total_.time - stream.backlog.time);
    const Nanos least =
        wasSeenBusy && !mayHaveWaited ? stream.busySeenAt - std::max(last.since, stream.endSeenAt) - 2 * others : 0ns;

    const bool isOff = isAllKnown && (forecast.time > most || forecast.time + kJitter < least);
    const double scale = ratio(most, std::max<Nanos>(forecast.time, 1ns));
    std::for_each(first, end, [&](const Queued& work) {
        const std::optional<Nanos> before = work.forecast.time;
        if (!before)
            costs_.confirm(work.forecast, most);
        else
            costs_.confirm(work.forecast, isOff ? std::optional(std::min(scaled(*before, scale), most)) : std::nullopt);
    });
    if (isAllKnown && least > 2 * forecast.time + kHarmlessDelay)
        std::for_each(first, end, [&](const Queued& work) { costs_.doubt(work.forecast); });
}

void Streams::remove(Stream& stream, Serial upTo, Nanos now) {
    const bool anyMayHaveWaited = total_.mayWait > 0;
    for (; !stream.queued.empty() && stream.queued.front().serial <= upTo; stream.queued.pop_front()) {
        const Queued& work = stream.queued.front();
        count(stream, work, -1);
        if (work.launch != 0)
            endedLaunches_.push_back({work.launch, now - work.since});
        stream.endSeenAt = now;
        stream.isStalled = false;
    }
    // Whatever other streams were stuck behind is gone.
    if (anyMayHaveWaited && total_.mayWait == 0)
        for (Stream& other : all_)
            other.isStalled = false;
    for (; !stream.ownEvents.empty() && stream.ownEvents.front().after <= upTo; stream.ownEvents.pop_front())
        gpu_.releaseEvent(stream.ownEvents.front().event, stream.facts.context);
}

bool Streams::anyMayWait(int device) const {
    return total_.mayWait > 0 && std::ranges::any_of(all_, [&](const Stream& stream) {
               return stream.facts.device == device && stream.backlog.mayWait > 0;
           });
}

bool Streams::isBehindWaitingWork(const Stream& stream) const {
    return total_.mayWait > 0 && std::ranges::any_of(all_, [&](const Stream& other) {
               return areOrdered(stream, other) && other.backlog.mayWait + other.backlog.awaitedEvents > 0;
           });
}

bool Streams::isBehindOpaqueWork(const Stream* stream) const {
    return total_.opaque > 0 && std::ranges::any_of(all_, [&](const Stream& other) {
               return stream == nullptr ||
                      (areOrdered(*stream, other) && other.backlog.opaque + other.backlog.awaitedEvents > 0);
           });
}

int Streams::priorityOfNewWork(const Stream& stream) const {
    int priority = stream.facts.priority;
    for (const Stream& other : all_)
        if (other.backlog.opaque > 0 && areOrdered(stream, other))
            priority = std::max(priority, other.facts.priority);
    return priority;
}

Nanos Streams::nextEndOf(const Stream& stream) {
    if (stream.queued.empty())
        return stream.endSeenAt;
    Nanos end = std::max(stream.endSeenAt, stream.queued.front().since);
    for (const Queued& work : stream.queued) {
        const bool isPastEvent = !stream.ownEvents.empty() && work.serial > stream.ownEvents.front().after;
        if (isPastEvent || work.forecast.mayWait || work.kind == CallKind::AwaitEvent)
            break;
        end += work.forecast.time.value_or(0ns);
    }
    return end;
}

} // namespace qs::scheduler
