#include "core/ptx/analysis/control_flow.hpp"

#include "core/ptx/syntax/block_order.hpp"

#include <algorithm>

namespace qs::ptx {
namespace {

constexpr BlockId kNoBlock = SIZE_MAX;

/// Adds these blocks to `reached`, and all that the edges lead to by way of blocks that were not in it.
BlockSet spread(BlockSet reached, std::vector<BlockId> pending, const std::vector<std::vector<BlockId>>& edges) {
    while (!pending.empty()) {
        const BlockId block = pending.back();
        pending.pop_back();
        if (reached[block])
            continue;
        reached[block] = true;
        pending.insert(pending.end(), edges[block].begin(), edges[block].end());
    }
    return reached;
}

} // namespace

ControlFlow::ControlFlow(const Function& function)
    : order_(reversePostorder(function)), rank_(function.blocks.size()), predecessors_(rank_.size()),
      successors_(rank_.size()), dominator_(rank_.size(), kNoBlock), innermost_(rank_.size()) {
    for (std::size_t rank = 0; rank < order_.size(); ++rank)
        rank_[order_[rank]] = rank;
    for (const BlockId block : order_) {
        for (const BlockId target : function.blocks[block].end.targets) {
            if (!predecessors_[target].empty() && predecessors_[target].back() == block)
                continue;
            predecessors_[target].push_back(block);
            successors_[block].push_back(target);
            if (rank_[target] <= rank_[block])
                backEdges_.push_back({block, target});
        }
    }
    findDominators();
    findLoops();
}

/// The iterative method of Cooper, Harvey and Kennedy.
void ControlFlow::findDominators() {
    const auto commonDominator = [&](BlockId first, BlockId second) {
        while (first != second) {
            BlockId& later = rank_[first] > rank_[second] ? first : second;
            later = dominator_[later];
        }
        return first;
    };
    dominator_[0] = 0;
    for (bool changed = true; changed;) {
        changed = false;
        for (const BlockId block : order_) {
            BlockId common = dominator_[block];
            for (const BlockId before : predecessors_[block])
                if (dominator_[before] != kNoBlock)
                    common = common == kNoBlock ? before : commonDominator(common, before);
            changed |= common != dominator_[block];
            dominator_[block] = common;
        }
    }
}

void ControlFlow::findLoops() {
    for (const BlockId header : order_) {
        Loop loop{.header = header, .parent = innermost_[header]};
        std::ranges::copy_if(predecessors_[header], std::back_inserter(loop.latches),
                             [&](BlockId before) { return dominates(header, before); });
        if (loop.latches.empty())
            continue;
        BlockSet inside(rank_.size());
        inside[header] = true;
        inside = spread(std::move(inside), loop.latches, predecessors_);
        std::ranges::copy_if(order_, std::back_inserter(loop.blocks), [&](BlockId block) { return inside[block]; });
        for (const BlockId block : loop.blocks)
            innermost_[block] = loops_.size();
        if (loop.parent)
            loops_[*loop.parent].isInnermost = false;
        loops_.push_back(std::move(loop));
    }
}

bool ControlFlow::dominates(BlockId first, BlockId second) const {
    while (rank_[second] > rank_[first])
        second = dominator_[second];
    return first == second;
}

const Loop* ControlFlow::loopOf(BlockId block) const {
    return innermost_[block] ? &loops_[*innermost_[block]] : nullptr;
}

bool ControlFlow::contains(const Loop& loop, BlockId block) const {
    for (std::optional<std::size_t> holder = innermost_[block]; holder; holder = loops_[*holder].parent)
        if (loops_[*holder].header == loop.header)
            return true;
    return false;
}

std::vector<BlockId> ControlFlow::entriesOf(const Loop& loop) const {
    std::vector<BlockId> entries = predecessors_[loop.header];
    std::erase_if(entries, [&](BlockId block) { return contains(loop, block); });
    return entries;
}

std::vector<Edge> ControlFlow::exitsOf(const Loop& loop) const {
    std::vector<Edge> exits;
    for (const BlockId block : loop.blocks)
        for (const BlockId target : successors_[block])
            if (!contains(loop, target))
                exits.push_back({block, target});
    return exits;
}

BlockSet ControlFlow::reachedFrom(std::vector<BlockId> blocks) const {
    return spread(BlockSet(rank_.size()), std::move(blocks), successors_);
}

BlockSet ControlFlow::leadingTo(std::vector<BlockId> blocks) const {
    return spread(BlockSet(rank_.size()), std::move(blocks), predecessors_);
}

} // namespace qs::ptx
