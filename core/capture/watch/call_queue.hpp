#pragma once

#include "core/capture/watch/stream_order.hpp"

#include <list>
#include <unordered_map>

namespace qs {

struct TappedCall {
    TapEnter enter;
    std::uint64_t range = 0; ///< The hash of the name of the NVTX range around the call, or 0.
    std::optional<TapReturn> returned{};
    std::vector<TapWork> work{};
    bool setAside = false;
    std::optional<StreamOrder::Frontier> awaited{}; ///< What a wait is for, noted when it is set aside.
    std::optional<TapPart> part{};

    /// The total GPU time of the call's operations. Those that have not ended count as 0.
    [[nodiscard]] Nanos timeOfWork() const;
};

/// Holds each call's record until CUPTI has reported the GPU work that the call queued, and then releases the calls in
/// the order in which they began.
class CallQueue {
public:
    void enter(const TapEnter& enter, std::uint64_t range);
    void leave(const TapReturn& returned);
    /// Attaches the work to the call that queued it. Returns false if that call is not held here.
    bool addWork(const TapWork& work);
    void addPart(const TapPart& part);
    /// Adds GPU work whose call was not seen. Such work is called "unannounced".
    void addUnannounced(const TapWork& work);
    void note(const TapPulse& pulse);
    /// Makes every held call ready for release. A call that has not returned is taken to end at `time`.
    void close(Nanos time);

    /// Sets the oldest call aside until it returns, so that later calls can be released. Null if there is no need.
    TappedCall* setAsideBlocked();
    /// The oldest call if it is ready for release, or else null.
    [[nodiscard]] const TappedCall* ready() const;
    /// Whether all GPU work of the oldest call has been reported.
    [[nodiscard]] bool oldestIsWhole() const;
    TappedCall pop();
    /// Takes the next unannounced work that was queued before the call `before`, or if that is null, before any call
    /// that is still to come.
    std::optional<TapWork> popUnannounced(const TappedCall* before);

    /// The time before which every call has been released, except those that were set aside.
    [[nodiscard]] Nanos goneUntil() const;
    /// The longest time for which unfinished GPU work has now been holding up a process's reports.
    [[nodiscard]] Nanos longestStandstill() const;
    [[nodiscard]] const std::list<TappedCall>& aside() const { return aside_; }
    [[nodiscard]] bool empty() const { return calls_.empty(); }

private:
    using Place = std::list<TappedCall>::iterator;

    /// The parts of a split launch that share a call key. Their kernels can be reported in any order, so each part is
    /// matched to its kernel only when it is released.
    struct Parts {
        std::size_t calls = 0;
        std::map<std::uint64_t, TapWork> work; ///< By TapWork::serial.
        std::map<std::uint32_t, TapPart> told; ///< By part number.
    };
    struct Reporter : TapPulse {
        Nanos movedAt{};
    };

    [[nodiscard]] Nanos reportedBy(std::uint32_t process, Nanos TapPulse::*mark = &TapPulse::reported) const;
    [[nodiscard]] bool isReporting(std::uint32_t process) const;
    /// The serial of some work that was queued with the oldest call's last operation, or after it.
    [[nodiscard]] std::optional<std::uint64_t> serialThatEndsOldest() const;

    std::list<TappedCall> calls_;
    std::list<TappedCall> aside_;
    std::vector<Place> open_;
    std::unordered_map<std::uint64_t, TappedCall*> queuers_;
    std::unordered_map<std::uint64_t, Parts> parts_;
    /// By TapPart::launch. Only a launch's first part is sure to have the program's whole grid.
    std::unordered_map<std::uint64_t, LaunchShape> firstShapes_;
    std::map<std::pair<std::uint64_t, std::uint64_t>, TapWork> unannounced_; ///< By key and serial.
    std::map<std::uint32_t, Reporter> pulses_;
    Nanos now_{};
    bool closed_ = false;
};

} // namespace qs
