#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace qs::test {

/// A way of choosing chunk sizes. Times are in seconds.
struct Sizer {
    std::function<std::uint64_t()> next;
    std::function<void(std::uint64_t items, double seconds)> done;
};

inline constexpr double kModelTarget = 0.010;

Sizer pacerSizer();

/// The cost of an item, as a multiple of its base cost, at a time from 0 to 20 s. `chance` is from 0 to 1, drawn
/// anew for each launch.
struct CostProfile {
    std::string name;
    std::function<double(double time, double chance)> factor;
};

std::vector<CostProfile> costProfiles();

struct ModelResult {
    double throughput = 0;    ///< The share of the time in which the GPU did useful work.
    double overlongShare = 0; ///< Time in chunks over twice the target.
    double medianChunk = 0;   ///< Over the second half, in targets.
    std::uint64_t lastSize = 0;
};

/// Runs 20 s with two launches in flight and 50 µs lost on each. A launch takes whole waves of `wave` items.
ModelResult runModel(const Sizer& sizer, const CostProfile& profile, double itemSeconds, std::uint64_t wave = 1,
                     unsigned seed = 1);

} // namespace qs::test
