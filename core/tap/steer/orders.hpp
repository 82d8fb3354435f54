#pragma once

#include "core/tap/tap.hpp"

namespace qs::tap {

/// From the environment, else from the file beside the tap. Empty for a program that is only watched. Throws Error.
std::optional<SteeringOrders> findOrders(bool recorded);

/// As they were last set.
inline Controls controlsNow() {
    const Tap& tap = theTap();
    const std::uint64_t word = tap.records ? tap.records->command() : 0;
    return word != 0 ? Controls::fromWord(word) : tap.orders->controls;
}

/// How many of the launch queue's places the program may fill.
unsigned placesToFill();

} // namespace qs::tap
