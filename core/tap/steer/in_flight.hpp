#pragma once

#include "core/tap/steer/own_calls.hpp"
#include "core/tap/steer/work_cost.hpp"
#include "core/wire/steering_orders.hpp"
#include "core/wire/tap_records.hpp"

#include <condition_variable>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <unordered_map>

namespace qs::tap {

/// Of a timed piece of work.
struct Took {
    Nanos own{};
    Nanos added{}; ///< Less its overlap with the piece that ended before it, if it was marked as overlapping.
};

/// An event of ours behind some of a stream's work.
struct Mark {
    CUevent start = nullptr; ///< Before the last piece of that work, if it is timed.
    CUevent end = nullptr;
    std::uint64_t number = 0;
    Load load{};
    Nanos patience{};
    std::shared_ptr<WorkCost> cost{}; ///< Of the last piece, unless that is a part.
    /// Called under the lock, with that piece's time if it is known.
    std::function<void(std::optional<Took>)> ended{};
    bool overlaps = false;
};

/// One stream.
struct Lane {
    CUstream stream = nullptr;
    std::uint32_t owner = 0; ///< The thread of a per-thread default stream.
    bool blocking = true;    ///< It takes turns with the legacy stream.
    bool busy = false;       ///< It has not been seen idle since its last work.
    bool isGone = false;
    bool splitting = false;
    unsigned openCalls = 0;
    std::uint64_t calls = 0;
    unsigned listeners = 0; ///< Its unfinished kernels that may be waiting for the host.
    std::uint64_t callsAtListener = 0;
    Load unmarked{};
    std::deque<Mark> marks{};
    Nanos nextSince{}; ///< By when its oldest mark had become that.
};

/// The unfinished work of one context, followed by events.
///
/// An event is recorded only on our own stream, or that of the call being steered: another thread may be about to
/// capture or destroy any other. And never under the lock, since it blocks while the queue is full.
class InFlight {
public:
    using Lock = std::unique_lock<std::mutex>;
    using LanePointer = std::shared_ptr<Lane>;

    /// That of the context of this call.
    static std::shared_ptr<InFlight> of(const TapEnter& call);
    /// After a context has been destroyed, and its events with it.
    static void forgetContext(CUcontext context);
    /// After a release, which destroys the card's primary context only if it was the last.
    static void forgetUnlessActive(CUdevice device);
    static void forgetDevice(CUdevice device);
    /// Under each one's lock.
    static void withEach(const std::function<void(InFlight&)>& use);

    /// Every other method wants it held.
    [[nodiscard]] Lock lock() { return Lock(mutex_); }

    LanePointer laneOf(const TapEnter& call);
    void forgetLane(const TapEnter& call);
    /// A stream of our own, for work that may run beside the program's. Null if there is none to be had.
    LanePointer sideLane();
    [[nodiscard]] std::vector<LanePointer> busyLanes() const;
    std::shared_ptr<WorkCost> costOf(std::uint64_t key);
    /// A kernel's handle may be used again for another.
    void forgetCosts() { costs_.clear(); }

    /// Another thread's work must not come between the parts of a launch. Each of these is undone by `leave`.
    void enter(Lock& lock, Lane& lane);
    /// Returns false, having only entered, if other threads' calls stay in the way.
    bool enterToSplit(Lock& lock, Lane& lane);
    void leave(Lane& lane, bool wasSplit);

    /// Sleeps until `mayGo`, which it asks again whenever work has ended. Returns false if it has given up.
    bool holdUntil(Lock& lock, const TapEnter& call, const std::function<bool()>& mayGo);
    /// Whether that much more stays within the bound on queued work.
    [[nodiscard]] bool hasRoomFor(Load more) const;
    [[nodiscard]] bool hasTimeFor(Nanos more) const;
    /// Whether work has been next in line for so long that it may be waiting for the host. Nothing is held then.
    bool isStuck(Nanos now);
    /// Takes note of the work that has ended.
    void reap();

    /// Null if it failed.
    CUevent record(Lock& lock, const Lane& lane);
    void spare(CUevent event);
    void add(Lane& lane, Load load);
    /// Something was put in the lane, which need not be work.
    void countCall(Lane& lane);
    /// Changes whenever a query of the lane comes to cover more.
    [[nodiscard]] std::uint64_t callsCoveredBy(const Lane& lane) const;
    [[nodiscard]] bool wantsMark(const Lane& lane) const;
    /// Puts it behind all of the lane's work.
    void mark(Lock& lock, Lane& lane, const TapEnter& call, Mark mark);
    /// Makes the lane's later work wait for all that the other has now.
    void follow(Lock& lock, Lane& lane, const Lane& other, const TapEnter& call);
    /// Returns whether the lane is idle, or is one that this thread must not ask about.
    bool ask(Lane& lane, std::uint32_t thread);
    /// The same of all lanes.
    bool unmarkedWorkHasEnded(std::uint32_t thread);

    /// Whether all lanes but this and the side lane are known to be idle.
    bool othersAreIdle(const Lane& lane, std::uint32_t thread);

    [[nodiscard]] Load load() const { return marked_ + unmarked_; }
    [[nodiscard]] std::size_t marks() const { return marks_; }

    void noteWait(Nanos took, Nanos expected);
    /// Rises whenever a wait takes far longer than the work in flight should.
    [[nodiscard]] std::uint64_t surprises() const { return surprises_; }

    /// The context's own, while steering has changed them.
    std::optional<unsigned> ownFlags;
    SteeredSync flagsFor = SteeredSync::Keep;

private:
    static void forgetIf(const std::function<bool(const InFlight&)>& isGone);
    [[nodiscard]] bool anyInTheWay(const Lane& lane, bool (*is)(const Lane&)) const;
    void settle(Lane& lane);
    std::optional<Took> timeOf(Mark& mark);
    void reap(Lane& lane);
    void reapOldest(Lane& lane, bool succeeded);

    CUcontext context_ = nullptr;
    CUdevice device_ = 0;
    std::mutex mutex_;
    std::condition_variable callEnded_;
    std::multimap<std::pair<std::uint64_t, std::uint32_t>, LanePointer> lanes_; ///< By handle and owner.
    std::unordered_map<std::uint64_t, std::shared_ptr<WorkCost>> costs_;
    std::vector<CUevent> spareEvents_;
    LanePointer side_;
    CUevent latestEnd_ = nullptr; ///< Of a timed piece.
    Load marked_;
    Load unmarked_;
    std::size_t marks_ = 0;
    unsigned splits_ = 0;
    std::uint64_t blockingCalls_ = 0;
    std::uint64_t surprises_ = 0;
    std::uint64_t lastEnded_ = 0;
};

} // namespace qs::tap
