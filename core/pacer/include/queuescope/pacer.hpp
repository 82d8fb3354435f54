// Sizes GPU launches so that each takes about a target time, on whatever GPU the program meets.
// Standard C++17; copy this file into your program.
//
// Copyright (c) 2026 The QueueScope authors. SPDX-License-Identifier: MIT
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <random>
#include <stdexcept>

namespace queuescope {

/// Every size is a multiple of `multiple`, from `minimum` to `maximum`.
struct SizeLimits {
    std::uint64_t minimum = 1;
    std::uint64_t maximum = std::uint64_t{1} << 52U;
    std::uint64_t multiple = 1;
};

// In this namespace, times are in targets.
namespace detail {

/// Below the target, since the launches in flight at a sudden slowdown cannot be called back.
inline constexpr double kAim = 0.75;
inline constexpr double kEndless = 1e300;

/// Tells whether a larger launch takes longer than a smaller one. The cost may change meanwhile, so the two take
/// turns, for as long as the noise leaves the answer in doubt.
class Comparison {
public:
    enum class Answer { NotYet, Flat, Steep };

    struct Question {
        std::uint64_t usual = 0; ///< Launched between the probes.
        std::uint64_t probe = 0;
        int leastProbes = 2;
        Answer harmless = Answer::NotYet; ///< Believed at its first sign, since it does no harm if it is wrong.
    };

    /// A time that was just measured is kept, if it can stand for the new usual size.
    void ask(Question question) {
        if (question.usual != question_.usual && question.usual != question_.probe)
            usualTime_ = 0;
        question_ = question;
        lead_ = 0;
        probes_ = untilProbe_ = sinceProbe_ = 0;
        fastestUsual_ = fastestProbe_ = kEndless;
    }
    void forgetTime() { usualTime_ = 0; }

    [[nodiscard]] const Question& question() const { return question_; }
    [[nodiscard]] double usualTime() const { return usualTime_; }
    [[nodiscard]] bool noisy() const { return variance_ > 0.003; }

    /// A caller who cuts sizes short, as at the end of a job, may never report the two that are compared.
    [[nodiscard]] bool stalled() const { return sinceProbe_ > 48; }

    /// One probe is out at a time. One that is not reported is sent again.
    std::uint64_t next() {
        if (usualTime_ == 0 || noiseSamples_ < 2 || untilProbe_-- > 0)
            return question_.usual;
        untilProbe_ = 8 + static_cast<int>(turns_() % 8);
        return question_.probe;
    }

    Answer done(std::uint64_t items, double time) {
        ++sinceProbe_;
        if (items == question_.usual) {
            if (usualTime_ > 0)
                noteNoise(std::log(time / usualTime_));
            usualTime_ = time;
        }
        if (usualTime_ == 0)
            return Answer::NotYet;
        fastestUsual_ = std::min(fastestUsual_, usualTime_);
        return items == question_.probe ? weigh(time) : Answer::NotYet;
    }

private:
    static constexpr double kStep = 0.693; ///< From one wave to two. Ratios are kept as logarithms.
    static constexpr int kMostProbes = 12;

    void noteNoise(double surprise) {
        noiseSamples_ = std::min(noiseSamples_ + 1, 16.0);
        variance_ += (std::min(surprise * surprise, 1.0) - variance_) / noiseSamples_;
    }

    Answer weigh(double time) {
        sinceProbe_ = 0;
        // Uneven turns, so that a cost with a rhythm cannot keep step with them.
        untilProbe_ = static_cast<int>(turns_() % 3);
        fastestProbe_ = std::min(fastestProbe_, time);
        const double sizes = std::log(static_cast<double>(question_.probe) / static_cast<double>(question_.usual));
        const double upwards = sizes > 0 ? 1 : -1;
        const double rise = upwards * std::log(time / usualTime_);
        if (const double unexplained = std::max(-rise, rise - std::max(kStep, std::fabs(sizes))); unexplained > 0.1)
            noteNoise(unexplained + kStep);
        // Halfway to the next step, or without noise halfway to a time that goes with the size.
        const double divide = std::min(kStep / 2, std::fabs(sizes) / 2 + 2 * std::sqrt(variance_) + 0.01);
        lead_ += std::clamp(rise - divide, -kStep, kStep);
        // Spikes spare the fastest launches, and a drift spares neighbours, so both must agree.
        const bool flat = upwards * std::log(fastestProbe_ / fastestUsual_) < divide;
        const Answer answer = flat ? Answer::Flat : Answer::Steep;
        const double lead = flat ? -lead_ : lead_;
        const bool proved = ++probes_ >= question_.leastProbes && lead > 5 * variance_;
        const bool hinted = answer == question_.harmless && lead > 0 && (!flat || rise > -kStep);
        return proved || hinted || probes_ == kMostProbes ? answer : Answer::NotYet;
    }

    Question question_;
    std::minstd_rand turns_;
    int untilProbe_ = 0;
    int sinceProbe_ = 0;
    int probes_ = 0;
    double usualTime_ = 0;
    double fastestUsual_ = 0;
    double fastestProbe_ = 0;
    double lead_ = 0; ///< Of "steep" over "flat".
    double variance_ = 0;
    double noiseSamples_ = 0;
};

/// A GPU runs a whole wave of items in the time of one, so time is a staircase in the size. This finds the width of
/// the first step: it doubles the size while the time stays flat, makes sure, and bisects.
class WaveSearch {
    using Answer = Comparison::Answer;

public:
    explicit WaveSearch(SizeLimits limits) : limits_(limits), wave_(limits.minimum) { tryDouble(); }

    [[nodiscard]] bool active() const { return phase_ != Phase::Idle; }
    [[nodiscard]] bool noisy() const { return comparison_.noisy(); }
    [[nodiscard]] bool proved() const { return steep_ > 0 && !noisy(); }
    /// The largest size known to be no slower than the smallest.
    [[nodiscard]] std::uint64_t wave() const { return wave_; }

    /// Checks the wave that was found, or whether a launch of this size and time still lies within the first.
    void recheck(std::uint64_t size, double time) {
        steep_ = 0;
        timeBefore_ = time;
        comparison_.forgetTime();
        lookBelow(size);
    }

    std::uint64_t next() { return comparison_.next(); }

    /// Takes every launch, whether or not the search is active.
    void done(std::uint64_t items, double time) {
        allowance_ += 0.004 * time;
        const double waveTime = time / std::ceil(static_cast<double>(items) / static_cast<double>(wave_));
        const bool dearer = std::min(items, wave_) > limits_.minimum && waveTime > std::max(1.0, 2 * slowestWave_);
        slowestWave_ = dearer || active() ? std::max(slowestWave_, waveTime) : slowestWave_;
        if (dearer && phase_ != Phase::Reproving)
            reprove();
        else if (phase_ == Phase::Reproving)
            judgeAgainstSmallest(items, time);
        else if (active())
            compare(items, time);
    }

private:
    enum class Phase { Idle, Doubling, Below, Bisecting, Nudging, Reproving };

    void compare(std::uint64_t items, double time) {
        if (items > usual() && items == probe() && time > 2 && comparison_.usualTime() < 2)
            allowance_ -= time;
        const bool tooShortToMatter = items == wave_ && items == limits_.minimum && time < 0.01;
        const bool tooLongToProbe = items == usual() && probe() > wave_ && time > 32;
        const bool mustShrink = usual() > wave_ && time > 2 * timeBefore_;
        if (tooShortToMatter || tooLongToProbe || mustShrink || comparison_.stalled())
            phase_ = Phase::Idle;
        else if (const Answer answer = comparison_.done(items, time); answer != Answer::NotYet)
            answer == Answer::Flat ? onFlat() : onSteep();
    }

    [[nodiscard]] std::uint64_t usual() const { return comparison_.question().usual; }
    [[nodiscard]] std::uint64_t probe() const { return comparison_.question().probe; }
    [[nodiscard]] std::uint64_t onGrid(std::uint64_t size) const {
        return std::clamp(size - size % limits_.multiple, limits_.minimum, limits_.maximum);
    }

    void enter(Phase phase, Comparison::Question question) {
        question.probe = onGrid(question.probe);
        comparison_.ask(question);
        phase_ = question.probe == question.usual ? Phase::Idle : phase;
    }

    /// After three doublings there is surely a wave, and a step too far is put right by the look below.
    void tryDouble() {
        enter(Phase::Doubling, {wave_, 2 * wave_, 2, wave_ >= 8 * limits_.minimum ? Answer::Flat : Answer::NotYet});
    }

    /// If a quarter of the size is no faster, the size lies within the first wave.
    void lookBelow(std::uint64_t size) {
        if (size > limits_.minimum)
            enter(Phase::Below, {size, (size + 3) / 4, 2, size > wave_ ? Answer::Steep : Answer::NotYet});
        else
            lookAbove();
    }

    void lookAbove() {
        if (steep_ == 0) {
            const bool worthIt = (wave_ > limits_.minimum || allowance_ >= 0) && upheld_ < 2;
            enter(Phase::Nudging, {wave_, wave_ + (worthIt ? std::max(wave_ / 16, limits_.multiple) : 0)});
            return;
        }
        const std::uint64_t half = (steep_ - wave_) / 2;
        enter(Phase::Bisecting, {wave_, wave_ + (half > wave_ / 256 ? half : 0), 1});
    }

    /// A flat step may have been only the fixed cost of a launch. So when it turns dearer, the size drops at once.
    void reprove() {
        comparison_.forgetTime();
        enter(Phase::Reproving, {limits_.minimum, wave_, 1, Answer::Steep});
    }

    void judgeAgainstSmallest(std::uint64_t items, double time) {
        // Each probe is a risk here, so one that was cut short counts, and none is sent where no spike explains the
        // gap.
        const Answer answer = comparison_.done(items > usual() ? probe() : usual(), time);
        if (answer == Answer::Flat) {
            lookAbove();
        } else if (answer == Answer::Steep || comparison_.stalled() || (items <= usual() && 8 * time < slowestWave_)) {
            wave_ = limits_.minimum;
            steep_ = 0;
            upheld_ = 0;
            slowestWave_ = comparison_.usualTime();
            tryDouble();
        }
    }

    void onFlat() {
        const std::uint64_t flat = std::max(usual(), probe());
        upheld_ = flat > wave_ ? 0 : upheld_;
        wave_ = flat;
        phase_ == Phase::Doubling || phase_ == Phase::Nudging ? tryDouble() : lookAbove();
    }

    void onSteep() {
        steep_ = std::max(usual(), probe());
        upheld_ += phase_ == Phase::Nudging ? 1 : 0;
        if (phase_ == Phase::Nudging || usual() > wave_)
            phase_ = Phase::Idle;
        else if (phase_ == Phase::Bisecting)
            lookAbove();
        else
            lookBelow(wave_ = phase_ == Phase::Below ? onGrid(wave_ / 2) : wave_);
    }

    SizeLimits limits_;
    Comparison comparison_;
    Phase phase_ = Phase::Idle;
    std::uint64_t wave_;
    std::uint64_t steep_ = 0; ///< The smallest size known to be slower.
    double timeBefore_ = 0;
    double slowestWave_ = 0;
    double allowance_ = 0; ///< For probes that run over twice the target when the usual size does not.
    int upheld_ = 0;       ///< How often a size just above the wave has proved slower.
};

/// Remembers slowdowns, and keeps launches small enough to stay under twice the target when one comes back.
class Caution {
public:
    void count(double time) {
        elapsed_ += time + kLostPerLaunch;
        spare_ = std::min(spare_ + kLossAllowed * (time + kLostPerLaunch) - kLostPerLaunch, 60.0);
    }

    /// `rate` is a launch's time for each item, and `expected` what it was before.
    void learn(double time, double rate, double expected) {
        cheap_ = cheap_ || rate < worstRate_ / 4;
        if (time < 0.5)
            return;
        if (rate > 1.6 * expected || time > 1.8) {
            // Each slowdown wears the record down a little, so that one freak does not stand for ever.
            worstRate_ = elapsed_ < rememberUntil_ ? 0.98 * worstRate_ : 0;
            // For so long that, if it comes back each time it is forgotten, it takes about 1% of the time.
            const double uncautious = std::max(time, kAim * rate / expected);
            rememberUntil_ = std::max(rememberUntil_, elapsed_ + std::min(200 * uncautious, 3000.0));
        }
        worstRate_ = std::max(worstRate_, rate);
        if (cheap_ && rate > worstRate_ / 2 && elapsed_ < rememberUntil_)
            noteOnset(elapsed_ - time);
    }

    void forget() { rememberUntil_ = 0; }

    /// The most units for the next launch, each of this many items.
    [[nodiscard]] double mostUnits(double unit, double rate) const {
        if (elapsed_ >= rememberUntil_)
            return kEndless;
        const double unitTime = unit * rate;
        const double affordable = std::ceil(kLostPerLaunch / kLossAllowed / unitTime);
        // At the worst cost a launch should take 1.6 targets, or nearly 2 where that keeps it affordable.
        const double fitting = 1 / (unit * worstRate_);
        const double careful =
            std::max({1.0, std::floor(1.6 * fitting), std::min(affordable, std::floor(1.95 * fitting))});
        if (careful >= affordable)
            return careful;
        // After a very large slowdown, launches that small lose more throughput than is allowed. So they are saved
        // for when the next one is due, once it has come back.
        if (onsets_ < 2)
            return affordable;
        const double gap = std::min(gap_, gapBefore_);
        const bool regular = std::fabs(gap_ - gapBefore_) < 0.05 * gap;
        const double dueFrom = regular ? 0.9 : 0.75;
        if (elapsed_ - lastOnset_ >= dueFrom * gap)
            return spare_ > 0 ? careful : affordable;
        const double reserve = 2 * (1 - dueFrom) * gap * (kLostPerLaunch / (careful * unitTime) - kLossAllowed);
        return spare_ > reserve ? careful : std::ceil((regular ? 0.5 : 0.25) / unitTime);
    }

private:
    static constexpr double kLostPerLaunch = 0.005; ///< 50 microseconds of a 10 ms target.
    static constexpr double kLossAllowed = 0.028;

    void noteOnset(double at) {
        // The time up to the first is only part of a gap.
        gapBefore_ = ++onsets_ > 2 ? gap_ : kEndless;
        gap_ = at - lastOnset_;
        lastOnset_ = at;
        cheap_ = false;
    }

    double elapsed_ = 0;
    double spare_ = 0; ///< The time that small launches may still lose.
    double worstRate_ = 0;
    double rememberUntil_ = 0;
    double lastOnset_ = 0;
    double gap_ = 0; ///< Between the last two onsets.
    double gapBefore_ = 0;
    std::uint64_t onsets_ = 0;
    bool cheap_ = true; ///< Since the last onset, the cost has been far below the worst.
};

} // namespace detail

/// Starts at the smallest size, grows at most twofold over what has been measured, shrinks at once, and remembers
/// slow launches. It cannot foresee a cost that it has never seen. Use it from one thread at a time.
class Pacer {
public:
    /// Throws std::invalid_argument unless the target is positive and the limits allow some size.
    template <class Rep, class Period>
    explicit Pacer(std::chrono::duration<Rep, Period> target, SizeLimits limits = {})
        : target_(std::chrono::duration<double>(target).count()), limits_(onGrid(limits)), search_(limits_) {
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
        const double time = std::clamp(seconds / target_, 1e-9, 1e9);
        caution_.count(time);
        searchOn(items, time);
        // A job's short last chunk says little about cost.
        if (!search_.active() && (rate_ == 0 || items >= std::min(lastItems_, pacedSize()) / 4 || time > 1))
            pace(std::min(items, limits_.maximum), time);
    }

private:
    static SizeLimits onGrid(SizeLimits limits) {
        const std::uint64_t step = limits.multiple;
        const std::uint64_t most = step == 0 ? 0 : std::min(limits.maximum, SizeLimits{}.maximum) / step * step;
        if (most == 0 || limits.minimum > most)
            throw std::invalid_argument("queuescope::Pacer: no size fits the limits");
        return {(std::max<std::uint64_t>(limits.minimum, 1) + step - 1) / step * step, most, step};
    }

    /// Sizes are whole waves, where waves matter.
    [[nodiscard]] std::uint64_t unit() const {
        return search_.wave() > limits_.minimum ? search_.wave() : limits_.multiple;
    }

    [[nodiscard]] std::uint64_t pacedSize() const {
        if (rate_ == 0)
            return limits_.minimum;
        const auto items = static_cast<double>(unit());
        const double unitTime = rate_ * items;
        double units = std::floor(detail::kAim / unitTime);
        // With few units to a launch, rounding down alone would fall far short of the target.
        if (units * unitTime < 0.72 && (units + 1) * unitTime <= 1.1)
            ++units;
        units = std::min(
            {units, caution_.mostUnits(items, rate_), std::round(2 * static_cast<double>(lastItems_) / items)});
        return std::clamp(static_cast<std::uint64_t>(std::max(units, 1.0)) * unit(), limits_.minimum, limits_.maximum);
    }

    void searchOn(std::uint64_t items, double time) {
        const std::uint64_t waveBefore = search_.wave();
        search_.done(items, time);
        // Costs for each item were worked out from the old wave.
        if (search_.wave() != waveBefore) {
            rate_ = lastRate_ = 0;
            caution_.forget();
            doubts_ = 0;
        }
    }

    void pace(std::uint64_t items, double time) {
        const std::uint64_t wave = search_.wave() > limits_.minimum ? search_.wave() : 1;
        const std::uint64_t paidFor = (items + wave - 1) / wave * wave;
        const double rate = time / static_cast<double>(paidFor);
        const bool jumped = std::fabs(rate - lastRate_) > 0.25 * rate;
        if (items > lastItems_ || time < 0.7 * levelTime_ || time > 2 * levelTime_) {
            levelItems_ = items;
            levelTime_ = time;
        }
        caution_.learn(time, rate, rate_ > 0 ? rate_ : rate);
        rate_ = std::max(rate, std::min((rate + rate_) / 2, 1.2 * std::max(rate, lastRate_)));
        lastRate_ = rate;
        lastItems_ = items % unit() == 0 ? items : std::max(items, lastItems_); // A size that was cut short.
        if (shrinksInVain(items, time) || waveIsInDoubt(items, time, jumped))
            search_.recheck(pacedSize(), time);
    }

    /// Launches that stay as long while they shrink may be on a step of the staircase.
    bool shrinksInVain(std::uint64_t items, double time) {
        const bool inVain = items > search_.wave() && items < levelItems_ / 4 && time > 0.15;
        levelItems_ = inVain ? items : levelItems_;
        return inVain;
    }

    /// Noise can mislead the search, so its result is checked again each time that the doubts have doubled.
    bool waveIsInDoubt(std::uint64_t items, double time, bool jumped) {
        const bool cannotShrink = items == search_.wave() && pacedSize() == items;
        const bool doubtful = cannotShrink ? jumped || !search_.proved() : search_.noisy() && time < 2;
        doubts_ += doubtful ? 1 : 0;
        return doubtful && doubts_ >= 16 && (doubts_ & (doubts_ - 1)) == 0;
    }

    double target_; ///< In seconds. Other times are in targets.
    SizeLimits limits_;
    detail::WaveSearch search_;
    detail::Caution caution_;
    double rate_ = 0; ///< The time for an item.
    double lastRate_ = 0;
    std::uint64_t lastItems_ = 0;
    /// Since a launch of this size and time, none was larger, or of a very different time.
    std::uint64_t levelItems_ = 0;
    double levelTime_ = 0;
    std::uint64_t doubts_ = 0;
};

} // namespace queuescope
