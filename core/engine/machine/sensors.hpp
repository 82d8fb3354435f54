#pragma once

#include "core/gpu/driver/host.hpp"
#include "core/wire/ring.hpp"

#include <atomic>

namespace qs {

/// Records the GPU's sensors, and remembers how far power, heat or a setting has held its clock down under load.
class Sensors {
public:
    Sensors(Host& host, RingWriter& records);

    /// Call it just after a launch. Returns the clock in MHz, or 0 if that is not known.
    double sampleUnderLoad() { return sample(true); }
    /// Whether the regular samples count as under load. Some idle cards claim to be at their power limit.
    void setLoaded(bool loaded) { loaded_ = loaded; }
    /// `megahertz` divided by the lowest throttled clock that was seen under load. At least 1.
    [[nodiscard]] double dropFrom(double megahertz) const { return std::max(1.0, megahertz / lowest_); }
    /// The highest clock that was read since the last call.
    double takeHighest() { return highest_.exchange(0); }

private:
    double sample(bool loaded);

    Host& host_;
    RingWriter& records_;
    std::atomic<double> lowest_ = std::numeric_limits<double>::infinity();
    std::atomic<double> highest_ = 0;
    std::atomic<bool> loaded_ = false;
    std::unique_ptr<Task> task_; ///< Last, so that it ends first.
};

} // namespace qs
