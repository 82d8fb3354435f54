#pragma once

#include "core/model/machine.hpp"
#include "core/model/timeline/launch_shape.hpp"

namespace qs {

/// The card's multiprocessors. An unknown card is taken to be a large one.
std::uint64_t multiprocessorsOf(const Conditions& card);
/// How many blocks of this shape the card runs at once. An unknown block is taken to have 256 threads.
std::uint64_t blocksInWave(const LaunchShape& shape, const Conditions& card);

} // namespace qs
