#pragma once

#include "core/model/run.hpp"

namespace qs {

/// Converts a segment's device times to host time, along straight lines between its fixes. Nothing is clamped.
class ClockMap {
public:
    /// Follows the segment as it gains fixes.
    explicit ClockMap(const Segment& segment) : segment_(segment) {}

    /// Empty where the time cannot be placed: with no fix, or after a clock has stepped.
    [[nodiscard]] std::optional<Nanos> toHost(const std::optional<Nanos>& device) const {
        const Nanos host = device ? place(*device) : kTimeHorizon;
        return std::chrono::abs(host) < kTimeHorizon ? std::optional(host) : std::nullopt;
    }
    [[nodiscard]] std::optional<Nanos> error() const;

private:
    /// The host time, or kTimeHorizon if there is none. An optional here would cost a tenth of the recorder's speed.
    [[nodiscard]] Nanos place(Nanos device) const;
    /// Whether the fixes are far enough apart to tell how the clocks drift.
    [[nodiscard]] bool knowsDrift() const;

    const Segment& segment_;
    mutable std::size_t hint_ = 0;
};

} // namespace qs
