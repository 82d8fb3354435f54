#pragma once

#include "core/ptx/analysis/control_flow.hpp"

namespace qs::ptx {

/// Whether the loop reads a clock and does nothing else, so that no result depends on how often it turns.
bool onlyPassesTime(const Function& function, const Loop& loop);

/// Makes each turn of such a loop sleep briefly, which needs sm_70. A block that spins on the clock leaves its
/// neighbours next to no issue slots, and a copy's blocks have far more to do as they start than the original's.
void restInDelays(Function& kernel);

} // namespace qs::ptx
