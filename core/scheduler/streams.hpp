#pragma once

#include "core/scheduler/stream.hpp"

#include <list>
#include <map>
#include <set>

namespace qs::scheduler {

/// Follows the unfinished work in all of a program's streams, and learns from it how long work takes.
///
/// It needs no timed event, which would take a queue slot. When work was last seen unfinished, and when it was first
/// seen to have ended, bound its time.
class Streams {
public:
    Streams(Gpu& gpu, WorkCosts& costs) : gpu_(gpu), costs_(costs) {}

    Stream& of(const Call& call);
    /// A destroyed stream's work runs on, but the driver may reuse the handle at once.
    void noteDestroyed(Stream& stream);
    /// While a call that may destroy the context is in the driver, its streams and events must not be touched.
    void beginEnding(ContextId context) { endingContexts_.insert(context); }
    void finishEnding(ContextId context) { endingContexts_.extract(context); }
    /// Forgets idle streams that were destroyed, and idle per-thread default streams, whose threads may have ended.
    void dropUnused();
    [[nodiscard]] auto begin() { return all_.begin(); }
    [[nodiscard]] auto end() { return all_.end(); }

    /// `partsTime` is the sum of the budgets of all pausable launches.
    void add(Stream& stream, Queued work, Nanos partsTime);
    void addOwnEvent(Stream& stream, EventPosition position);

    /// Unknown where a query from this thread is impossible, or could meet a capture that is just beginning.
    StreamState query(const Stream& stream, ThreadId thread);
    /// Asks only about our own events. Gives whether all have been reached.
    bool followOwnEvents(Stream& stream, Nanos now);
    /// Also queries the stream. Gives whether it is known to be busy.
    bool refresh(Stream& stream, ThreadId thread, Nanos now);
    static void noteBusy(Stream& stream, Serial upTo, Nanos now);
    void noteEnded(Stream& stream, Serial upTo, Nanos now);
    /// Marks the stream's work as possibly blocked until the program acts, as a kernel that spins on a flag is.
    void noteMayBeWaiting(Stream& stream);

    /// Whether any work on that GPU may be waiting for the program.
    [[nodiscard]] bool anyMayWait(int device) const;
    /// Whether new work in the stream would have to wait for such work.
    [[nodiscard]] bool isBehindWaitingWork(const Stream& stream) const;
    /// Whether new work would queue behind a graph or a kernel without PTX. With a null stream, whether any stream
    /// holds such work.
    [[nodiscard]] bool isBehindOpaqueWork(const Stream* stream) const;
    /// Work is no more urgent than the opaque work that it stands behind, since it overtakes nothing until that ends.
    [[nodiscard]] int priorityOfNewWork(const Stream& stream) const;
    /// When the next of its work should be seen to end, unless that is waiting for something.
    [[nodiscard]] static Nanos nextEndOf(const Stream& stream);
    [[nodiscard]] Nanos totalTime() const { return total_.time; }

    struct EndedLaunch {
        LaunchId launch;
        Nanos atMost;
    };
    /// The parts with no deadline that have ended since the last time.
    std::vector<EndedLaunch> takeEndedLaunches() { return std::exchange(endedLaunches_, {}); }

private:
    [[nodiscard]] bool mayBeEnding(const Stream& stream) const {
        return endingContexts_.contains(stream.facts.context);
    }
    void count(Stream& stream, const Queued& work, int sign);
    void learn(const Stream& stream, std::size_t ended, Nanos now);
    void remove(Stream& stream, Serial upTo, Nanos now);

    Gpu& gpu_;
    WorkCosts& costs_;
    std::list<Stream> all_;
    std::map<StreamId, Stream*> byId_;
    std::multiset<ContextId> endingContexts_;
    Backlog total_;
    Nanos waitingWorkSeenAt_{};
    std::vector<EndedLaunch> endedLaunches_;
};

} // namespace qs::scheduler
