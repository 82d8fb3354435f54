#include "core/ptx/passes/funnel.hpp"

#include "core/ptx/syntax/parser.hpp"

#include <algorithm>
#include <set>

namespace qs::ptx {
namespace {

/// The blocks on the paths from `from` to `to`, without `to`.
std::set<BlockId> regionBetween(const ControlFlow& flow, BlockId from, BlockId to) {
    std::set<BlockId> region{from};
    std::vector<BlockId> pending = flow.predecessors(to);
    while (!pending.empty()) {
        const BlockId block = pending.back();
        pending.pop_back();
        if (!flow.dominates(to, block) && flow.dominates(from, block) && region.insert(block).second)
            std::ranges::copy(flow.predecessors(block), std::back_inserter(pending));
    }
    return region;
}

/// The blocks that, with no back edge, lead to code that `to` leads to as well. A path to an exit of its own is none.
BlockSet rejoining(const Function& function, const ControlFlow& flow, BlockId to) {
    const auto forward = [&](BlockId first, BlockId second) { return flow.rankOf(first) < flow.rankOf(second); };
    BlockSet found(function.blocks.size());
    found[to] = true;
    for (const BlockId block : flow.order()) {
        for (const BlockId target : function.blocks[block].end.targets) {
            const BasicBlock& next = function.blocks[target];
            if (found[block] && forward(block, target) && !(next.code.empty() && next.end.targets.empty()))
                found[target] = true;
        }
    }
    for (auto block = flow.order().rbegin(); block != flow.order().rend(); ++block)
        for (const BlockId target : function.blocks[*block].end.targets)
            if (found[target] && forward(*block, target))
                found[*block] = true;
    return found;
}

} // namespace

std::optional<BlockId> funnel(Function& function, const ControlFlow& flow, BlockId from, BlockId to) {
    const std::set<BlockId> region = regionBetween(flow, from, to);
    const BlockSet rejoins = rejoining(function, flow, to);
    std::map<BlockId, std::vector<BlockId>> sources; // For each block that the region leaves to.
    for (const BlockId block : region) {
        for (const BlockId target : function.blocks[block].end.targets) {
            if (!region.contains(target) && rejoins[target] && flow.rankOf(block) < flow.rankOf(target))
                sources[target].push_back(block);
        }
    }
    if (sources.size() < 2)
        return std::nullopt;

    std::vector<BlockId> targets;
    for (const auto& [target, blocks] : sources)
        targets.push_back(target);
    // The last to be reached branches off first, so that the branches nest.
    std::ranges::sort(targets, std::greater(), [&](BlockId target) { return flow.rankOf(target); });
    const std::string way = function.addRegister(".b32");
    const BlockId mouth = function.addBlock();
    BlockId test = mouth;
    for (const BlockId target : targets) {
        for (const BlockId source : sources[target]) {
            const BlockId chosen = function.addBlock({.end = Terminator::jump(mouth)});
            emit(function.blocks[chosen].code, "mov.u32 {}, {};", way, target);
            function.redirect(source, target, chosen);
        }
        if (target == targets.back()) {
            function.blocks[test].end = Terminator::jump(target);
            break;
        }
        const std::string matches = function.addRegister(".pred");
        const BlockId next = function.addBlock();
        emit(function.blocks[test].code, "setp.eq.u32 {}, {}, {};", matches, way, target);
        function.blocks[test].end = Terminator::branch(matches, target, next);
        test = next;
    }
    return mouth;
}

} // namespace qs::ptx
