// Sizes GPU launches so that each takes about a target time, on whatever GPU the program meets.
// Standard C++17; copy this file into your program.
//
// Copyright (c) 2026 The QueueScope authors. SPDX-License-Identifier: MIT
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <stdexcept>

namespace queuescope {

/// Every size is a multiple of `multiple`, from `minimum` to `maximum`.
struct SizeLimits {
    std::uint64_t minimum = 1;
    std::uint64_t maximum = std::uint64_t{1} << 52U;
    std::uint64_t multiple = 1;
};

namespace detail {

/// A GPU runs a whole wave of items in the time of one, so time is a staircase in the size. This finds the width of
/// the first step: it times the smallest launch, doubles the size while the time stays flat, and then bisects.
class WaveSearch {
public:
    WaveSearch(SizeLimits limits, double target) : limits_(limits), target_(target), flat_(limits.minimum) {}

    /// A size whose time is already known saves the doubling, if it proves to be flat.
    void restart(std::uint64_t knownSize, double knownTime) {
        *this = WaveSearch(limits_, target_);
        knownSize_ = knownSize;
        knownTime_ = knownTime;
    }

    [[nodiscard]] bool active() const { return active_; }
    /// The largest size that is no slower than the smallest, and its time: zero where waves are too short to matter.
    [[nodiscard]] std::uint64_t wave() const { return flat_; }
    [[nodiscard]] double waveTime() const { return flatTime_; }

    /// One probe is out at a time. One that is never reported is sent again.
    std::uint64_t next() { return probe_ != 0 && sinceProbe_++ % 16 == 0 ? probe_ : flat_; }

    /// Returns whether the launch was one of the search's.
    bool done(std::uint64_t items, double time) {
        if (probe_ == 0 && items == flat_)
            measureBase(time);
        else if (items == probe_)
            judgeProbe(time);
        else
            return items == flat_;
        return true;
    }

private:
    [[nodiscard]] bool isFlat(double time) const { return time < 1.5 * base_; }

    void measureBase(double time) {
        // Steps this short do not matter.
        if (time < target_ / 30) {
            active_ = false;
            return;
        }
        baseSamples_.at(samples_++) = time;
        if (samples_ < baseSamples_.size())
            return;
        std::sort(baseSamples_.begin(), baseSamples_.end());
        flatTime_ = base_ = baseSamples_[1];
        if (knownSize_ > flat_ && isFlat(knownTime_)) {
            flat_ = knownSize_;
            flatTime_ = knownTime_;
        }
        chooseProbe();
    }

    void judgeProbe(double time) {
        if (isFlat(time)) {
            flat_ = probe_;
            flatTime_ = time;
        } else if (steep_ == 0 && !doubted_ && std::fabs(time / base_ - 2) > 0.15) {
            doubted_ = true; // Not the next step up, so it may have been a spike.
            sinceProbe_ = 0;
            return;
        } else {
            steep_ = probe_;
        }
        chooseProbe();
    }

    void chooseProbe() {
        const std::uint64_t wanted = steep_ == 0 ? std::min(2 * flat_, limits_.maximum) : flat_ + (steep_ - flat_) / 2;
        probe_ = wanted - wanted % limits_.multiple;
        sinceProbe_ = 0;
        doubted_ = false;
        // Beside very long steps a probe would itself be a risk.
        active_ = probe_ > flat_ + flat_ / 200 && base_ <= 32 * target_;
    }

    SizeLimits limits_;
    double target_;
    std::uint64_t flat_;
    std::uint64_t steep_ = 0;
    std::uint64_t probe_ = 0;
    std::uint64_t knownSize_ = 0;
    std::uint64_t sinceProbe_ = 0;
    double knownTime_ = 0;
    double base_ = 0;
    double flatTime_ = 0;
    std::array<double, 3> baseSamples_{};
    std::size_t samples_ = 0;
    bool doubted_ = false;
    bool active_ = true;
};

} // namespace detail

/// Starts at the smallest size, grows at most twofold over what has been measured, shrinks at once, and remembers
/// slow launches. It cannot foresee a cost that it has never seen. Use it from one thread at a time.
class Pacer {
public:
    /// Throws std::invalid_argument unless the target is positive and the limits allow some size.
    template <class Rep, class Period>
    explicit Pacer(std::chrono::duration<Rep, Period> target, SizeLimits limits = {})
        : target_(std::chrono::duration<double>(target).count()), limits_(onGrid(limits)), search_(limits_, target_),
          unit_(limits_.multiple), basis_(limits_.minimum) {
        if (!std::isfinite(target_) || target_ <= 0)
            throw std::invalid_argument("queuescope::Pacer: the target time must be positive");
    }

    /// Items for the next launch, at least 1.
    std::uint64_t next() { return search_.active() ? search_.next() : pacedSize(); }

    /// Reports a launch's GPU time. Reports may lag behind next(), and `items` may be fewer than it gave.
    template <class Rep, class Period>
    void done(std::uint64_t items, std::chrono::duration<Rep, Period> gpuTime) {
        const double seconds = std::chrono::duration<double>(gpuTime).count();
        if (items == 0 || !std::isfinite(seconds) || seconds < 0)
            return;
        const double time = std::max(seconds, 1e-9);
        elapsed_ += time;
        overlong_ += time > 2 * target_ ? time : 0;
        if (search_.active() && search_.done(items, time)) {
            if (!search_.active())
                adoptWave(items, time);
        } else if (rate_ == 0 || items >= std::min(basis_, pacedSize()) / 4 ||
                   time > target_) { // A job's short last chunk says little about cost.
            learn(items, time);
            watchForWaves(items, time);
        }
    }

private:
    static constexpr double kAim = 0.8;
    /// Caution stops here, where 50 microseconds lost per launch cost under 3% of a 10 ms target's throughput.
    static constexpr double kShortestCautious = 0.18;

    static SizeLimits onGrid(SizeLimits limits) {
        const std::uint64_t step = limits.multiple;
        const std::uint64_t most = step == 0 ? 0 : std::min(limits.maximum, SizeLimits{}.maximum) / step * step;
        if (most == 0 || limits.minimum > most)
            throw std::invalid_argument("queuescope::Pacer: no size fits the limits");
        return {(std::max<std::uint64_t>(limits.minimum, 1) + step - 1) / step * step, most, step};
    }

    [[nodiscard]] std::uint64_t pacedSize() const {
        const auto unit = static_cast<double>(unit_);
        const double unitTime = rate_ * unit;
        const double time = allowedTime();
        double units = std::floor(time / unitTime);
        // With few units to a launch, rounding down alone would fall far short of the target.
        if (time >= kAim * target_ && units * unitTime < 0.72 * target_ && (units + 1) * unitTime <= 1.1 * target_)
            ++units;
        units = std::max(1.0, std::min(units, std::floor(2 * static_cast<double>(basis_) / unit)));
        return std::clamp(static_cast<std::uint64_t>(units) * unit_, limits_.minimum, limits_.maximum);
    }

    /// How long the next launch should take at today's cost, so that it stays short at the worst cost remembered.
    [[nodiscard]] double allowedTime() const {
        if (elapsed_ > rememberUntil_)
            return kAim * target_;
        const double safe = target_ * rate_ / worstRate_;
        // Throughput gives way only if the two launches in flight at the next slowdown would take slow time past 3%.
        const double nextSlowdown = 2 * kShortestCautious * target_ * worstRate_ / rate_;
        const bool tooManySlow = overlong_ + nextSlowdown > 0.03 * std::max(elapsed_, 2000 * target_);
        return std::min(kAim * target_, tooManySlow ? 1.9 * safe : std::max(1.6 * safe, kShortestCautious * target_));
    }

    void learn(std::uint64_t items, double time) {
        const double rate = time / static_cast<double>(items);
        const bool remembering = elapsed_ <= rememberUntil_;
        if (rate > 1.6 * rate_ && rate_ > 0 && time > target_ / 2) {
            // Remembered for so long that, if it comes back each time it is forgotten, it takes under 1% of the time.
            const double unpaced = kAim * target_ * rate / rate_;
            worstRate_ = remembering ? std::max(rate, 0.98 * worstRate_) : rate;
            rememberUntil_ = std::max(rememberUntil_, elapsed_ + std::min(200 * unpaced, 3000 * target_));
        } else if (remembering) {
            worstRate_ = std::max(worstRate_, time > target_ / 2 ? rate : 0);
        }
        rate_ = std::max(rate, std::min((rate + rate_) / 2, 1.2 * std::max(rate, lastRate_)));
        lastRate_ = rate;
        basis_ = std::min(items, limits_.maximum);
    }

    /// Launches that stay long while they shrink, or that cannot shrink, may be on a step of the staircase.
    void watchForWaves(std::uint64_t items, double time) {
        if (time <= kAim * target_ || search_.active()) {
            longInARow_ = slowWavesInARow_ = 0;
            return;
        }
        if (longInARow_++ == 0 || std::fabs(time / firstLongTime_ - 1) > 0.25) {
            longInARow_ = 1;
            firstLongSize_ = items;
            firstLongTime_ = time;
        }
        const bool pinned = items <= std::max(unit_, limits_.minimum);
        const bool shrinkingInVain = longInARow_ >= 5 && items < firstLongSize_ - firstLongSize_ / 5;
        slowWavesInARow_ =
            pinned && items > limits_.minimum && time > 1.5 * search_.waveTime() ? slowWavesInARow_ + 1 : 0;
        const bool dueAgain = pinned && longInARow_ >= recheckAfter_;
        if (shrinkingInVain || slowWavesInARow_ >= 3 || dueAgain) {
            search_.restart(firstLongSize_, time);
            recheckAfter_ *= dueAgain ? 4 : 1;
            longInARow_ = slowWavesInARow_ = 0;
        }
    }

    void adoptWave(std::uint64_t lastItems, double lastTime) {
        if (search_.waveTime() > 0) {
            basis_ = search_.wave();
            unit_ = basis_ > limits_.minimum ? basis_ : limits_.multiple;
            rate_ = search_.waveTime() / static_cast<double>(basis_);
            rememberUntil_ = 0;
            return;
        }
        unit_ = limits_.multiple;
        if (rate_ == 0)
            learn(lastItems, lastTime);
    }

    double target_; ///< Times are in seconds.
    SizeLimits limits_;
    detail::WaveSearch search_;
    std::uint64_t unit_;  ///< Sizes are whole waves, where waves matter.
    std::uint64_t basis_; ///< The size measured last.
    double rate_ = 0;     ///< Seconds for an item.
    double lastRate_ = 0;
    double worstRate_ = 0;
    double firstLongTime_ = 0;
    double rememberUntil_ = 0;
    double elapsed_ = 0;
    double overlong_ = 0;
    std::uint64_t longInARow_ = 0;
    std::uint64_t slowWavesInARow_ = 0;
    std::uint64_t firstLongSize_ = 0;
    std::uint64_t recheckAfter_ = 200;
};

} // namespace queuescope
