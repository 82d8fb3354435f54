#pragma once

#include "core/base/time.hpp"
#include "core/tap/steer/own_calls.hpp"

#include <mutex>
#include <optional>
#include <vector>

namespace qs::tap {

using Lock = std::unique_lock<std::mutex>;

/// A context's events of one kind, guarded by its lock. They end with the context.
class EventPool {
public:
    explicit EventPool(CUevent_flags flags) : flags_(flags) {}

    /// Null if it failed. It lets go of the lock meanwhile, since recording blocks while the queue is full.
    CUevent record(Lock& lock, CUstream stream);
    /// May be null.
    void takeBack(CUevent event);

private:
    CUevent_flags flags_;
    std::vector<CUevent> spare_;
};

/// Empty unless both are timed events that have been reached.
std::optional<Nanos> timeBetween(CUevent start, CUevent end);

} // namespace qs::tap
