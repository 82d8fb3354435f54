#include "core/tap/steer/waits.hpp"

#include "core/tap/polling.hpp"
#include "core/tap/stacks.hpp"
#include "core/tap/steer/contexts.hpp"
#include "core/tap/steer/dozer.hpp"
#include "core/tap/steer/orders.hpp"

namespace qs::tap {
namespace {

constexpr Nanos kPollSleep = 1ms;
/// For a stream that is kept busy by work that gets no callback, such as OptiX's.
constexpr Nanos kLongestSleepUnexplained = 30s;

/// How often an event was recorded. Events can share a count, which only ends a sleep early.
std::atomic<std::uint32_t>& recordsOf(std::uint64_t event) {
    static std::array<std::atomic<std::uint32_t>, 4093> counts{};
    return counts.at(event % counts.size());
}
/// A graph can record any event.
std::atomic<std::uint32_t> graphLaunches = 0;

struct Sleeper {
    std::array<Dozer, 61> dozers{};
    Napper napper;
    std::uint64_t lastWork = 0;
    Nanos lateness = 50us;
    std::uint64_t sleptBefore = 0; ///< The stream or event of a polling loop.
    unsigned queriesSinceSleep = 0;
};
thread_local Sleeper sleeper;

bool sleeps(SteeredSync sync) {
    return sync == SteeredSync::Blocking || sync == SteeredSync::Poll || sync == SteeredSync::Predictive;
}

void napUntil(Nanos due) {
    const Nanos began = monotonicNow();
    const Nanos cpuBefore = threadCpuTime().value_or(0ns);
    for (Nanos now = began; now < due; now = monotonicNow())
        preciseSleep(std::min(due - now, Napper::kNap));
    sleeper.napper.napped(monotonicNow() - began, threadCpuTime().value_or(0ns) - cpuBefore);
}

void sleepFor(Nanos time, Nanos usualWait) {
    const Nanos due = monotonicNow() + time;
    if (time > Napper::kNap && sleeper.napper.suits(usualWait, sleeper.lateness))
        napUntil(due);
    else
        preciseSleep(time);
    // It settles where one sleep in five is later.
    const bool later = monotonicNow() - due > sleeper.lateness;
    sleeper.lateness = std::clamp<Nanos>(scaled(sleeper.lateness, later ? 1.12 : 0.97), 5us, 2ms);
}

/// It stops early if the mode changes to one that does not sleep.
void sleepUntil(const TapEnter& call, Nanos expected, Nanos patience, const std::function<bool()>& done) {
    const OwnCalls own;
    Dozer& dozer = sleeper.dozers.at((sleeper.lastWork ^ call.name) % sleeper.dozers.size());
    const Nanos began = monotonicNow();
    Nanos lastBusy{};
    while (!done()) {
        if (lastBusy == 0ns && isRecorded())
            takeStackAhead(dozer.usual());
        lastBusy = monotonicNow() - began;
        const SteeredSync sync = controlsNow().sync;
        if (!sleeps(sync) || lastBusy >= patience)
            return;
        if (sync != SteeredSync::Predictive)
            preciseSleep(sync == SteeredSync::Poll ? kPollSleep : Dozer::backOff(lastBusy));
        else if (const Nanos time = dozer.sleepAt(lastBusy, sleeper.lateness, expected); time > 0ns)
            sleepFor(time, std::max(dozer.usual(), lastBusy));
    }
    dozer.ended(lastBusy, monotonicNow() - began);
}

/// A stream that another thread keeps busy may never be idle, though what the call waits for is over. So it is left to
/// the call as soon as it gets more work.
void sleepUntilIdle(InFlight& flight, const std::vector<LanePointer>& lanes, const TapEnter& call, Nanos expected,
                    Nanos patience, Lock& lock) {
    std::vector<std::pair<Lane*, std::uint64_t>> awaited;
    for (const LanePointer& lane : lanes)
        awaited.emplace_back(lane.get(), flight.lanes.callsCoveredBy(*lane));
    lock.unlock();
    sleepUntil(call, expected, patience, [&] {
        const Lock asking = flight.lock();
        std::erase_if(awaited, [&](const auto& entry) {
            return flight.lanes.callsCoveredBy(*entry.first) != entry.second || flight.ask(*entry.first, call.thread);
        });
        return awaited.empty();
    });
}

void sleepUntilReached(const TapEnter& call, Nanos expected) {
    const auto records = [&] { return recordsOf(call.subject).load() + graphLaunches.load(); };
    sleepUntil(call, expected, Nanos::max(), [&, before = records()] {
        return anyCaptureIsOpen() || records() != before ||
               cuda().EventQuery(reinterpret_cast<CUevent>(call.subject)) != CUDA_ERROR_NOT_READY;
    });
}

bool hidesWait(const CallShape& shape, const CUpti_CallbackData& data) {
    const HiddenWait hidden = shape.hiddenWait != nullptr ? shape.hiddenWait(data.functionParams) : HiddenWait();
    if (hidden.ifPageable == 0)
        return hidden.always;
    const OwnCalls own;
    unsigned type = 0;
    return cuda().PointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, hidden.ifPageable) != CUDA_SUCCESS;
}

std::optional<unsigned> flagFor(SteeredSync sync) {
    switch (sync) {
    case SteeredSync::Spin: return CU_CTX_SCHED_SPIN;
    case SteeredSync::Yield: return CU_CTX_SCHED_YIELD;
    case SteeredSync::Blocking: return CU_CTX_SCHED_BLOCKING_SYNC;
    default: return std::nullopt;
    }
}

void setContextFlags(InFlight& flight, SteeredSync sync) {
    const std::optional<unsigned> wanted = flagFor(sync);
    if (std::exchange(flight.flagsFor, sync) == sync || cuda().CtxSetFlags == nullptr || (!wanted && !flight.ownFlags))
        return;
    const OwnCalls own;
    unsigned flags = 0;
    if (cuda().CtxGetFlags(&flags) != CUDA_SUCCESS)
        return;
    const unsigned programs = flight.ownFlags.value_or(flags & CU_CTX_SCHED_MASK);
    // The driver reports the flag for mapped memory, which is always on, and does not take it back.
    const unsigned others = flags & ~static_cast<unsigned>(CU_CTX_SCHED_MASK | CU_CTX_MAP_HOST);
    if (cuda().CtxSetFlags(others | wanted.value_or(programs)) == CUDA_SUCCESS)
        flight.ownFlags = wanted ? std::optional(programs) : std::nullopt;
}

} // namespace

Nanos sleepBeforeWait(const CallShape& shape, const CUpti_CallbackData& data, const TapEnter& call) {
    const SteeredSync sync = controlsNow().sync;
    InFlight& flight = flightOf(call);
    Lock lock = flight.lock();
    const Nanos expected = flight.load().time;
    setContextFlags(flight, sync);
    // A wait may be an error during a capture, and that error must be the program's.
    if (anyCaptureIsOpen() || !sleeps(sync))
        return expected;
    if (call.call == TapCall::EventWait) {
        // A plain event spins whatever the context's flags.
        lock.unlock();
        sleepUntilReached(call, expected);
        return expected;
    }
    if (sync == SteeredSync::Blocking && flight.ownFlags)
        return expected;

    const bool isAsked = call.call == TapCall::DeviceWait || call.call == TapCall::StreamWait;
    if (!isAsked && !hidesWait(shape, data))
        return expected;
    const bool isOfDevice = call.call == TapCall::DeviceWait || call.call == TapCall::MayWait;
    // Where the call would not have waited after all, this is an added wait.
    sleepUntilIdle(flight, isOfDevice ? flight.lanes.busy() : std::vector{flight.lanes.of(call)}, call, expected,
                   isAsked ? 2 * expected + kLongestSleepUnexplained : theTap().orders->patience, lock);
    return expected;
}

void afterWait(const TapEnter& call, Nanos took, Nanos expected) {
    InFlight& flight = flightOf(call);
    const Lock lock = flight.lock();
    flight.noteWait(took, expected);
    flight.reap();
}

void noteLaterWork(const TapEnter& call) {
    if (call.call == TapCall::RecordEvent) {
        ++recordsOf(call.subject);
    } else if (call.call == TapCall::Graph) {
        ++graphLaunches;
    } else if (call.call == TapCall::AwaitEvent) {
        InFlight& flight = flightOf(call);
        const Lock lock = flight.lock();
        flight.lanes.countCall(*flight.lanes.of(call));
    }
}

void sleepBeforeQuery(const TapEnter& query) {
    // A loop over several streams sleeps once each time round.
    constexpr unsigned kMostQueriesAwake = 16;
    constexpr Nanos kWorthSleeping = 200us;
    const Nanos spinning = timeInTightLoop();
    const std::uint64_t handle = query.call == TapCall::EventPoll ? query.subject : query.stream;
    if (spinning < kWorthSleeping || !sleeps(controlsNow().sync))
        return;
    if (handle != sleeper.sleptBefore && ++sleeper.queriesSinceSleep < kMostQueriesAwake)
        return;
    sleeper.sleptBefore = handle;
    sleeper.queriesSinceSleep = 0;
    preciseSleep(std::min(2 * Dozer::backOff(spinning), kPollSleep));
}

void noteWorkBeforeWait(std::uint64_t key) {
    sleeper.lastWork = key;
}

} // namespace qs::tap
