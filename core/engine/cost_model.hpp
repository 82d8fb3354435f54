#pragma once

#include "core/base/time.hpp"

#include <algorithm>

namespace qs {

/// Predicts GPU time as a cost per launch plus a cost per unit of work, which follows what is measured.
class CostModel {
public:
    CostModel() = default;
    CostModel(Nanos perLaunch, double work, Nanos time)
        : perLaunch_(std::min(perLaunch, time * 9 / 10)), secondsPerWork_(toSeconds(time - perLaunch_) / work) {}

    [[nodiscard]] Nanos predict(double work, std::uint64_t launches = 1) const {
        return fromSeconds(toSeconds(perLaunch_) * static_cast<double>(launches) + secondsPerWork_ * work);
    }

    /// Weighs a measurement by its length. One long launch is believed at once, while a stray delay in a short one
    /// barely counts.
    void observe(double work, std::uint64_t launches, Nanos time) {
        constexpr Nanos kMemory = 10ms;
        const double measured =
            std::max(0.0, toSeconds(time) - toSeconds(perLaunch_) * static_cast<double>(launches)) / work;
        const double weight = time > kMemory ? 1 : std::min(1.0, secondsPerWork_ * work / toSeconds(kMemory));
        secondsPerWork_ += weight * (measured - secondsPerWork_);
    }

private:
    Nanos perLaunch_{};
    double secondsPerWork_ = 0;
};

} // namespace qs
