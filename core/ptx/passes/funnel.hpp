#pragma once

#include "core/ptx/analysis/control_flow.hpp"

namespace qs::ptx {

/// `from` dominates `to`. If some paths from `from` miss `to` and rejoin later, as in `if (a || b) {...}`, lanes that
/// take different ways to `to` do not meet there. This leads all those paths through one new block, which then
/// branches to where each was going. Gives that block, or none if there are no such paths.
std::optional<BlockId> funnel(Function& function, const ControlFlow& flow, BlockId from, BlockId to);

} // namespace qs::ptx
