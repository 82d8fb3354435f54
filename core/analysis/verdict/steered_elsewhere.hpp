#pragma once

// What steering would do on a slower card. It goes by the clock, so it would cut the parts and hold the program anew.

#include "core/model/run.hpp"

namespace qs {

/// How long a launch that took `time` would run on the segment's slower card, steered or not.
Nanos timeOnSlowerCard(const Segment& segment, std::uint32_t kernel, Nanos time);

/// The most that steering would let the program leave unfinished there. Empty if it sets no bound.
std::optional<Nanos> mostQueuedOnSlowerCard(const Segment& segment);

} // namespace qs
