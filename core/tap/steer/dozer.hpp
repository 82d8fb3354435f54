#pragma once

#include "core/base/time.hpp"

#include <algorithm>
#include <utility>

namespace qs::tap {

/// Learns how long one wait of a program takes, to sleep through most of it and spin for the rest.
class Dozer {
public:
    [[nodiscard]] Nanos usual() const { return std::min(last_, beforeLast_); }

    /// How long to sleep before asking again. `lateness` is how long after its time a sleep tends to end.
    [[nodiscard]] Nanos sleepAt(Nanos elapsed, Nanos lateness) const {
        const Nanos expected = usual();
        const Nanos margin = lateness + kLeastMargin + expected / 200;
        // Long sleeps are cut up, in case this wait is a short one.
        if (const Nanos left = expected - margin - elapsed; left > 0ns)
            return std::min(left, std::clamp<Nanos>(elapsed / 4, 2ms, 20ms));
        return elapsed < expected + 2 * margin ? 0ns : backOff(elapsed);
    }

    /// The work ended between these two times after the wait began.
    void ended(Nanos lastBusy, Nanos firstDone) {
        const Nanos expected = usual();
        const bool isAsUsual = std::chrono::abs(lastBusy - expected) <= expected / 8;
        steadyWaits_ = isAsUsual ? std::min(steadyWaits_ + 1, kSteady) : std::min<std::int64_t>(steadyWaits_, 0);
        const bool overslept = firstDone - lastBusy > kLeastMargin && lastBusy < expected;
        // It may have ended a little early or very early, so each such wait in a row takes twice as much off.
        cut_ = overslept ? std::max(2 * cut_, expected / 64) : 0ns;
        beforeLast_ =
            std::exchange(last_, overslept ? std::max(std::min(expected, firstDone) - cut_, lastBusy) : lastBusy);
    }

    /// Whether the last stretch may be left to the program's own call, which sees the end some microseconds sooner but
    /// cannot be put to sleep again.
    [[nodiscard]] bool mayLeaveToCall() const { return steadyWaits_ == kSteady && usual() >= 500us && usual() <= 5ms; }

    /// After a call that spun on for long, a hundred times as much waiting passes before the next is left to spin.
    void endedInCall(Nanos took) {
        const std::int64_t penalty = took > 2 * usual() ? 100 * (took / std::max<Nanos>(usual(), 1us)) : 0;
        ended(took, took);
        steadyWaits_ -= penalty;
    }

    /// For a wait whose end is not known. It lengthens that by a thirtieth at most.
    static Nanos backOff(Nanos elapsed) { return std::clamp<Nanos>(elapsed / 32, 30us, 2ms); }

private:
    static constexpr Nanos kLeastMargin = 40us;
    static constexpr std::int64_t kSteady = 8;

    Nanos last_{};
    Nanos beforeLast_{};
    Nanos cut_{};
    std::int64_t steadyWaits_ = 0;
};

} // namespace qs::tap
