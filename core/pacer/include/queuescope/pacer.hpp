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
#include <numeric>
#include <random>
#include <stdexcept>
#include <vector>

namespace queuescope {

/// Every size is a multiple of `multiple`, from `minimum` to `maximum`.
struct SizeLimits {
    std::uint64_t minimum = 1;
    std::uint64_t maximum = std::uint64_t{1} << 52U;
    std::uint64_t multiple = 1;
};

// In this namespace, times are in targets and sizes in multiples.
namespace detail {

/// Below the target, since the launches in flight at a sudden slowdown cannot be called back.
inline constexpr double kAim = 0.75;
inline constexpr double kEndless = 1e300;

/// How likely a cost is after the costs before it. It may resemble the last one, their trend, or any recent one; each
/// closely, roughly or loosely; or nothing. How often each of these holds is learnt as the launches come.
class Noise {
public:
    /// The newest first.
    using Costs = std::array<double, 9>;
    using Parts = std::array<double, 10>;

    Noise() { shares_.fill(0.1); }

    /// The likelihood of `costs[0]`, in parts that add up. `count` is at least 2.
    [[nodiscard]] Parts likelihood(const Costs& costs, std::size_t count) const {
        Parts parts{};
        const auto resemble = [&](std::size_t part, double expected, double share) {
            const double apart = (costs[0] - expected) * (costs[0] - expected) / (costs[0] * expected);
            for (const double width : {0.02, 0.15, 0.7}) {
                // Student's t on a logarithmic scale.
                const double spread = width * width + apart;
                parts[part++] += share * 0.64 * width * width * width / (spread * spread);
            }
        };
        resemble(0, costs[1], 1);
        // Only a gentle trend, or a time that doubles with the size would pass for one.
        resemble(3, costs[1] * std::clamp(count > 2 ? costs[1] / costs[2] : 1, 0.8, 1.25), 1);
        for (std::size_t age = 1; age < count; ++age)
            resemble(6, costs[age], 1 / static_cast<double>(count - 1));
        parts.back() = 0.15;
        for (std::size_t part = 0; part < parts.size(); ++part)
            parts[part] *= shares_[part];
        return parts;
    }

    /// Returns how much of a surprise the launch was, from 0 to 1.
    double learn(const Parts& parts) {
        const double whole = sum(parts);
        samples_ = std::min(samples_ + 1, 32.0);
        for (std::size_t part = 0; part < parts.size(); ++part)
            shares_[part] += (parts[part] / whole + 0.003 - shares_[part]) / samples_;
        return 1 - (parts[0] + parts[3] + parts[6]) / whole;
    }

    static double sum(const Parts& parts) { return std::accumulate(parts.begin(), parts.end(), 0.0); }

private:
    Parts shares_{};
    double samples_ = 2;
};

/// A GPU runs a whole wave of items in the time of one, so time is a staircase in the size. Noise and a changing cost
/// hide its steps, so nothing is ever concluded: each guess at the wave has a weight, which every launch revises.
class WaveBelief {
public:
    WaveBelief(double smallest, double largest) {
        guesses_.reserve(2 * kMostGuesses);
        guesses_.push_back({smallest, smallest, 0.3});
        // Few GPUs are filled by two or four of the smallest launches.
        for (int octave = 0; octave < 32 && guesses_.back().most < largest; ++octave)
            guesses_.push_back({guesses_.back().most + 1, 2 * guesses_.back().most,
                                (octave < 2 ? 0.005 : 0.07) * std::pow(0.92, octave)});
        doubt(1);
    }

    /// The wave below which this share of the weight lies. It errs low, since a size over the wave pays for two.
    [[nodiscard]] double waveAt(double share) const {
        auto guess = guesses_.begin();
        for (; share >= guess->weight && guess + 1 != guesses_.end(); ++guess)
            share -= guess->weight;
        const double within = guess->settled() ? 0 : 0.6 * std::min(share / guess->weight, 1.0);
        return std::round(guess->least * std::pow(guess->most / guess->least, within));
    }

    /// Gives this much weight back to what was believed at the start.
    void doubt(double share) {
        double sum = 0;
        for (Guess& guess : guesses_) {
            guess.weight += plausible(guess) ? share * guess.prior : 0;
            sum += guess.weight;
        }
        for (Guess& guess : guesses_)
            guess.weight /= sum;
    }

    void learn(double size, double time) {
        std::copy_backward(recent_.begin(), recent_.end() - 1, recent_.end());
        recent_.front() = {size, time};
        count_ = std::min(count_ + 1, recent_.size());
        quickest_ = size <= guesses_.front().most ? time : std::min(quickest_, time);
        if (count_ < 2)
            return;
        splitAtSteps(size);
        while (guesses_.size() > kMostGuesses)
            mergeLightest();
        // Where launches stay over twice the target, a wave that was missed costs nearly everything.
        const bool stuck = time > 2 && recent_[1].time > 2;
        doubt((stuck ? 3e-3 : 1e-4) * noise_.learn(reweigh()));
    }

private:
    static constexpr std::size_t kMostGuesses = 64;

    /// That the wave is from `least` to `most`. The first guess is that there is no wave to speak of.
    struct Guess {
        double least = 0;
        double most = 0;
        double prior = 0;
        double weight = 0;
        double sharp = 0.5; ///< The chance that time rises in steps after the first wave, and not smoothly.

        [[nodiscard]] double middle() const { return std::sqrt(least * most); }
        [[nodiscard]] bool settled() const { return most < 1.005 * least; }
        [[nodiscard]] double smoothWaves(double size) const { return std::max(1.0, size / middle()); }
        [[nodiscard]] double wholeWaves(double size) const {
            const bool spansSteps = std::ceil(size / least) > std::ceil(size / most) + 1;
            return spansSteps ? size / middle() + 0.5 : std::ceil(size / middle());
        }
    };

    struct Launch {
        double size = 0;
        double time = 0;
    };

    /// No launch is quicker than a wave, so a wave far slower than the quickest launch needs the cost to have soared.
    [[nodiscard]] bool plausible(const Guess& guess) const {
        return &guess == &guesses_.front() || recent_[0].time <= 30 * quickest_ * guess.smoothWaves(recent_[0].size);
    }

    /// Pacing holds the time level while the cost drifts, which looks like one wide step. So a guess that has lost its
    /// weight regains it only through a real change of size.
    [[nodiscard]] bool mayGain(const Guess& guess) const {
        const double change = recent_[0].size / recent_[1].size;
        return guess.weight > 1e-3 || ((change < 0.7 || change > 1.45) && plausible(guess));
    }

    /// Bayes' rule, for the newest launch. Returns its likelihood over all guesses.
    Noise::Parts reweigh() {
        Noise::Parts all{};
        std::array<double, kMostGuesses> likelihoods{};
        double weighed = 0;
        for (std::size_t index = 0; index < guesses_.size(); ++index) {
            if (Guess& guess = guesses_[index]; guess.weight > 1e-4 || mayGain(guess)) {
                likelihoods[index] = weigh(guess, all);
                weighed += guess.weight;
            }
        }
        const double mean = Noise::sum(all) / weighed;
        for (std::size_t index = 0; index < guesses_.size(); ++index)
            if (const double gain = likelihoods[index] / mean; gain > 0 && (gain < 1 || mayGain(guesses_[index])))
                guesses_[index].weight *= gain;
        return all;
    }

    /// Returns the newest launch's likelihood under this guess, and adds its weighted parts to `all`.
    double weigh(Guess& guess, Noise::Parts& all) const {
        const auto likelihood = [&](double (Guess::*waves)(double) const, double chance) {
            Noise::Costs costs{};
            for (std::size_t age = 0; age < count_; ++age)
                costs[age] = recent_[age].time / (guess.*waves)(recent_[age].size);
            const Noise::Parts parts = noise_.likelihood(costs, count_);
            for (std::size_t part = 0; part < parts.size(); ++part)
                all[part] += guess.weight * chance * parts[part];
            return chance * Noise::sum(parts);
        };
        const double sharp = likelihood(&Guess::wholeWaves, guess.sharp);
        const double either = sharp + likelihood(&Guess::smoothWaves, 1 - guess.sharp);
        guess.sharp = std::clamp(sharp / either, 0.01, 0.99);
        return either;
    }

    /// A guess within which this size would take different numbers of waves becomes two.
    void splitAtSteps(double size) {
        for (auto guess = guesses_.begin(); guess != guesses_.end(); ++guess) {
            const double waves = std::max(1.0, std::round(size / guess->middle()));
            const double step = std::ceil(size / waves);
            if (guess->weight < 0.01 || guess->settled() || waves > 100 || step <= guess->least || step > guess->most)
                continue;
            const double share = std::log(guess->most / (step - 1)) / std::log(guess->most / (guess->least - 1));
            const Guess upper{step, guess->most, share * guess->prior, share * guess->weight, guess->sharp};
            *guess = {guess->least, step - 1, guess->prior - upper.prior, guess->weight - upper.weight, guess->sharp};
            guess = guesses_.insert(guess + 1, upper);
        }
    }

    /// Never into more than an octave, where one guess could not stand for the whole range.
    void mergeLightest() {
        const auto pairWeight = [](const Guess* lower) {
            return lower[1].most > 2 * lower->least ? kEndless : lower->weight + lower[1].weight;
        };
        Guess* lightest = &guesses_[1];
        for (Guess* lower = lightest; lower != &guesses_.back(); ++lower)
            lightest = pairWeight(lower) < pairWeight(lightest) ? lower : lightest;
        const Guess& upper = lightest[1];
        *lightest = {lightest->least, upper.most, lightest->prior + upper.prior, lightest->weight + upper.weight};
        guesses_.erase(guesses_.begin() + (&upper - guesses_.data()));
    }

    std::vector<Guess> guesses_;
    std::array<Launch, std::tuple_size_v<Noise::Costs>> recent_{};
    std::size_t count_ = 0;
    double quickest_ = kEndless; ///< Since the last launch of the smallest size.
    Noise noise_;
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
        : target_(std::chrono::duration<double>(target).count()), limits_(onGrid(limits)),
          belief_(smallest(), inMultiples(limits_.maximum)), next_(limits_.minimum), wave_(smallest()) {
        if (!std::isfinite(target_) || target_ <= 0)
            throw std::invalid_argument("queuescope::Pacer: the target time must be positive");
    }

    /// Items for the next launch, at least 1.
    [[nodiscard]] std::uint64_t next() const { return next_; }

    /// Reports a launch's GPU time. Reports may lag behind next(), and `items` may be fewer than it gave.
    template <class Rep, class Period>
    void done(std::uint64_t items, std::chrono::duration<Rep, Period> gpuTime) {
        const double seconds = std::chrono::duration<double>(gpuTime).count();
        if (items == 0 || !std::isfinite(seconds) || seconds < 0)
            return;
        const double size = inMultiples(std::min(items, limits_.maximum));
        const double time = std::clamp(seconds / target_, 1e-9, 1e9);
        caution_.count(time);
        learnWave(size, time);
        // A job's short last chunk says little about cost.
        if (rate_ == 0 || size >= std::min(lastSize_, inMultiples(next_)) / 4 || time > 1)
            learnCost(size, time);
        const double chosen = std::clamp(chooseSize(), smallest(), inMultiples(limits_.maximum));
        next_ = static_cast<std::uint64_t>(chosen) * limits_.multiple;
    }

private:
    static SizeLimits onGrid(SizeLimits limits) {
        const std::uint64_t step = limits.multiple;
        const std::uint64_t most = step == 0 ? 0 : std::min(limits.maximum, SizeLimits{}.maximum) / step * step;
        if (most == 0 || limits.minimum > most)
            throw std::invalid_argument("queuescope::Pacer: no size fits the limits");
        return {(std::max<std::uint64_t>(limits.minimum, 1) + step - 1) / step * step, most, step};
    }

    [[nodiscard]] double inMultiples(std::uint64_t items) const {
        return static_cast<double>(items) / static_cast<double>(limits_.multiple);
    }
    [[nodiscard]] double smallest() const { return inMultiples(limits_.minimum); }

    /// Sizes are whole waves, where waves matter.
    [[nodiscard]] double unitFor(double wave) const { return wave > smallest() ? wave : 1; }
    [[nodiscard]] double paidFor(double size, double wave) const {
        return std::ceil(size / unitFor(wave)) * unitFor(wave);
    }
    /// How much dearer an item of the last launch was, if the wave is this instead of wave_.
    [[nodiscard]] double dearerWith(double wave) const { return paidFor(lastSize_, wave_) / paidFor(lastSize_, wave); }

    void learnWave(double size, double time) {
        belief_.learn(size, time);
        firstSize_ = largestSize_ == 0 ? size : firstSize_;
        largestSize_ = std::max(largestSize_, size);
        const double wave = belief_.waveAt(0.5);
        const double dearer = rate_ > 0 ? dearerWith(wave) : 1;
        rate_ *= dearer;
        lastRate_ *= dearer;
        if (dearer < 0.75 || dearer > 1.35)
            caution_.forget();
        provedWaveTime_ = wave < wave_ / 4 ? 0 : provedWaveTime_;
        wave_ = wave;

        // A flat step may have been only the fixed cost of a launch. So when it turns dear, the size drops at once.
        const double waveTime = time / std::ceil(size / wave);
        if (size <= std::max(smallest(), firstSize_)) {
            // If no spike explains the gap, the way back up is measured again.
            largestSize_ = reproving_ && 8 * time < provedWaveTime_ ? size : largestSize_;
            provedWaveTime_ = std::max(provedWaveTime_, time);
            reproving_ = false;
        } else if (wave > smallest() && waveTime > std::max(1.0, 3 * provedWaveTime_)) {
            reproving_ = true;
            provedWaveTime_ = waveTime;
            belief_.doubt(0.03);
        }
    }

    void learnCost(double size, double time) {
        const double rate = time / paidFor(size, wave_);
        caution_.learn(time, rate, rate_ > 0 ? rate_ : rate);
        rate_ = std::max(rate, std::min((rate + rate_) / 2, 1.2 * std::max(rate, lastRate_)));
        lastRate_ = rate;
        lastSize_ = size;
        lastTime_ = time;
    }

    /// Drawing the wave by weight tries each guess as often as it deserves, and ends the trials once one has won.
    double drawWave() {
        const double nearlySure = std::min(belief_.waveAt(0.1), largestSize_);
        const double drawn = belief_.waveAt(static_cast<double>(draws_()) / std::minstd_rand::max());
        const double harmless = std::max(nearlySure, lastTime_ < 0.5 ? lastSize_ : 0);
        return std::max(smallest(), std::floor(std::min(drawn, lastTime_ > 32 ? nearlySure : 2 * harmless)));
    }

    double chooseSize() {
        if (reproving_)
            return smallest();
        const double wave = drawWave();
        const double unit = unitFor(wave);
        const double weightedUnit = unit * dearerWith(wave);
        const double unitTime = rate_ * weightedUnit;
        double units = std::floor(detail::kAim / unitTime);
        // With few units to a launch, rounding down alone would fall far short of the target.
        if (units * unitTime < 0.72 && (units + 1) * unitTime <= 1.1)
            ++units;
        units =
            std::min({units, caution_.mostUnits(weightedUnit, rate_), std::floor(2 * std::round(lastSize_) / unit)});
        return std::max(units, 1.0) * unit;
    }

    double target_; ///< In seconds. Other times are in targets, and sizes that are doubles in multiples.
    SizeLimits limits_;
    detail::WaveBelief belief_;
    detail::Caution caution_;
    std::minstd_rand draws_;
    std::uint64_t next_;
    double wave_;     ///< The likeliest, from which the rates are worked out.
    double rate_ = 0; ///< The time for a multiple.
    double lastRate_ = 0;
    double lastSize_ = 0;
    double lastTime_ = 0;
    double firstSize_ = 0; ///< What the caller makes of the smallest size, if it pads launches.
    double largestSize_ = 0;
    double provedWaveTime_ = 0;
    bool reproving_ = false; ///< Waiting for the time of a smallest launch.
};

} // namespace queuescope
