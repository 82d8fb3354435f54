#pragma once

#include "core/ptx/analysis/control_flow.hpp"

#include <set>

namespace qs::ptx {

/// The headers of the loops that get no check.
struct UncheckedLoops {
    std::set<BlockId> brief;  ///< See isBrief.
    std::set<BlockId> strips; ///< Each lies in a new loop, which gets the check.

    [[nodiscard]] bool contains(BlockId header) const { return brief.contains(header) || strips.contains(header); }
};

/// Reshapes the tight loops among the `allowed` blocks, so that one check for each turn costs little.
UncheckedLoops spaceChecks(Function& kernel, const BlockSet& allowed, unsigned instructionsPerCheck);

} // namespace qs::ptx
