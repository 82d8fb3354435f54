#include "core/tap/steer/in_flight.hpp"

#include "core/tap/steer/own_records.hpp"

#include <algorithm>

namespace qs::tap {
namespace {

/// The reader remembers each number, so they go round. No event's handle is this small.
std::uint64_t nextMarkNumber() {
    constexpr std::uint64_t kNumbers = 4093;
    static std::atomic<std::uint64_t> marks = 0;
    return 1 + marks++ % kNumbers;
}

TapEnter onLane(TapEnter call, const Lane& lane) {
    call.stream = reinterpret_cast<std::uintptr_t>(lane.stream);
    return call;
}

} // namespace

bool InFlight::wantsMark(const Lane& lane) const {
    // Work with no mark behind it cannot be waited for, so all lanes together keep that to a small share.
    constexpr unsigned kShares = 8;
    const Nanos queued = controlsNow().queued;
    // Places get twice the share: they run out among the shortest launches, where an event costs the most.
    const auto isMuch = [&](Load load, unsigned shares) {
        return load.time * shares >= std::min(queued, theTap().orders->patience) ||
               load.places * shares >= 2 * mostPlaces_;
    };
    return queued != Steering::kOff && isMuch(unmarked_, kShares) && isMuch(lane.unmarked, kShares * lanes.size());
}

void InFlight::mark(Lock& lock, Lane& lane, const TapEnter& call, Mark mark) {
    mark.load = std::exchange(lane.unmarked, {});
    const Nanos began = monotonicNow();
    mark.end = poolOfEnd(mark).record(lock, lane.stream);
    unmarked_ = unmarked_ - mark.load;
    if (mark.end == nullptr) {
        cancelTiming(mark.start);
        if (mark.ended)
            mark.ended(std::nullopt);
        return;
    }
    mark.number = nextMarkNumber();
    tellOwnCall(onLane(call, lane), TapCall::RecordEvent, mark.number, began);
    lane.nextSince = lane.marks.empty() ? began : lane.nextSince;
    lane.ownPlaces += mark.ownPlaces;
    marked_ = marked_ + mark.load;
    ++marks_;
    lane.marks.push_back(std::move(mark));
}

void InFlight::follow(Lock& lock, Lane& lane, const Lane& other, const TapEnter& call) {
    const OwnCalls own;
    const Nanos began = monotonicNow();
    CUevent event = untimedEvents_.record(lock, other.stream);
    lock.unlock();
    if (event == nullptr || cuda().StreamWaitEvent(lane.stream, event, 0) != CUDA_SUCCESS)
        cuda().StreamSynchronize(other.stream);
    lock.lock();
    untimedEvents_.takeBack(event);
    lanes.countCall(lane);
    const std::uint64_t number = nextMarkNumber();
    tellOwnCall(onLane(call, other), TapCall::RecordEvent, number, began);
    tellOwnCall(onLane(call, lane), TapCall::AwaitEvent, number, monotonicNow());
}

std::optional<Took> InFlight::timeOf(Mark& mark) {
    const std::optional<Nanos> own = timeBetween(mark.start, mark.end);
    if (!own)
        return std::nullopt;
    const Nanos sinceLatest = mark.overlaps ? timeBetween(latestEnd_, mark.end).value_or(*own) : *own;
    if (sinceLatest >= 0ns)
        std::swap(latestEnd_, mark.end);
    return Took{*own, std::min(std::max(sinceLatest, 0ns), *own)};
}

void InFlight::reapOldest(Lane& lane, bool succeeded) {
    Mark mark = std::move(lane.marks.front());
    lane.marks.pop_front();
    lane.nextSince = monotonicNow();
    lane.ownPlaces -= mark.ownPlaces;
    marked_ = marked_ - mark.load;
    --marks_;
    lastEnded_ = mark.number;
    const std::optional<Took> took = succeeded ? timeOf(mark) : std::nullopt;
    if (mark.ended)
        mark.ended(took);
    timedEvents_.takeBack(mark.start);
    poolOfEnd(mark).takeBack(mark.end);
}

void InFlight::reap(Lane& lane) {
    while (!lane.marks.empty()) {
        // After an error nothing more will run, and the program must get on to hear of it.
        const CUresult result = cuda().EventQuery(lane.marks.front().end);
        if (result == CUDA_ERROR_NOT_READY)
            return;
        reapOldest(lane, result == CUDA_SUCCESS);
    }
}

void InFlight::reap() {
    if (marks_ == 0)
        return;
    const OwnCalls own;
    // The side lane's last part ends before the program's.
    if (lanes.side() != nullptr)
        reap(*lanes.side());
    for (const auto& [key, lane] : lanes)
        if (lane.get() != lanes.side())
            reap(*lane);
    lanes.dropRetired();
}

void InFlight::settle(Lane& lane) {
    lane.busy = false;
    unmarked_ = unmarked_ - std::exchange(lane.unmarked, {});
}

// A query would spoil a capture of that stream. One that is about to begin waits for the lock.
bool InFlight::ask(Lane& lane, std::uint32_t thread) {
    if (lane.isGone || (lane.owner != 0 && lane.owner != thread) || anyCaptureIsOpen())
        return true;
    if (const OwnCalls own; cuda().StreamQuery(lane.stream) == CUDA_ERROR_NOT_READY)
        return false;
    settle(lane);
    return true;
}

bool InFlight::unmarkedWorkHasEnded(std::uint32_t thread) {
    return std::ranges::all_of(lanes,
                               [&](const auto& entry) { return !entry.second->busy || ask(*entry.second, thread); });
}

bool InFlight::othersAreIdle(const Lane& lane, std::uint32_t thread) {
    return std::ranges::all_of(lanes, [&](const auto& entry) {
        Lane& other = *entry.second;
        if (&other == &lane || &other == lanes.side())
            return true;
        if (other.busy && other.marks.empty())
            ask(other, thread);
        return !other.busy && other.marks.empty() && other.openCalls == 0;
    });
}

bool InFlight::isStuck(Nanos now) {
    bool stuck = false;
    for (const auto& [key, lane] : lanes) {
        if (lane->marks.empty())
            continue;
        const Mark& next = lane->marks.front();
        const bool outlasts = now - lane->nextSince >= next.patience;
        // Where the mark is behind several pieces, it is not known which of them is slow.
        if (outlasts && next.cost && next.start != nullptr)
            next.cost->outlastedPatience = true;
        stuck |= outlasts;
    }
    return stuck;
}

bool InFlight::hasRoomFor(Load more) const {
    return marks_ == 0 || controlsNow().queued == Steering::kOff ||
           (hasTimeFor(more.time) && (load() + more).places <= mostPlaces_);
}

bool InFlight::hasTimeFor(Nanos more) const {
    const Nanos queued = controlsNow().queued;
    return queued == Steering::kOff || marks_ == 0 || load().time + more <= queued;
}

void InFlight::noteWait(Nanos took, Nanos expected) {
    constexpr Nanos kHarmless = 10ms;
    surprises_ += took > 2 * expected + kHarmless ? 1 : 0;
}

void InFlight::forgetLane(const TapEnter& call) {
    if (const LanePointer lane = lanes.retire(call))
        settle(*lane);
}

void InFlight::abandon() {
    for (const auto& [key, lane] : lanes) {
        lane->isGone = true;
        lane->marks.clear();
    }
    marks_ = 0;
    costs.clear();
}

} // namespace qs::tap
