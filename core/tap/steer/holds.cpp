#include "core/tap/steer/holds.hpp"

#include "core/tap/steer/own_records.hpp"

#include <algorithm>

namespace qs::tap {
namespace {

/// Other threads can take the room again and again, so there is an end even while work keeps ending.
Nanos longestHold(const InFlight& flight) {
    Nanos longest = 2 * flight.load().time + theTap().orders->patience;
    for (const auto& [key, lane] : flight.lanes)
        for (const Mark& mark : lane->marks)
            longest += mark.patience;
    return longest;
}

} // namespace

bool sleepInHold(InFlight& flight, Lock& lock, const TapEnter& call, const std::function<bool()>& mayGo) {
    constexpr int kLooksPerLoad = 16;
    flight.reap();
    const Nanos began = monotonicNow();
    if (mayGo() || flight.isStuck(began))
        return mayGo();

    const std::optional<Nanos> cpuBefore = isRecorded() ? threadCpuTime() : std::nullopt;
    const Nanos expected = flight.load().time;
    const Nanos longest = longestHold(flight);
    Nanos now = began;
    for (; !mayGo() && !flight.isStuck(now) && now - began < longest; now = monotonicNow()) {
        const Nanos step = std::clamp<Nanos>(std::max(flight.load().time, now - began) / kLooksPerLoad, 30us, 5ms);
        lock.unlock();
        preciseSleep(step);
        lock.lock();
        flight.reap();
    }
    flight.noteWait(now - began, expected);
    const bool went = mayGo();
    const std::optional<Nanos> cpu = cpuBefore ? threadCpuTime() : std::nullopt;
    tellOwnCall(call, TapCall::Hold, flight.lastEnded(), began,
                {.cpu = cpu ? *cpu - *cpuBefore : -1ns, .result = went ? 0 : TapReturn::kNotReady});
    return went;
}

bool drain(InFlight& flight, Lock& lock, const TapEnter& call) {
    return holdUntil(flight, lock, call,
                     [&] { return flight.marks() == 0 && flight.unmarkedWorkHasEnded(call.thread); });
}

} // namespace qs::tap
