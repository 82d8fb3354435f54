#pragma once

#include "core/base/time.hpp"

#include <algorithm>

namespace qs {

/// How early a predictive wait wakes up, in order to spin for the rest. It settles where one wait in five oversleeps,
/// whatever this PC's timer and the prediction's error.
class WakeMargin {
public:
    constexpr WakeMargin(Nanos first, Nanos most) : time_(first), most_(most) {}

    [[nodiscard]] Nanos time() const { return time_; }

    void noteWait(bool overslept) { time_ = std::clamp<Nanos>(scaled(time_, overslept ? 1.12 : 0.97), 5us, most_); }

private:
    Nanos time_;
    Nanos most_;
};

} // namespace qs
