#pragma once

#include "core/tap/steer/lanes.hpp"
#include "core/tap/steer/orders.hpp"

namespace qs::tap {

/// The unfinished work of one context, followed by events.
///
/// An event is recorded only on our own stream, or that of the call being steered: another thread may be about to
/// capture or destroy any other.
class InFlight {
public:
    /// Every other method, and every member, wants it held.
    [[nodiscard]] Lock lock() { return Lock(mutex_); }

    void add(Lane& lane, Load load) {
        lane.busy = true;
        lanes.countCall(lane);
        lane.unmarked = lane.unmarked + load;
        unmarked_ = unmarked_ + load;
    }
    /// For a mark's `start`. Null if it failed.
    CUevent startTiming(Lock& lock, const Lane& lane) { return timedEvents_.record(lock, lane.stream); }
    void cancelTiming(CUevent start) { timedEvents_.takeBack(start); }
    [[nodiscard]] bool wantsMark(const Lane& lane) const;
    /// Puts it behind all of the lane's work.
    void mark(Lock& lock, Lane& lane, const TapEnter& call, Mark mark);
    /// Makes the lane's later work wait for all that the other has now.
    void follow(Lock& lock, Lane& lane, const Lane& other, const TapEnter& call);

    /// Takes note of the marks that have been reached.
    void reap();
    /// Returns whether the lane is idle, or is one that this thread must not ask about.
    bool ask(Lane& lane, std::uint32_t thread);
    /// The same of all lanes.
    bool unmarkedWorkHasEnded(std::uint32_t thread);
    /// Whether all lanes but this and the side lane are known to be idle.
    bool othersAreIdle(const Lane& lane, std::uint32_t thread);
    /// Whether work has been next in line for so long that it may be waiting for the host. Nothing is held then.
    bool isStuck(Nanos now);

    /// Whether that much more stays within the bound on queued work.
    [[nodiscard]] bool hasRoomFor(Load more) const;
    [[nodiscard]] bool hasTimeFor(Nanos more) const;
    [[nodiscard]] Load load() const { return marked_ + unmarked_; }
    [[nodiscard]] std::size_t marks() const { return marks_; }
    /// The number of the last mark that was reached.
    [[nodiscard]] std::uint64_t lastEnded() const { return lastEnded_; }

    void noteWait(Nanos took, Nanos expected);
    /// Rises whenever a wait takes far longer than the work in flight should.
    [[nodiscard]] std::uint64_t surprises() const { return surprises_; }

    /// The call is about to destroy its stream.
    void forgetLane(const TapEnter& call);
    /// The context has been destroyed.
    void abandon();

    Lanes lanes;
    WorkCosts costs;
    /// The context's own, while steering has changed them.
    std::optional<unsigned> ownFlags;
    SteeredSync flagsFor = SteeredSync::Keep;

private:
    EventPool& poolOfEnd(const Mark& mark) { return mark.start != nullptr ? timedEvents_ : untimedEvents_; }
    void settle(Lane& lane);
    std::optional<Took> timeOf(Mark& mark);
    void reap(Lane& lane);
    void reapOldest(Lane& lane, bool succeeded);

    std::mutex mutex_;
    Load marked_;
    Load unmarked_;
    std::size_t marks_ = 0;
    std::uint64_t surprises_ = 0;
    unsigned mostPlaces_ = placesToFill();
    std::uint64_t lastEnded_ = 0;
    CUevent latestEnd_ = nullptr; ///< Of a timed piece.
    EventPool timedEvents_{CU_EVENT_DEFAULT};
    EventPool untimedEvents_{CU_EVENT_DISABLE_TIMING};
};

} // namespace qs::tap
