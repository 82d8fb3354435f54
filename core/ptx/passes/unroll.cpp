#include "core/ptx/passes/unroll.hpp"

namespace qs::ptx {

void unroll(Function& function, const Loop& loop, unsigned factor) {
    std::map<BlockId, std::size_t> positions;
    std::vector<BasicBlock> turn;
    for (const BlockId block : loop.blocks) {
        positions[block] = turn.size();
        turn.push_back(function.blocks[block]);
        // A pragma belongs at the loop's header alone.
        std::erase_if(turn.back().code, [](const Instruction& each) { return each.opcode == ".pragma"; });
    }
    BlockId latch = loop.latches.front();
    for (unsigned copy = 1; copy < factor; ++copy) {
        const BlockId first = function.blocks.size();
        function.redirect(latch, loop.header, first);
        for (BasicBlock block : turn) {
            for (BlockId& target : block.end.targets)
                if (target != loop.header && positions.contains(target))
                    target = first + positions[target];
            function.addBlock(std::move(block));
        }
        latch = first + positions[loop.latches.front()];
    }
}

} // namespace qs::ptx
