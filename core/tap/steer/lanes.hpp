#pragma once

#include "core/tap/steer/event_pool.hpp"
#include "core/tap/steer/work_cost.hpp"
#include "core/wire/tap_records.hpp"

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <memory>

namespace qs::tap {

/// Of a timed piece of work.
struct Took {
    Nanos own{};
    Nanos added{}; ///< Less its overlap with the piece that ended before it, if it was marked as overlapping.
};

/// Each of a piece's two timed events takes a place in the queue, as a launch does. An untimed event takes none.
inline constexpr unsigned kPlacesOfTiming = 2;
/// Any work may be waiting for the host, which may be about to fill the queue behind it. A launch into a full queue
/// blocks for good then. So steering takes no more of a stream's 1,021 places than this behind work that has not ended.
inline constexpr unsigned kMostOwnPlaces = 20;
/// The rest are kept for parts.
inline constexpr unsigned kMostPlacesForTiming = 8;

/// An event of ours behind some of a stream's work.
struct Mark {
    CUevent start = nullptr; ///< Before the last piece of that work, if it is timed.
    CUevent end = nullptr;
    std::uint64_t number = 0;
    Load load{};
    unsigned ownPlaces = 0; ///< Those of its load that the program did not ask for.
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
    unsigned listeners = 0; ///< Its unfinished kernels that may be waiting for the host.
    std::uint64_t calls = 0;
    Load unmarked{};
    unsigned ownPlaces = 0; ///< Of all its marks.
    std::uint64_t callsAtListener = 0;
    std::deque<Mark> marks{};
    Nanos nextSince{}; ///< By when its oldest mark had become that.
};

using LanePointer = std::shared_ptr<Lane>;

/// The streams of one context, and the calls that threads make on them. Every method wants the context's lock.
class Lanes {
public:
    using Key = std::pair<std::uint64_t, std::uint32_t>; ///< The handle and the owner.

    const LanePointer& of(const TapEnter& call) {
        if (!last_ || keyOf(call) != Key{reinterpret_cast<std::uintptr_t>(last_->stream), last_->owner})
            last_ = findOrAdd(keyOf(call));
        return last_;
    }
    /// Its stream is being destroyed, though its work runs on. Null if there is no such lane.
    LanePointer retire(const TapEnter& call);
    /// Drops those whose work has ended.
    void dropRetired();

    /// A stream of our own, for work that may run beside the program's. Null if there is none to be had.
    LanePointer makeSide();
    /// Null until it has been made.
    [[nodiscard]] Lane* side() const { return side_.get(); }

    [[nodiscard]] auto begin() const { return byKey_.begin(); }
    [[nodiscard]] auto end() const { return byKey_.end(); }
    [[nodiscard]] unsigned size() const { return static_cast<unsigned>(byKey_.size()); }
    [[nodiscard]] std::vector<LanePointer> busy() const;

    /// Another thread's work must not come between the parts of a launch. Each of these is undone by `leave`.
    void enter(Lock& lock, Lane& lane) {
        if (splits_ > 0)
            awaitSplits(lock, lane);
        ++lane.openCalls;
    }
    /// Returns false, having only entered, if other threads' calls stay in the way.
    bool enterToSplit(Lock& lock, Lane& lane, Nanos patience);
    void leave(Lane& lane, bool wasSplit) {
        --lane.openCalls;
        if (splits_ > 0)
            callEnded_.notify_all();
        if (wasSplit)
            endSplit(lane);
    }

    /// Something was put in the lane, which need not be work.
    void countCall(Lane& lane) {
        ++lane.calls;
        blockingCalls_ += lane.blocking ? 1 : 0;
    }
    /// Changes whenever a query of the lane comes to cover more.
    [[nodiscard]] std::uint64_t callsCoveredBy(const Lane& lane) const {
        return lane.stream == CU_STREAM_LEGACY ? blockingCalls_ : lane.calls;
    }

private:
    static Key keyOf(const TapEnter& call) { return {call.stream, call.stream == kPerThreadStream ? call.thread : 0}; }
    LanePointer findOrAdd(Key key);
    [[nodiscard]] bool anyInTheWay(const Lane& lane, bool (*is)(const Lane&)) const;
    void awaitSplits(Lock& lock, const Lane& lane);
    void endSplit(Lane& lane);

    LanePointer last_;
    unsigned splits_ = 0;
    std::uint64_t blockingCalls_ = 0;
    std::multimap<Key, LanePointer> byKey_;
    LanePointer side_;
    std::condition_variable callEnded_;
};

} // namespace qs::tap
