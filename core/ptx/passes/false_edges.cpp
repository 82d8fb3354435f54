#include "core/ptx/passes/false_edges.hpp"

namespace qs::ptx {

FalseEdges::FalseEdges(const Function& kernel, const Hoisted& hoisted)
    : kernel_(kernel), hoisted_(hoisted), flow_(kernel), liveness_(kernel, flow_) {
    for (const BasicBlock& block : kernel.blocks)
        isBareExit_.push_back(block.code.empty() && block.end.targets.empty());
}

std::optional<BlockId> FalseEdges::afterLoopsOf(BlockId block) const {
    const Loop* loop = flow_.loopOf(block);
    if (loop == nullptr)
        return std::nullopt;
    while (loop->parent)
        loop = &flow_.loops()[*loop->parent];
    std::optional<BlockId> after;
    for (const Edge exit : flow_.exitsOf(*loop))
        if (!after || !isBareExit_[exit.to])
            after = exit.to;
    return after;
}

BasicBlock FalseEdges::edgeTo(BlockId target) const {
    return {zeroed(kernel_, liveness_.atStartOf(target), hoisted_), Terminator::jump(target)};
}

} // namespace qs::ptx
