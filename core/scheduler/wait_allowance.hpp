#pragma once

#include "core/base/time.hpp"

#include <algorithm>

namespace qs::scheduler {

/// How long a call may be held for work that may be waiting for that very call. Only a wait that gives up uses any of
/// it. So however many gates and polling kernels a program has, it loses a quarter of a second and a tenth of its time
/// at most.
class WaitAllowance {
public:
    [[nodiscard]] Nanos left(Nanos now) const { return std::min(left_ + (now - spentAt_) / kRefillDivisor, kMost); }

    void spend(Nanos time, Nanos now) {
        left_ = std::max(left(now) - time, 0ns);
        spentAt_ = now;
    }

private:
    /// Long enough for an ordinary host function, and short enough to pass for a hiccup.
    static constexpr Nanos kMost = 250ms;
    static constexpr int kRefillDivisor = 10;

    Nanos left_ = kMost;
    Nanos spentAt_{};
};

} // namespace qs::scheduler
