#pragma once

#include "core/base/time.hpp"

#include <algorithm>
#include <cstdint>

namespace qs {

/// Stands for "no upper bound is known".
inline constexpr Nanos kUnbounded = 1000h;

/// The relative difference between two timings of the same work on one card, with room to spare.
inline constexpr double kTimingError = 0.05;

/// A time with its error margin.
struct Estimate {
    Nanos low{};
    Nanos expected{};
    Nanos high{};

    static Estimate exactly(Nanos time) { return {time, time, time}; }
    static Estimate within(double error, Nanos time) {
        return {scaled(time, 1 - error), time, scaled(time, 1 + error)};
    }

    [[nodiscard]] Estimate times(double factor) const {
        const auto grown = [&](Nanos time) { return std::min(scaled(time, factor), kUnbounded); };
        return {grown(low), grown(expected), grown(high)};
    }
    [[nodiscard]] Estimate atLeast(const Estimate& other) const {
        return {std::max(low, other.low), std::max(expected, other.expected), std::max(high, other.high)};
    }
};

/// The worst that the whole job would do under a segment's settings, at the clock that the card had just before it.
struct Prediction {
    Estimate chunk;
    Estimate pile;               ///< The GPU time of the costliest chunks that the settings allow in flight together.
    std::uint64_t inFlight = 1;  ///< How many chunks make up `pile`.
    Nanos oneItem{};             ///< The longest launch of a single item that was seen.
    bool evenCost = false;       ///< Every item is known to cost the same.
    double timedShare = 0;       ///< The share of a user's kernel's items that were timed beforehand.
    std::uint64_t widestGap = 0; ///< The longest run of consecutive items that were not timed.
    double clockDrop = 1;        ///< The largest factor by which the card's clock has been seen to be throttled.
};

} // namespace qs
