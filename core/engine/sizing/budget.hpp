#pragma once

#include "core/engine/work/work.hpp"
#include "core/model/prediction.hpp"
#include "core/model/settings/settings.hpp"

namespace qs {

/// What the guard allows under one setting. It takes every batch to count whole, whether or not the card preempts.
class Budget {
public:
    Budget(const Watchdog& watchdog, const Settings& settings, const Work& work)
        : limit_(settings.unguarded ? std::nullopt : watchdog.limit), margin_(watchdog.margin()),
          oneItem_(work.costs ? work.costs->oneItem : 0ns), builtIn_(work.traits.builtIn || settings.unguarded),
          pilesCount_(limit_ && (watchdog.batched || !work.runsSideBySide() || settings.streams == 1)) {}

    /// The budget for settings that, left to themselves, would queue at most this much.
    [[nodiscard]] Budget forBacklog(Nanos backlog) const {
        Budget budget = *this;
        budget.fitsAsAsked_ = backlog <= ceiling();
        return budget;
    }

    [[nodiscard]] bool guarded() const { return limit_.has_value(); }
    /// The margin that the verdict uses.
    [[nodiscard]] Nanos margin() const { return margin_; }

    /// The most that one launch may be predicted to take.
    [[nodiscard]] Nanos ceiling() const { return ceilingFor(oneItem_); }

    /// A user's kernel cannot be cut, so it gets less; with no watchdog, only as much as Stop can wait for. Where even
    /// one item takes longer, there is room for two, to learn whether they run side by side.
    [[nodiscard]] Nanos ceilingFor(Nanos oneItem) const {
        if (builtIn_)
            return limit_ ? *limit_ / 4 : kLongestChunk * 11 / 10;
        return limit_ ? std::clamp(scaled(oneItem, 2.2), *limit_ / 40, margin_) : 1s;
    }

    /// The most that all unfinished launches together may be predicted to take. Where only the guard bounds the queue,
    /// the queue fills right up to this, so a little is left for the prediction's error.
    [[nodiscard]] Nanos pile() const {
        if (builtIn_)
            return pilesCount_ ? ceiling() * (fitsAsAsked_ ? 50 : 49) / 50 : Nanos::max();
        return limit_ ? 0ns : ceiling();
    }

    /// When a launch submitted now is cut, on the device's busy clock.
    [[nodiscard]] Word deadline(Mailbox& mailbox) const {
        return pilesCount_ ? loadWord(mailbox.busy) + static_cast<Word>(limit_->count() / 2) : kNoDeadline;
    }

private:
    std::optional<Nanos> limit_;
    Nanos margin_;
    Nanos oneItem_;
    bool builtIn_;
    /// Whether unfinished launches add up against the limit. They do not for timer kernels in several streams, where
    /// the watchdog times each launch by itself: each ends by its own clock.
    bool pilesCount_;
    bool fitsAsAsked_ = false;
};

} // namespace qs
