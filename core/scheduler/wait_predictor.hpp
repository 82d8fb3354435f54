#pragma once

#include "core/scheduler/call.hpp"

#include <algorithm>
#include <utility>

namespace qs::scheduler {

/// Learns how long one wait of a program takes, to sleep through most of it and spin for the rest.
class WaitPredictor {
public:
    [[nodiscard]] Nanos usual() const { return std::min(last_, beforeLast_); }

    /// How long to sleep before asking again. `lateness` is how long after its time a sleep tends to end, and
    /// `inFlight` how long the awaited work should take by its kernels' timings.
    [[nodiscard]] Nanos sleepAt(Nanos elapsed, Nanos lateness, Nanos inFlight) const {
        const Nanos expected = usual();
        const Nanos margin = lateness + kLeastMargin + expected / 200;
        // Long sleeps are cut up, in case this wait is a short one.
        if (const Nanos left = expected - margin - elapsed; left > 0ns)
            return std::min(left, std::clamp<Nanos>(elapsed / 4, 2ms, 20ms));
        if (elapsed < expected + 2 * margin)
            return 0ns;
        // That time is too rough to spin by, but it is worth asking more often around it.
        return timeBetweenLooks(std::clamp(2 * std::chrono::abs(inFlight - elapsed), elapsed / 4, elapsed));
    }

    /// The work ended between these two times after the wait began.
    void ended(Nanos lastBusy, Nanos firstDone) {
        const Nanos expected = usual();
        const bool overslept = firstDone - lastBusy > kLeastMargin && lastBusy < expected;
        // It may have ended a little early or very early, so each such wait in a row takes twice as much off.
        cut_ = overslept ? std::max(2 * cut_, expected / 64) : 0ns;
        beforeLast_ =
            std::exchange(last_, overslept ? std::max(std::min(expected, firstDone) - cut_, lastBusy) : lastBusy);
    }

private:
    static constexpr Nanos kLeastMargin = 25us;

    Nanos last_{};
    Nanos beforeLast_{};
    Nanos cut_{};
};

/// Decides whether a thread cuts a sleep into short ones. A core that idles for longer loses its caches, and the
/// program's next launch then takes up to 40 µs more.
class ShortSleeps {
public:
    /// Even with its lateness, a sleep ends within the 200 µs after which a virtual machine's host takes the core.
    static constexpr Nanos kLength = 120us;

    [[nodiscard]] bool suits(Nanos usualWait, Nanos lateness) const {
        // After a longer wait, cold caches cost under 1% of the speed.
        constexpr Nanos kLongestWait = 10ms;
        return usualWait <= kLongestWait && lateness < kLength && credit_ >= 0ns;
    }

    /// Notes what short sleeps cost. If they use more than a twentieth of a core, they are given up for good.
    void slept(Nanos wall, Nanos cpu) { credit_ = std::min(credit_ + wall / 20 - cpu, kMostCredit); }

private:
    static constexpr Nanos kMostCredit = 2ms;

    Nanos credit_ = kMostCredit;
};

} // namespace qs::scheduler
