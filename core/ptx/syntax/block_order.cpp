#include "core/ptx/syntax/block_order.hpp"

#include <algorithm>
#include <utility>

namespace qs::ptx {
namespace {

bool isJump(const BasicBlock& block) {
    return block.end.kind == Terminator::Kind::Jump;
}

/// Follows jumps through empty blocks. An endless loop of them is left as it is.
BlockId pastEmptyBlocks(const Function& function, BlockId block) {
    BlockId reached = block;
    for (std::size_t steps = 0; isJump(function.blocks[reached]) && function.blocks[reached].code.empty(); ++steps) {
        if (steps == function.blocks.size())
            return block;
        reached = function.blocks[reached].end.targets.front();
    }
    return reached;
}

void dropUnreachable(Function& function) {
    std::vector<BlockId> kept = reversePostorder(function);
    std::ranges::sort(kept);
    std::vector<BasicBlock> blocks;
    for (const BlockId block : kept) {
        for (BlockId& target : function.blocks[block].end.targets)
            target = static_cast<BlockId>(std::ranges::lower_bound(kept, target) - kept.begin());
        blocks.push_back(std::move(function.blocks[block]));
    }
    function.blocks = std::move(blocks);
}

} // namespace

std::vector<BlockId> reversePostorder(const Function& function) {
    std::vector<BlockId> order;
    std::vector<bool> seen(function.blocks.size());
    std::vector<std::pair<BlockId, std::size_t>> path{{0, 0}}; // Each block, and how many of its targets are done.
    seen[0] = true;
    while (!path.empty()) {
        auto& [block, done] = path.back();
        const std::vector<BlockId>& targets = function.blocks[block].end.targets;
        if (done == targets.size()) {
            order.push_back(block);
            path.pop_back();
        } else if (const BlockId target = targets[done++]; !seen[target]) {
            seen[target] = true;
            path.emplace_back(target, 0);
        }
    }
    std::ranges::reverse(order);
    return order;
}

void joinStraightBlocks(Function& function) {
    for (BasicBlock& block : function.blocks) {
        for (BlockId& target : block.end.targets)
            target = pastEmptyBlocks(function, target);
        if (block.end.kind == Terminator::Kind::Branch && block.end.targets[0] == block.end.targets[1])
            block.end = Terminator::jump(block.end.targets[0]);
    }
    const std::vector<BlockId> order = reversePostorder(function);
    std::vector<std::size_t> entries(function.blocks.size());
    for (const BlockId block : order)
        for (const BlockId target : function.blocks[block].end.targets)
            ++entries[target];
    for (const BlockId id : order) {
        BasicBlock& block = function.blocks[id];
        while (isJump(block) && entries[block.end.targets.front()] == 1) {
            BasicBlock next = std::exchange(function.blocks[block.end.targets.front()], {});
            std::ranges::move(next.code, std::back_inserter(block.code));
            block.end = std::move(next.end);
        }
    }
    dropUnreachable(function);
}

} // namespace qs::ptx
