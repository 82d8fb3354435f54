#pragma once

#include "core/ptx/analysis/pause_zone.hpp"

namespace qs::ptx {

/// Begins a block at each instruction that depends on other threads, so that a guard can go in front of it. One guard
/// serves a run of such instructions, since no thread pauses between them. A barrier gets a block to itself.
Collectives splitAtCollectives(Function& kernel);

} // namespace qs::ptx
