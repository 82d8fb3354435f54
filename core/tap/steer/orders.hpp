#pragma once

#include "core/scheduler/call.hpp"
#include "core/tap/tap.hpp"

namespace qs::tap {

/// From the environment, else from the file beside the tap, else the defaults. Empty for a program that is only
/// watched.
std::optional<SteeringOrders> findOrders(bool recorded);

/// The controls as they were last set.
inline Controls controlsNow() {
    const Tap& tap = theTap();
    const std::uint64_t word = tap.records ? tap.records->command() : 0;
    return word != 0 ? Controls::fromWord(word) : tap.orders->controls;
}

scheduler::Limits limitsFor(const Controls& controls);

} // namespace qs::tap
