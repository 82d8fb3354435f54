#pragma once

// The assembler lets divergent lanes rejoin at the first block that all their paths lead to. It overlooks a bare
// `exit`, but not a path that saves the thread's state and then exits: with one of those in a loop, the lanes may never
// rejoin after it. So each such path ends in an `exit` under a condition that is always true, and then seems to go on
// to where the lanes should rejoin. No thread ever takes that false edge.

#include "core/ptx/passes/add_hops.hpp"

namespace qs::ptx {

class FalseEdges {
public:
    /// Describes the kernel as it is now. Its blocks must keep their starts from here on.
    FalseEdges(const Function& kernel, const Hoisted& hoisted);

    /// Where a false edge from this block leads: out of all its loops, since the assembler would let the lanes of a
    /// loop that holds an atomic drift apart. None if there is no way out, or no loop.
    [[nodiscard]] std::optional<BlockId> afterLoopsOf(BlockId block) const;

    /// Gives constants to the registers that `target` needs, so that none is kept for the sake of a false edge.
    [[nodiscard]] BasicBlock edgeTo(BlockId target) const;

private:
    const Function& kernel_;
    const Hoisted& hoisted_;
    ControlFlow flow_;
    Liveness liveness_;
    BlockSet isBareExit_;
};

} // namespace qs::ptx
