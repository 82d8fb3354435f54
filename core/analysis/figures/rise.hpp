#pragma once

// Whether a cost rises over a run. Each factor is 1 where it does not.

#include <cmath>
#include <cstdint>
#include <vector>

namespace qs {

/// A least-squares fit of log cost against time. A single step counts.
class SteadyRise {
public:
    void add(double seconds, double cost);
    [[nodiscard]] double factor() const;

private:
    double leastY_ = HUGE_VAL;
    double mostY_ = -HUGE_VAL;
    double count_ = 0, meanX_ = 0, meanY_ = 0, xx_ = 0, xy_ = 0, yy_ = 0, firstX_ = 0, lastX_ = 0;
};

/// Finds a rise in which each quarter of the costs is above the last. A single step may be another job, and is ignored.
class GradualRise {
public:
    void add(double cost);
    [[nodiscard]] double factor() const;

private:
    std::vector<double> sums_; ///< Of the logarithms of `width_` costs each. The last may have fewer.
    std::uint64_t width_ = 1;
    std::uint64_t count_ = 0;
};

} // namespace qs
