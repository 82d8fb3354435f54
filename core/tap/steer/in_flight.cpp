#include "core/tap/steer/in_flight.hpp"

#include "core/tap/sightings.hpp"
#include "core/tap/steer/orders.hpp"

#include <algorithm>

namespace qs::tap {
namespace {

struct Contexts {
    std::mutex mutex;
    std::map<std::uint32_t, std::shared_ptr<InFlight>> byNumber;
};

Contexts& contexts() {
    static auto* all = new Contexts;
    return *all;
}

unsigned mostPlaces() {
    static const char* const scale = std::getenv("CUDA_SCALE_LAUNCH_QUEUES");
    static const unsigned most = Steering::placesOf(scaledQueue(kUsualQueueLaunches, scale != nullptr ? scale : ""));
    return most;
}

/// The key of a lane whose stream has been destroyed while its work runs on.
constexpr std::pair<std::uint64_t, std::uint32_t> kDestroyed{0, 0};

std::pair<std::uint64_t, std::uint32_t> keyOf(const TapEnter& call) {
    return {call.stream, call.stream == kPerThreadStream ? call.thread : 0};
}

/// The reader remembers each number, so they go round. No event's handle is this small.
std::uint64_t nextMarkNumber() {
    constexpr std::uint64_t kNumbers = 4093;
    static std::atomic<std::uint64_t> marks = 0;
    return 1 + marks++ % kNumbers;
}

std::optional<Nanos> timeBetween(CUevent start, CUevent end) {
    float millis = 0;
    if (start == nullptr || cuda().EventElapsedTime(&millis, start, end) != CUDA_SUCCESS)
        return std::nullopt;
    return fromSeconds(static_cast<double>(millis) / 1000);
}

TapEnter onLane(TapEnter call, const Lane& lane) {
    call.stream = reinterpret_cast<std::uintptr_t>(lane.stream);
    return call;
}

void tellOwnCall(TapEnter call, TapCall kind, std::uint64_t mark, Nanos began, TapReturn returned) {
    if (!isRecorded())
        return;
    call.call = kind;
    call.subject = mark;
    call.name = nameFor("steering", codeNames);
    call.time = began;
    returned.key = call.key;
    returned.time = monotonicNow();
    tell(call);
    tell(returned);
}

} // namespace

std::shared_ptr<InFlight> InFlight::of(const TapEnter& call) {
    const std::scoped_lock lock(contexts().mutex);
    std::shared_ptr<InFlight>& known = contexts().byNumber[call.context];
    if (!known) {
        const OwnCalls own;
        known = std::make_shared<InFlight>();
        cuda().CtxGetCurrent(&known->context_);
        cuda().CtxGetDevice(&known->device_);
    }
    return known;
}

void InFlight::forgetIf(const std::function<bool(const InFlight&)>& isGone) {
    const std::scoped_lock all(contexts().mutex);
    std::erase_if(contexts().byNumber, [&](const auto& entry) {
        if (!isGone(*entry.second))
            return false;
        const Lock lock = entry.second->lock();
        for (const auto& [key, lane] : entry.second->lanes_)
            lane->isGone = true;
        return true;
    });
}

void InFlight::forgetContext(CUcontext context) {
    forgetIf([&](const InFlight& flight) { return flight.context_ == context; });
}

void InFlight::forgetDevice(CUdevice device) {
    forgetIf([&](const InFlight& flight) { return flight.device_ == device; });
}

void InFlight::forgetUnlessActive(CUdevice device) {
    const OwnCalls own;
    unsigned flags = 0;
    int active = 0;
    if (cuda().DevicePrimaryCtxGetState(device, &flags, &active) != CUDA_SUCCESS || active == 0)
        forgetDevice(device);
}

void InFlight::withEach(const std::function<void(InFlight&)>& use) {
    const std::scoped_lock all(contexts().mutex);
    for (const auto& [number, context] : contexts().byNumber) {
        const Lock lock = context->lock();
        use(*context);
    }
}

InFlight::LanePointer InFlight::laneOf(const TapEnter& call) {
    if (const auto known = lanes_.find(keyOf(call)); known != lanes_.end())
        return known->second;
    auto lane =
        std::make_shared<Lane>(Lane{.stream = reinterpret_cast<CUstream>(call.stream), .owner = keyOf(call).second});
    unsigned flags = 0;
    if (const OwnCalls own;
        call.stream > kPerThreadStream && cuda().StreamGetFlags(lane->stream, &flags) == CUDA_SUCCESS)
        lane->blocking = (flags & CU_STREAM_NON_BLOCKING) == 0;
    return lanes_.emplace(keyOf(call), std::move(lane))->second;
}

void InFlight::forgetLane(const TapEnter& call) {
    auto entry = lanes_.extract(keyOf(call));
    if (!entry)
        return;
    settle(*entry.mapped());
    entry.mapped()->isGone = true;
    entry.key() = kDestroyed;
    if (!entry.mapped()->marks.empty())
        lanes_.insert(std::move(entry));
}

InFlight::LanePointer InFlight::sideLane() {
    const OwnCalls own;
    if (CUstream stream = nullptr; !side_ && cuda().StreamCreate(&stream, CU_STREAM_NON_BLOCKING) == CUDA_SUCCESS)
        side_ = laneOf({.stream = reinterpret_cast<std::uintptr_t>(stream)});
    return side_;
}

std::vector<InFlight::LanePointer> InFlight::busyLanes() const {
    std::vector<LanePointer> busy;
    for (const auto& [key, lane] : lanes_)
        if (lane->busy)
            busy.push_back(lane);
    return busy;
}

std::shared_ptr<WorkCost> InFlight::costOf(std::uint64_t key) {
    // A program may make a new graph for each step.
    constexpr std::size_t kMostCosts = 1 << 16;
    if (costs_.size() >= kMostCosts)
        costs_.clear();
    std::shared_ptr<WorkCost>& cost = costs_[key];
    return cost ? cost : cost = std::make_shared<WorkCost>();
}

bool InFlight::anyInTheWay(const Lane& lane, bool (*is)(const Lane&)) const {
    return std::ranges::any_of(lanes_, [&](const auto& entry) {
        const Lane& other = *entry.second;
        const bool takeTurns =
            lane.blocking && other.blocking && (lane.stream == CU_STREAM_LEGACY || other.stream == CU_STREAM_LEGACY);
        return (&other == &lane || takeTurns) && is(other);
    });
}

// This wait has no end of its own, since all of the splitting thread's have.
void InFlight::enter(Lock& lock, Lane& lane) {
    callEnded_.wait(lock,
                    [&] { return splits_ == 0 || !anyInTheWay(lane, [](const Lane& it) { return it.splitting; }); });
    ++lane.openCalls;
}

bool InFlight::enterToSplit(Lock& lock, Lane& lane) {
    enter(lock, lane);
    --lane.openCalls;
    lane.splitting = true;
    ++splits_;
    const auto isAlone = [&] { return !anyInTheWay(lane, [](const Lane& it) { return it.openCalls > 0; }); };
    const bool alone = callEnded_.wait_for(lock, theTap().orders->patience, isAlone);
    ++lane.openCalls;
    if (!alone) {
        lane.splitting = false;
        --splits_;
        callEnded_.notify_all();
    }
    return alone;
}

void InFlight::leave(Lane& lane, bool wasSplit) {
    --lane.openCalls;
    if (splits_ > 0)
        callEnded_.notify_all();
    if (wasSplit) {
        lane.splitting = false;
        --splits_;
    }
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
    marked_ = marked_ - mark.load;
    --marks_;
    lastEnded_ = mark.number;
    const std::optional<Took> took = succeeded ? timeOf(mark) : std::nullopt;
    if (mark.ended)
        mark.ended(took);
    spare(mark.start);
    spare(mark.end);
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
    if (side_)
        reap(*side_);
    for (const auto& [key, lane] : lanes_)
        if (lane != side_)
            reap(*lane);
    std::erase_if(lanes_, [](const auto& entry) { return entry.first == kDestroyed && entry.second->marks.empty(); });
}

bool InFlight::isStuck(Nanos now) {
    bool stuck = false;
    for (const auto& [key, lane] : lanes_) {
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
    return hasTimeFor(more.time) &&
           ((load() + more).places <= mostPlaces() || marks_ == 0 || controlsNow().queued == Steering::kOff);
}

bool InFlight::hasTimeFor(Nanos more) const {
    const Nanos queued = controlsNow().queued;
    return queued == Steering::kOff || marks_ == 0 || load().time + more <= queued;
}

bool InFlight::holdUntil(Lock& lock, const TapEnter& call, const std::function<bool()>& mayGo) {
    constexpr int kLooksPerLoad = 16;
    if (mayGo())
        return true;
    reap();
    const Nanos began = monotonicNow();
    if (mayGo() || isStuck(began))
        return mayGo();

    const std::optional<Nanos> cpuBefore = isRecorded() ? threadCpuTime() : std::nullopt;
    const Nanos expected = load().time;
    Nanos longest = 2 * expected + theTap().orders->patience;
    for (const auto& [key, lane] : lanes_)
        for (const Mark& mark : lane->marks)
            longest += mark.patience;
    // Other threads can take the room again and again, so there is an end even while work keeps ending.
    Nanos now = began;
    for (; !mayGo() && !isStuck(now) && now - began < longest; now = monotonicNow()) {
        const Nanos step = std::clamp<Nanos>(std::max(load().time, now - began) / kLooksPerLoad, 30us, 5ms);
        lock.unlock();
        preciseSleep(step);
        lock.lock();
        reap();
    }
    noteWait(now - began, expected);
    const bool went = mayGo();
    const std::optional<Nanos> cpu = cpuBefore ? threadCpuTime() : std::nullopt;
    tellOwnCall(call, TapCall::Hold, lastEnded_, began,
                {.cpu = cpu ? *cpu - *cpuBefore : -1ns, .result = went ? 0 : TapReturn::kNotReady});
    return went;
}

void InFlight::noteWait(Nanos took, Nanos expected) {
    constexpr Nanos kHarmless = 10ms;
    surprises_ += took > 2 * expected + kHarmless ? 1 : 0;
}

CUevent InFlight::record(Lock& lock, const Lane& lane) {
    const OwnCalls own;
    CUevent event = nullptr;
    if (!spareEvents_.empty()) {
        event = spareEvents_.back();
        spareEvents_.pop_back();
    }
    lock.unlock();
    const bool exists = event != nullptr || cuda().EventCreate(&event, CU_EVENT_DEFAULT) == CUDA_SUCCESS;
    const bool recorded = exists && cuda().EventRecord(event, lane.stream) == CUDA_SUCCESS;
    lock.lock();
    if (exists && !recorded)
        spare(event);
    return recorded ? event : nullptr;
}

void InFlight::spare(CUevent event) {
    if (event != nullptr)
        spareEvents_.push_back(event);
}

void InFlight::add(Lane& lane, Load load) {
    lane.busy = true;
    countCall(lane);
    lane.unmarked = lane.unmarked + load;
    unmarked_ = unmarked_ + load;
}

void InFlight::countCall(Lane& lane) {
    ++lane.calls;
    blockingCalls_ += lane.blocking ? 1 : 0;
}

std::uint64_t InFlight::callsCoveredBy(const Lane& lane) const {
    return lane.stream == CU_STREAM_LEGACY ? blockingCalls_ : lane.calls;
}

bool InFlight::wantsMark(const Lane& lane) const {
    // Work with no mark behind it cannot be waited for, so all lanes together keep that to a small share.
    constexpr unsigned kShares = 8;
    const Nanos queued = controlsNow().queued;
    const auto lanes = static_cast<unsigned>(lanes_.size());
    // Places get twice the share: they run out among the shortest launches, where an event costs the most.
    const auto isMuch = [&](Load load, unsigned shares) {
        return load.time * shares >= std::min(queued, theTap().orders->patience) ||
               load.places * shares >= 2 * mostPlaces();
    };
    return queued != Steering::kOff && isMuch(unmarked_, kShares) && isMuch(lane.unmarked, kShares * lanes);
}

void InFlight::mark(Lock& lock, Lane& lane, const TapEnter& call, Mark mark) {
    mark.load = std::exchange(lane.unmarked, {});
    const Nanos began = monotonicNow();
    mark.end = record(lock, lane);
    unmarked_ = unmarked_ - mark.load;
    if (mark.end == nullptr) {
        spare(mark.start);
        if (mark.ended)
            mark.ended(std::nullopt);
        return;
    }
    mark.number = nextMarkNumber();
    tellOwnCall(onLane(call, lane), TapCall::RecordEvent, mark.number, began, {});
    lane.nextSince = lane.marks.empty() ? began : lane.nextSince;
    marked_ = marked_ + mark.load;
    ++marks_;
    lane.marks.push_back(std::move(mark));
}

void InFlight::follow(Lock& lock, Lane& lane, const Lane& other, const TapEnter& call) {
    const OwnCalls own;
    const Nanos began = monotonicNow();
    CUevent event = record(lock, other);
    lock.unlock();
    if (event == nullptr || cuda().StreamWaitEvent(lane.stream, event, 0) != CUDA_SUCCESS)
        cuda().StreamSynchronize(other.stream);
    lock.lock();
    spare(event);
    countCall(lane);
    const std::uint64_t number = nextMarkNumber();
    tellOwnCall(onLane(call, other), TapCall::RecordEvent, number, began, {});
    tellOwnCall(onLane(call, lane), TapCall::AwaitEvent, number, monotonicNow(), {});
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
    return std::ranges::all_of(lanes_,
                               [&](const auto& entry) { return !entry.second->busy || ask(*entry.second, thread); });
}

bool InFlight::othersAreIdle(const Lane& lane, std::uint32_t thread) {
    return std::ranges::all_of(lanes_, [&](const auto& entry) {
        Lane& other = *entry.second;
        if (&other == &lane || &other == side_.get())
            return true;
        if (other.busy && other.marks.empty())
            ask(other, thread);
        return !other.busy && other.marks.empty() && other.openCalls == 0;
    });
}

void InFlight::settle(Lane& lane) {
    lane.busy = false;
    unmarked_ = unmarked_ - std::exchange(lane.unmarked, {});
}

} // namespace qs::tap
