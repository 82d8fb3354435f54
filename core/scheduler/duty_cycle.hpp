#pragma once

#include "core/model/settings/steering.hpp"

#include <algorithm>
#include <utility>

namespace qs::scheduler {

/// Keeps the time in which the GPU is busy to a share of all time. The program works for a turn, and then rests until
/// the GPU has been idle for as long as that turn calls for.
class DutyCycle {
public:
    /// A rest begins after this much work, and as much again may be queued by then. So a turn fits a frame at 60 Hz.
    static constexpr Nanos kHalfTurn = Steering::kLongestWithShare;
    /// How often to check whether the GPU is busy. This measures a turn to within a fiftieth.
    static constexpr Nanos kTimeBetweenLooks = 500us;

    /// Notes a sample of the GPU's state, which may have changed at any time since the last. `share` is between 0 and
    /// 1, exclusive.
    void noteLook(bool isBusy, double share, Nanos now) {
        account((static_cast<double>(wasBusy_) + static_cast<double>(isBusy)) / 2, share, now);
        wasBusy_ = isBusy;
    }

    /// Notes the GPU's state, when any change in it is known to have happened just now.
    void noteChange(bool isBusy, double share, Nanos now) {
        account(static_cast<double>(std::exchange(wasBusy_, isBusy)), share, now);
    }

    [[nodiscard]] bool isResting() const { return isResting_; }

    /// How much longer the rest lasts, if the GPU stays idle.
    [[nodiscard]] Nanos restLeft(double share) const { return scaled(excess_, 1 / share); }

    /// Once the GPU is idle in a rest, nothing starts before the rest ends.
    [[nodiscard]] Nanos timeToNextLook(double share) const {
        return isResting_ && !wasBusy_ ? std::clamp(restLeft(share), kTimeBetweenLooks, kHalfTurn / 2)
                                       : kTimeBetweenLooks;
    }

    /// Whether more looks at an idle GPU would change nothing.
    [[nodiscard]] bool isSettled() const { return !wasBusy_ && isRested_; }

private:
    void account(double busy, double share, Nanos now) {
        // Where notes are far apart, the process was suspended or had no work, and nothing is known of the time
        // between.
        const Nanos elapsed = std::min(now - std::exchange(notedAt_, now), kHalfTurn);
        const Nanos most = scaled(kHalfTurn, 1 - share);
        // A rest that ends late is made up for, but a long idle time is not saved up.
        excess_ = std::max(excess_ + scaled(elapsed, busy - share), -most);
        isResting_ = excess_ > (isResting_ ? 0ns : most);
        isRested_ = excess_ == -most;
    }

    Nanos excess_{}; ///< How much longer the GPU has been busy than its share allows.
    Nanos notedAt_{};
    bool wasBusy_ = false;
    bool isResting_ = false;
    bool isRested_ = true;
};

} // namespace qs::scheduler
