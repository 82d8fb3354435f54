#pragma once

#include "core/scheduler/gpu.hpp"
#include "core/scheduler/work_costs.hpp"

#include <deque>

namespace qs::scheduler {

/// Counts up with each call that arrives or returns, and so puts all of those in one order.
using Serial = std::uint64_t;

/// What one call has left in a stream.
struct Queued {
    Forecast forecast;
    CallKind kind = CallKind::Work;
    Serial serial = 0;
    Nanos since{};
    Nanos othersTime{};  ///< What other streams had to do when it was queued, which may delay it.
    LaunchId launch = 0; ///< If it is a part that runs to its launch's end.
};

/// A sum of Queued.
struct Backlog {
    Nanos time{};
    int slots = 0;
    int mayWait = 0;
    int opaque = 0;
    int awaitedEvents = 0;

    /// `sign` is 1 or -1.
    void add(const Queued& work, int sign) {
        // Time spent waiting is no forecast of anything.
        time += work.forecast.mayWait ? 0ns : sign * work.forecast.time.value_or(0ns);
        slots += sign * static_cast<int>(work.forecast.slots);
        mayWait += work.forecast.mayWait ? sign : 0;
        opaque += work.forecast.isOpaque ? sign : 0;
        awaitedEvents += work.kind == CallKind::AwaitEvent ? sign : 0;
    }
};

/// An event, and the newest work that is in front of it.
struct EventPosition {
    EventHandle event = 0;
    Serial after = 0;
};

struct Stream {
    StreamId id;
    StreamFacts facts;
    std::deque<Queued> queued{}; ///< All work not yet seen to end, except a pausable launch.
    Backlog backlog{};

    std::deque<EventPosition> ownEvents{};
    Serial lastOwnEvent = 0;
    Backlog behindOwnEvents{};
    EventPosition programsEvent{}; ///< The last that the program recorded here.

    Nanos endSeenAt{}; ///< When some of its work was last seen to have ended.
    Nanos busySeenAt{};
    Serial busySeenUpTo = 0; ///< At busySeenAt, the work up to this serial had not all ended.

    unsigned references = 0; ///< How many open calls and pausable launches refer to this stream.
    unsigned openCalls = 0;  ///< How many calls that queue something in this stream are in the driver now.
    bool isStalled = false;  ///< A wait for it has given up, and none of its work has ended since.
    bool isDestroyed = false;
};

/// Whether work in either stream waits for earlier work in the other.
inline bool areOrdered(const Stream& first, const Stream& second) {
    const StreamFacts& one = first.facts;
    const StreamFacts& other = second.facts;
    return &first == &second ||
           (one.context == other.context && one.isBlocking && other.isBlocking && (one.isLegacy || other.isLegacy));
}

} // namespace qs::scheduler
