#pragma once

// What steering would do on a slower card. Its limits are times, so its parts and holds would adapt to that card.

#include "core/model/run.hpp"

namespace qs {

/// How long a launch that took `time` would run on the segment's slower card, steered or not.
Nanos timeOnSlowerCard(const Segment& segment, std::uint32_t kernel, Nanos time);

/// The most GPU time that steering would let the program queue on the slower card. Empty if there is no bound.
std::optional<Nanos> mostQueuedOnSlowerCard(const Segment& segment);

} // namespace qs
