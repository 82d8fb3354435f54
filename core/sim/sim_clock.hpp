#pragma once

#include "core/base/time.hpp"

namespace qs {

/// The time that a simulated PC runs on.
class SimClock {
public:
    virtual ~SimClock() = default;

    virtual Nanos time() = 0;
    /// Lets time pass while the calling thread is `busy` or asleep.
    virtual void passUntil(Nanos time, bool busy) = 0;
    /// CPU that the caller's thread or the driver's used while it slept.
    virtual void chargeCpu(Nanos time) = 0;
};

} // namespace qs
