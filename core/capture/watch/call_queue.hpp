#pragma once

#include "core/capture/watch/stream_order.hpp"

#include <list>
#include <unordered_map>

namespace qs {

struct TappedCall {
    TapEnter enter;
    std::uint64_t range = 0; ///< A hash.
    std::optional<TapReturn> returned{};
    std::vector<TapWork> work{};
    bool setAside = false;
    std::optional<StreamOrder::Frontier> awaited{}; ///< Noted when a wait is set aside.
    std::optional<TapPart> part{};

    /// Of as much as has ended.
    [[nodiscard]] Nanos timeOfWork() const;
};

/// What a call queued is known only when CUPTI reports it. This holds calls back until then, and lets them go in the
/// order in which they began.
class CallQueue {
public:
    void enter(const TapEnter& enter, std::uint64_t range);
    void leave(const TapReturn& returned);
    /// Returns false if no call here queued it.
    bool addWork(const TapWork& work);
    void addPart(const TapPart& part);
    /// For work whose call was not seen.
    void addUnannounced(const TapWork& work);
    void note(const TapPulse& pulse);
    /// All that is held may go. A call that has not returned ends at this time.
    void close(Nanos time);

    /// Takes a call that has not returned out of the way of later ones, until it does. Null if there is no need.
    TappedCall* setAsideBlocked();
    /// The oldest call, if all is known of it.
    [[nodiscard]] const TappedCall* ready() const;
    /// Whether that call's process has reported all of its work.
    [[nodiscard]] bool oldestIsWhole() const;
    TappedCall pop();
    /// The next work with no call that was queued before this call, or with null, before any that is still to come.
    std::optional<TapWork> popUnannounced(const TappedCall* before);

    /// All that began before this has gone, but for what was set aside.
    [[nodiscard]] Nanos goneUntil() const;
    /// The longest that a process has been kept from reporting by some work that has not ended.
    [[nodiscard]] Nanos longestStandstill() const;
    [[nodiscard]] const std::list<TappedCall>& aside() const { return aside_; }
    [[nodiscard]] bool empty() const { return calls_.empty(); }

private:
    using Place = std::list<TappedCall>::iterator;

    /// The parts that share a key. Their work can come in any order, so each takes its own only as it goes.
    struct Parts {
        std::size_t calls = 0;
        std::map<std::uint64_t, TapWork> work; ///< By serial.
        std::map<std::uint32_t, TapPart> told; ///< By number.
    };
    struct Reporter : TapPulse {
        Nanos movedAt{};
    };

    [[nodiscard]] Nanos reportedBy(std::uint32_t process, Nanos TapPulse::*mark = &TapPulse::reported) const;
    [[nodiscard]] bool isReporting(std::uint32_t process) const;
    /// Of work that was queued with the oldest call's last, or after it.
    [[nodiscard]] std::optional<std::uint64_t> serialThatEndsOldest() const;

    std::list<TappedCall> calls_;
    std::list<TappedCall> aside_;
    std::vector<Place> open_;
    std::unordered_map<std::uint64_t, TappedCall*> queuers_;
    std::unordered_map<std::uint64_t, Parts> parts_;
    std::map<std::pair<std::uint64_t, std::uint64_t>, TapWork> unannounced_; ///< By key and serial.
    std::map<std::uint32_t, Reporter> pulses_;
    Nanos now_{};
    bool closed_ = false;
};

} // namespace qs
