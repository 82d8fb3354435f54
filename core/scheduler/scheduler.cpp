#include "core/scheduler/scheduler.hpp"

#include "core/model/settings/steering.hpp"

#include <algorithm>

namespace qs::scheduler {
namespace {

using Step = Decision::Step;

/// A stream gets an event of ours after each such share of the bound on queued work, and is not held for other streams
/// while it has no more than one share.
constexpr int kShares = 8;
/// After a sleep has held up another thread, the driver does the sleeping for this long. That keeps such delays to a
/// hundredth of the time.
constexpr Nanos kTimeWithoutSleeps = 1s;

bool hasCost(CallKind kind) {
    return kind == CallKind::Work || kind == CallKind::BlockingCopy;
}

bool hasWorkFromBefore(const Stream& stream, const OpenCall& call) {
    return stream.facts.device == call.device && !stream.queued.empty() && stream.queued.front().serial < call.serial;
}

Decision heldFor(Nanos elapsed) {
    return {.step = Step::Hold, .time = timeBetweenLooks(elapsed)};
}

} // namespace

void Scheduler::setLimits(const Limits& limits) {
    limits_ = limits;
    askedChunk_ = limits.chunk;
    if (limits.share >= 1) {
        duty_ = {};
        return;
    }
    limits_.chunk = std::min(limits.chunk, DutyCycle::kHalfTurn);
    limits_.queued = limits.queued > 0ns ? std::min(limits.queued, DutyCycle::kHalfTurn) : DutyCycle::kHalfTurn;
}

void Scheduler::arrive(OpenCall& call, Nanos now) {
    call.serial = ++serial_;
    call.arrivedAt = now;
    if (goesIntoStream(call.kind) || call.kind == CallKind::StreamWait) {
        call.itsStream = &streams_.of(call);
        ++call.itsStream->references;
    }
    calls_.push_back(&call);
}

Decision Scheduler::decide(OpenCall& call, Nanos now) {
    launches_.observe(call.thread, now);
    if (duty_.isResting())
        lookForShare(call.thread, now);
    plan(call, now);
    const std::uint64_t givenUpBefore = waitsGivenUp_;
    std::optional<Decision> delay;
    const bool isBehind = isBehindOthers(call, now);
    if (isBehind && call.asParts && canPrepareEarly(call)) {
        delay = {.step = Step::Prepare};
    } else if (isBehind) {
        stepAsideIfStalled(call, now);
        delay = heldFor(now - call.arrivedAt);
    } else if (call.asParts) {
        delay = prepare(call, now);
    } else if (call.kind == CallKind::Work) {
        delay = findRoom(call, now);
    } else if (call.kind == CallKind::DestroyStream) {
        delay = awaitOpaqueWork(call, now);
    } else if (const std::optional<Nanos> time = maySleep(call, now) ? awaitedTime(call, true, now) : std::nullopt) {
        delay = {.step = Step::Sleep, .time = *time};
    }
    if (!delay && call.kind == CallKind::Work && duty_.isResting())
        delay = {.step = Step::Hold, .time = std::min(duty_.restLeft(limits_.share), DutyCycle::kHalfTurn)};
    call.hasGivenUp |= waitsGivenUp_ > givenUpBefore;
    if (!delay)
        return proceed(call, now);
    call.step = delay->step;
    call.wasDelayed = true;
    return *delay;
}

/// Works out afresh how the call would be made, since the chunk and what is known of a kernel change while it is held.
void Scheduler::plan(OpenCall& call, Nanos now) {
    if (!goesIntoStream(call.kind))
        return;
    call.forecast = hasCost(call.kind) ? costs_.forecastFor(call.work, limits_)
                                       : Forecast{.time = 0ns, .mayWait = call.kind == CallKind::Gate};
    // A whole kernel that polls could fill the GPU while it waits for the rest of another launch.
    const bool shouldYield = call.work.polls && !launches_.empty();
    call.asParts = call.forecast.canBeParts && (!call.forecast.hasProvedShort || shouldYield) && !call.isHeldUp;

    // That takes queries, so it is found out only where some other call or launch could care.
    if (!launches_.empty() || calls_.size() > 1)
        for (Stream& stream : streams_)
            if (stream.backlog.mayWait + stream.backlog.opaque > 0)
                streams_.refresh(stream, call.thread, now);
    call.meetsOpaqueWork =
        call.work.isOpaque || streams_.isBehindOpaqueWork(call.kind == CallKind::AwaitEvent ? nullptr : call.itsStream);
    call.priority = streams_.priorityOfNewWork(*call.itsStream);
    const bool awaitsWaitingWork = call.kind == CallKind::AwaitEvent && streams_.anyMayWait(call.device);
    call.mayStallQueue =
        (call.forecast.mayWait && !call.asParts) || awaitsWaitingWork || streams_.isBehindWaitingWork(*call.itsStream);
}

bool Scheduler::isBehindOthers(OpenCall& call, Nanos now) {
    bool isBehind = std::any_of(launches_.begin(), launches_.end(), [&](const PausableLaunch& launch) {
        return mustFollowLaunch(call, *launch.stream, launch.id);
    });
    for (OpenCall* other : calls_) {
        if (other == &call)
            continue;
        const bool waits = waitsItsTurn(call, *other, now, limits_.watchdog);
        isBehind |= waits;
        if (other->step != Step::Sleep || !mustFollow(call, *other))
            continue;
        other->isOvertaken = true;
        if (waits)
            sleepHeldOthersAt_[other->kind] = now;
    }
    return isBehind;
}

void Scheduler::stepAsideIfStalled(const OpenCall& call, Nanos now) {
    // A kernel that polls on without a deadline would keep that load from ever ending.
    if (std::ranges::count(calls_, Step::Prepare, &OpenCall::step) > (call.step == Step::Prepare ? 1 : 0))
        return;
    // The call, and the held ones that it is behind.
    std::vector<const OpenCall*> line{&call};
    for (auto other = std::next(std::find(calls_.rbegin(), calls_.rend(), &call)); other != calls_.rend(); ++other) {
        const auto isBehindIt = [&](const OpenCall* each) { return waitsItsTurn(*each, **other, now, 0ns); };
        if (!(*other)->hasProceeded() && std::ranges::any_of(line, isBehindIt))
            line.push_back(*other);
    }
    for (auto next = launches_.begin(); next != launches_.end();) {
        PausableLaunch& launch = *next++;
        const auto follows = [&](const OpenCall* each) { return mustFollowLaunch(*each, *launch.stream, launch.id); };
        if (!waitsFor(call, *launch.stream) && std::ranges::any_of(line, follows) && hasStalled(launch, call, now))
            launches_.stepAside(launch, now);
    }
}

/// Whether the launch may be waiting for the held call, and has been waited for long enough.
bool Scheduler::hasStalled(const PausableLaunch& launch, const OpenCall& call, Nanos now) {
    if (launch.isToRunToEnd)
        return launch.phase == PausableLaunch::Phase::Queued;
    if (launch.work.polls && launch.hasEverStarted) {
        // It may just as well be waiting for one of these, which are sure to end.
        const bool othersGoOn = std::any_of(launches_.begin(), launches_.end(), [&](const PausableLaunch& other) {
            return other.id < call.serial && other.hasEverStarted && !other.work.polls;
        });
        return !othersGoOn && givesUp(true, now - std::max(call.arrivedAt, launch.blockFinishedAt), now);
    }
    if (launch.phase != PausableLaunch::Phase::Queued || now < launch.partQueuedAt + kJitter)
        return false;
    return givesUpOn(*launch.stream, std::max(call.arrivedAt, launch.partQueuedAt), call.thread, now);
}

/// Work that is not known to wait for the program ends within the watchdog's limit, or the program would not run at
/// all.
bool Scheduler::givesUp(bool mayBeWaiting, Nanos overdue, Nanos now) {
    if (overdue < (mayBeWaiting ? allowance_.left(now) + kJitter : limits_.watchdog))
        return false;
    allowance_.spend(overdue, now);
    ++waitsGivenUp_;
    return true;
}

bool Scheduler::givesUpOn(Stream& stream, Nanos since, ThreadId thread, Nanos now) {
    if (stream.isStalled)
        return true;
    for (Stream& other : streams_)
        if (other.backlog.mayWait > 0)
            streams_.refresh(other, thread, now);
    // Streams can share a hardware queue, so work in any of them may be what this one is stuck behind.
    const bool mayBeWaiting = streams_.anyMayWait(stream.facts.device);
    if (!givesUp(mayBeWaiting, now - std::max(since, Streams::nextEndOf(stream)), now))
        return false;
    stream.isStalled = !stream.queued.empty();
    if (!mayBeWaiting && stream.isStalled && stream.queued.front().forecast.isOpaque &&
        !stream.queued.front().forecast.time)
        costs_.noteWaitedInVain(stream.queued.front().forecast);
    return true;
}

/// The launch in front may have to step aside, and nothing could be loaded behind it then.
bool Scheduler::canPrepareEarly(const OpenCall& call) {
    const auto hasWork = [&](const Stream& stream) {
        return stream.facts.device == call.device && !stream.queued.empty();
    };
    const auto isBringingWork = [](const OpenCall* other) { return other->hasProceeded() && !other->mayBlock(); };
    return std::none_of(streams_.begin(), streams_.end(), hasWork) && std::ranges::none_of(calls_, isBringingWork) &&
           !launches_.anyIsToRunToEnd() && gpu_.readinessFor(call) != Readiness::Ready;
}

/// Loading code or allocating memory can wait for all work on the GPU, and that wait never gives up.
std::optional<Decision> Scheduler::prepare(OpenCall& call, Nanos now) {
    const auto isOnItsWay = [&](const OpenCall* other) { return other->hasProceeded() && !other->mayBlock(); };
    const auto isStuckInFront = [&](const OpenCall* other) { return isOnItsWay(other) && mustFollow(call, *other); };
    const Readiness readiness = gpu_.readinessFor(call);
    call.isHeldUp = std::ranges::any_of(calls_, isStuckInFront);
    if (readiness == Readiness::Ready && !call.isHeldUp)
        return std::nullopt;

    for (Stream& stream : streams_)
        if (!stream.queued.empty())
            streams_.refresh(stream, call.thread, now);
    bool isBusy = launches_.anyIsToRunToEnd();
    bool hasGivenUp = readiness == Readiness::WantsMemory && streams_.anyMayWait(call.device);
    for (Stream& stream : streams_) {
        if (!hasWorkFromBefore(stream, call) && (stream.facts.device != call.device || stream.backlog.mayWait == 0))
            continue;
        isBusy = true;
        hasGivenUp = hasGivenUp || givesUpOn(stream, call.arrivedAt, call.thread, now);
    }
    if (hasGivenUp && readiness == Readiness::WantsMemory && !call.isHeldUp)
        return std::nullopt;
    call.isHeldUp |= hasGivenUp;
    return isBusy || call.isHeldUp ? heldFor(call.isHeldUp ? 0ns : now - call.arrivedAt) : Decision{Step::Prepare};
}

bool Scheduler::hasRoom(const OpenCall& call) {
    const Stream& own = *call.itsStream;
    const Nanos time = call.forecast.mayWait ? 0ns : call.forecast.time.value_or(0ns);
    if (limits_.queued == 0ns || own.isStalled)
        return true;
    // The other half is for launches with long arguments, and for the program's timed events.
    if (!own.queued.empty() && own.backlog.slots + call.forecast.slots > Steering::slotsOf(limits_.queueSlots))
        return false;
    if (own.backlog.time + time <= limits_.queued / kShares ||
        streams_.totalTime() + launches_.time() + time <= limits_.queued)
        return true;
    Nanos ahead = launches_.time();
    bool anyIsEarlier = false;
    for (const Stream& stream : streams_) {
        if (stream.facts.device != call.device || stream.isStalled || stream.facts.priority > own.facts.priority)
            continue;
        ahead += stream.backlog.time;
        // Other threads may take the room again and again, so only earlier work is waited for.
        anyIsEarlier |= hasWorkFromBefore(stream, call) && stream.backlog.time > 0ns;
    }
    return !anyIsEarlier || ahead + time <= limits_.queued;
}

std::optional<Decision> Scheduler::findRoom(const OpenCall& call, Nanos now) {
    if (hasRoom(call))
        return std::nullopt;
    for (Stream& stream : streams_)
        if (!stream.queued.empty())
            streams_.refresh(stream, call.thread, now);
    Nanos oldest = now;
    for (Stream& stream : streams_) {
        const bool isInTheWay = &stream == call.itsStream ? !stream.queued.empty() : stream.backlog.time > 0ns;
        if (isInTheWay && !hasRoom(call) && !givesUpOn(stream, call.arrivedAt, call.thread, now))
            oldest = std::min(oldest, stream.queued.empty() ? now : stream.queued.front().since);
    }
    // The older the queued work, the more there is behind it to keep the GPU busy.
    return hasRoom(call) ? std::nullopt : std::optional(heldFor(2 * (now - oldest)));
}

/// A destroyed stream is followed by an event of ours. Behind a kernel that polls, that event could block other
/// streams. So work whose code was not read must end first, or else counts as polling.
std::optional<Decision> Scheduler::awaitOpaqueWork(const OpenCall& call, Nanos now) {
    Stream& stream = *call.itsStream;
    if (stream.backlog.opaque == 0 || stream.backlog.mayWait > 0 || !streams_.refresh(stream, call.thread, now) ||
        stream.queued.empty())
        return std::nullopt;
    if (!givesUpOn(stream, call.arrivedAt, call.thread, now))
        return heldFor(now - call.arrivedAt);
    streams_.noteMayBeWaiting(stream);
    return std::nullopt;
}

bool Scheduler::maySleep(const OpenCall& call, Nanos now) {
    // Should a copy not wait after all, sleeping for it behind a gate would never end.
    if (!call.maySleep || call.isOvertaken || call.mayStallQueue)
        return false;
    const auto heldOthers = sleepHeldOthersAt_.find(call.kind);
    return heldOthers == sleepHeldOthersAt_.end() || now >= heldOthers->second + kTimeWithoutSleeps;
}

std::optional<Nanos> Scheduler::awaitedTime(const OpenCall& call, bool asks, Nanos now) {
    bool isBusy = call.kind == CallKind::EventWait && (!asks || !gpu_.isReached(call.event, call.context));
    Nanos time{};
    for (Stream& stream : streams_) {
        const bool isAwaited = waitsFor(call, stream) || call.kind == CallKind::ProcessWide;
        if (call.kind == CallKind::EventWait && stream.programsEvent.event == call.event)
            time += stream.backlog.time;
        if (!isAwaited || (stream.queued.empty() && &stream != call.itsStream))
            continue;
        // A query of the legacy stream covers all blocking streams, which a copy in one of them does not.
        const bool isCovered =
            !stream.facts.isLegacy || call.kind != CallKind::BlockingCopy || &stream == call.itsStream;
        isBusy |= asks ? isCovered && streams_.refresh(stream, call.thread, now) : !stream.queued.empty();
        time += stream.backlog.time;
    }
    return isBusy ? std::optional(time) : std::nullopt;
}

/// An event directly in front of the program's own work waits for nothing that the work would not.
bool Scheduler::wantsOwnEvent(const OpenCall& call) const {
    const Stream& stream = *call.itsStream;
    if (stream.queued.empty() || stream.queued.back().serial <= stream.lastOwnEvent)
        return false;
    const Queued& last = stream.queued.back();
    // It cannot be queried after this. But behind a kernel that polls, an event alone could block other streams.
    if (call.kind == CallKind::DestroyStream)
        return last.kind == CallKind::Gate || !last.forecast.mayWait;
    if (call.kind > CallKind::RecordEvent)
        return false;
    const Backlog& behind = stream.behindOwnEvents;
    return last.forecast.mayWait || call.asParts ||
           (behind.slots + call.forecast.slots) * kShares >= limits_.queueSlots ||
           (limits_.queued > 0ns && (behind.time + call.forecast.time.value_or(0ns)) * kShares >= limits_.queued);
}

Decision Scheduler::proceed(OpenCall& call, Nanos now) {
    Decision decision{.isHeldUp = call.isHeldUp, .hasGivenUp = call.hasGivenUp};
    if (const std::optional<Nanos> time = call.mayBlock() ? awaitedTime(call, false, now) : std::nullopt) {
        decision.mayStillBlock = true;
        decision.time = *time;
    }
    if (call.kind == CallKind::DestroyStream || call.kind == CallKind::BeginCapture)
        streams_.refresh(*call.itsStream, call.thread, now);
    if (goesIntoStream(call.kind)) {
        decision.recordsEvent = wantsOwnEvent(call);
        if (decision.recordsEvent)
            streams_.followOwnEvents(*call.itsStream, now);
    }
    // Another thread may be given the same handle before this call has returned. A default stream is never destroyed.
    if (call.kind == CallKind::DestroyStream && call.stream.context == 0)
        streams_.noteDestroyed(*call.itsStream);
    if (call.asParts) {
        const PausableLaunch& launch = launches_.add(call, now);
        decision.launch = call.launch = launch.id;
        decision.time = launch.budget;
    }
    if (goesIntoStream(call.kind))
        ++call.itsStream->openCalls;
    call.step = Step::Proceed;
    call.proceededAt = now;
    call.newestWork = serial_;
    return decision;
}

void Scheduler::finish(OpenCall& call, CallResult result, EventHandle ownEvent, Nanos now) {
    std::erase(calls_, &call);
    Stream* stream = call.itsStream;
    const bool isPart = call.launch != 0 && result == CallResult::Succeeded;
    if (isPart)
        notePartLaunched(call.launch, true, now);
    else if (call.launch != 0)
        launches_.cancel(call.launch);
    if (stream != nullptr) {
        --stream->references;
        stream->openCalls -= call.hasProceeded() && goesIntoStream(call.kind) ? 1 : 0;
    }
    if (ownEvent != 0)
        streams_.addOwnEvent(*stream, {ownEvent, call.newestWork});
    if (result == CallResult::Failed || !call.hasProceeded() || isPart)
        return;

    if (call.kind <= CallKind::Gate || call.kind == CallKind::AwaitEvent)
        streams_.add(*stream, {call.forecast, call.kind, ++serial_, call.proceededAt}, launches_.time());
    else if (call.kind == CallKind::RecordEvent)
        stream->programsEvent = {call.event, call.newestWork};
    if (call.mayBlock())
        noteWaitEnded(call, now);
    noteChangeForShare(call.thread, now);
    if (call.mayBlock() || call.kind == CallKind::DestroyStream) {
        streams_.dropUnused();
        launches_.releaseEnded();
    }
}

void Scheduler::noteWaitEnded(const OpenCall& call, Nanos now) {
    const bool hasBlocked = now - call.proceededAt > kJitter;
    for (Stream& stream : streams_) {
        const bool hasEvent = call.kind == CallKind::EventWait && stream.programsEvent.event == call.event;
        if (stream.queued.empty() || !(hasEvent || waitsFor(call, stream)))
            continue;
        Serial upTo = hasEvent ? stream.programsEvent.after : call.newestWork;
        // The copy itself is the newest, unless another thread has queued work meanwhile.
        if (call.kind == CallKind::BlockingCopy && &stream == call.itsStream && serial_ == call.newestWork + 1)
            upTo = serial_;
        if (hasBlocked)
            Streams::noteBusy(stream, upTo, now);
        // The event may have been recorded elsewhere since, so it proves nothing about this stream.
        if (hasEvent)
            streams_.refresh(stream, call.thread, now);
        else
            streams_.noteEnded(stream, upTo, now);
    }
}

bool Scheduler::answerQuery(const Call& query, bool driverSaysDone, Nanos now) {
    OpenCall asked{query};
    asked.itsStream = query.kind == CallKind::StreamWait ? &streams_.of(query) : nullptr;
    const auto isHeldInFront = [&](const OpenCall* other) {
        return other->wasDelayed && goesIntoStream(other->kind) &&
               (waitsFor(asked, *other->itsStream) ||
                (other->kind == CallKind::RecordEvent && other->event == query.event));
    };
    const auto isInFront = [&](const PausableLaunch& launch) { return waitsFor(asked, *launch.stream); };
    if (std::ranges::any_of(calls_, isHeldInFront) || std::any_of(launches_.begin(), launches_.end(), isInFront))
        return false;
    for (Stream& stream : streams_) {
        const bool hasEvent = query.kind == CallKind::EventWait && stream.programsEvent.event == query.event;
        if (stream.queued.empty())
            continue;
        if (driverSaysDone && (hasEvent || waitsFor(asked, stream)))
            streams_.refresh(stream, query.thread, now);
        else if (hasEvent || &stream == asked.itsStream)
            Streams::noteBusy(stream, hasEvent ? stream.programsEvent.after : stream.queued.back().serial, now);
    }
    // The driver may have answered just before a last part was launched.
    const auto hasLastPart = [&](const Stream& stream) {
        const auto isPart = [](const Queued& work) { return work.launch != 0; };
        return waitsFor(asked, stream) && std::ranges::any_of(stream.queued, isPart) &&
               streams_.query(stream, query.thread) == StreamState::Busy;
    };
    return driverSaysDone && std::none_of(streams_.begin(), streams_.end(), hasLastPart);
}

/// Work that may be waiting for the program does not count, or a rest could hold back what it waits for.
bool Scheduler::isGpuBusy(ThreadId thread, Nanos now) {
    const auto isRunning = [&](const PausableLaunch& launch) {
        return !launch.work.polls &&
               (launch.phase == PausableLaunch::Phase::Running ||
                (launch.phase != PausableLaunch::Phase::Queued && launch.isWindingDown) ||
                (launch.phase == PausableLaunch::Phase::Queued && now < launch.partQueuedAt + kJitter));
    };
    const auto hasWork = [&](const Stream& stream) {
        // Only the forecast tells of another thread's default stream.
        const bool isSureToEnd = stream.id.isReachableFrom(thread) && !streams_.anyMayWait(stream.facts.device);
        return !stream.queued.empty() && now < Streams::nextEndOf(stream) + (isSureToEnd ? limits_.watchdog : kJitter);
    };
    return std::any_of(launches_.begin(), launches_.end(), isRunning) ||
           std::any_of(streams_.begin(), streams_.end(), hasWork);
}

void Scheduler::lookForShare(ThreadId thread, Nanos now) {
    for (Stream& stream : streams_)
        if (!stream.queued.empty() && stream.id.isReachableFrom(thread))
            streams_.refresh(stream, thread, now);
    // Work that has outlasted the limit was most likely waiting for the program, so that time earns no rest.
    const auto isOverdue = [&](const Stream& stream) {
        return stream.id.isReachableFrom(thread) && !stream.queued.empty() &&
               now >= Streams::nextEndOf(stream) + limits_.watchdog;
    };
    if (std::any_of(streams_.begin(), streams_.end(), isOverdue))
        duty_ = {};
    duty_.noteLook(isGpuBusy(thread, now), limits_.share, now);
}

void Scheduler::noteChangeForShare(ThreadId thread, Nanos now) {
    if (limits_.share < 1)
        duty_.noteChange(isGpuBusy(thread, now), limits_.share, now);
}

void Scheduler::notePartLaunched(LaunchId launch, bool succeeded, Nanos now) {
    launches_.notePartLaunched(launch, succeeded, now);
    noteChangeForShare(0, now);
}

std::optional<PartOrder> Scheduler::takeDuePart(ThreadId thread, Nanos now) {
    launches_.observe(thread, now);
    if (limits_.share < 1)
        lookForShare(thread, now);
    return launches_.takeDuePart(thread, duty_.isResting());
}

std::optional<Nanos> Scheduler::timeToNextLook(ThreadId thread, Nanos now) const {
    const std::optional<Nanos> forParts = launches_.timeToNextLook(thread, now);
    if (limits_.share >= 1 || (!forParts && (thread != 0 || duty_.isSettled())))
        return forParts;
    return std::min(forParts.value_or(Nanos::max()), duty_.timeToNextLook(limits_.share));
}

bool Scheduler::isKnownLong(const Work& work) {
    return askedChunk_ > 0ns && costs_.forecastFor(work, limits_).time > askedChunk_;
}

void Scheduler::forgetContext(ContextId context, Nanos now) {
    for (Stream& stream : streams_) {
        if (stream.facts.context != context)
            continue;
        streams_.noteEnded(stream, serial_, now);
        streams_.noteDestroyed(stream);
    }
    streams_.dropUnused();
    launches_.releaseEnded();
    costs_.clear();
}

} // namespace qs::scheduler
