#pragma once

#include "core/tap/steer/in_flight.hpp"

namespace qs::tap {

/// That of the context of this call. It is never freed, since another thread's call may still hold it.
InFlight& flightOf(const TapEnter& call);
/// Under each one's lock.
void withEachFlight(const std::function<void(InFlight&)>& use);

/// After a context has been destroyed, and its events with it.
void forgetContext(CUcontext context);
void forgetPrimaryContext(CUdevice device);
/// After a release, which destroys the card's primary context only if it was the last.
void forgetUnlessActive(CUdevice device);

} // namespace qs::tap
