#pragma once

#include "tests/support/cost_profiles.hpp"

#include <cstdint>
#include <optional>

namespace qs::test {

/// A way of choosing chunk sizes. Times are in seconds.
struct Sizer {
    std::function<std::uint64_t()> next;
    std::function<void(std::uint64_t items, double seconds)> done;
};

inline constexpr double kModelTarget = 0.010;

Sizer pacerSizer();

struct ModelWork {
    Cost cost = steadyCost;
    double itemSeconds = 1e-6;
    std::uint64_t wave = 1; ///< A launch takes whole waves of this many items.
    /// The cost lies in the items, and so changes within a launch. Otherwise it goes by the clock at a launch's start.
    bool inTheItems = false;
    unsigned seed = 1;
    bool smooth = false; ///< After the first wave, time rises with each item and not in steps. Not with inTheItems.
};

/// Half of the draws have items from 1 ps to 50 µs, and half from there to 10 ms, where few fit a launch.
ModelWork drawWork(const CostFamily& family, unsigned seed);

/// A draw whose launches take whole waves of 32 to 300,000 items. At its dearest, a wave takes under the target.
ModelWork drawShortWaves(const CostFamily& family, unsigned seed);
/// The same, but a wave always takes over the target, and at its dearest up to 0.3 s. Empty if the cost rises too far.
std::optional<ModelWork> drawLongWaves(const CostFamily& family, unsigned seed);

/// Whether a single item stays under twice the target. Where it does not, no size keeps the chunks short.
bool canBeSplit(const ModelWork& work);

struct ModelResult {
    double throughput = 0;    ///< The share of the time in which the GPU did useful work.
    double overlongShare = 0; ///< Time in chunks over twice the target, but for those that no size could shorten.
    double medianChunk = 0;   ///< Over the second half, in targets.
    std::uint64_t medianSize = 0;
    std::uint64_t largestSize = 0;

    [[nodiscard]] bool meetsTheBar() const { return throughput >= 0.97 && overlongShare <= 0.03; }
};

/// Runs 20 s with two launches in flight and 50 µs lost on each.
ModelResult runModel(const Sizer& sizer, const ModelWork& work);

} // namespace qs::test
