#pragma once

// The waits that steering adds. Each gives up in time for a kernel that waits for this thread.

#include "core/tap/steer/in_flight.hpp"

namespace qs::tap {

bool sleepInHold(InFlight& flight, Lock& lock, const TapEnter& call, const std::function<bool()>& mayGo);

/// Sleeps until `mayGo`, which it asks again whenever work has ended. Returns false if it has given up.
template <class Condition>
bool holdUntil(InFlight& flight, Lock& lock, const TapEnter& call, const Condition& mayGo) {
    return mayGo() || sleepInHold(flight, lock, call, std::cref(mayGo));
}

/// Holds until the context is idle. Loading code can wait for the whole GPU, and that wait never gives up.
bool drain(InFlight& flight, Lock& lock, const TapEnter& call);

} // namespace qs::tap
