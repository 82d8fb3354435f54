#include "core/ptx/passes/space_checks.hpp"

#include "core/ptx/analysis/instruction_set.hpp"
#include "core/ptx/passes/keep_rounding.hpp"
#include "core/ptx/passes/rest_in_delays.hpp"
#include "core/ptx/passes/strip_mine.hpp"
#include "core/ptx/passes/unroll.hpp"

#include <algorithm>

namespace qs::ptx {
namespace {

/// An access to global memory counts as this many instructions, so that a loop of them checks sooner.
constexpr std::uint64_t kMemoryCost = 16;
/// A strip is a multiple of this many turns, the most that ptxas unrolls a loop of unknown length. A longer strip
/// takes no more code, so it is also this many times as long as an unrolled loop.
constexpr std::uint64_t kStripMultiple = 16;
/// Unrolling makes a loop at most this many times as long as the distance between checks.
constexpr std::uint64_t kMostGrowth = 4;

struct Turn {
    std::uint64_t instructions = 0;
    std::uint64_t leastCost = 0; ///< Of the blocks that run in every turn.
    bool isPlain = true;         ///< It has no call, and does not depend on other threads.
};

Turn turnOf(const Function& kernel, const ControlFlow& flow, const Loop& loop) {
    Turn turn;
    for (const BlockId block : loop.blocks) {
        std::uint64_t cost = 1;
        for (const Instruction& instruction : kernel.blocks[block].code) {
            const bool isFar = accessesMemory(instruction) && !instruction.has(".shared");
            cost += isFar ? kMemoryCost : 1;
            turn.isPlain &= instruction.root() != "call" && collectiveOf(instruction) == Collective::None;
        }
        turn.instructions += kernel.blocks[block].code.size() + 1;
        turn.leastCost += flow.dominates(block, loop.latches.front()) ? cost : 0;
    }
    return turn;
}

} // namespace

UncheckedLoops spaceChecks(Function& kernel, const BlockSet& allowed, unsigned instructionsPerCheck) {
    // With an empty block in front of each loop, reshaping one loop leaves the edges of all others as they were.
    const ControlFlow before(kernel);
    for (const Loop& loop : before.loops())
        kernel.addBlockBefore(loop.header, before.entriesOf(loop));

    UncheckedLoops unchecked;
    const ControlFlow flow(kernel);
    const std::vector<Product> products = productsIn(kernel, flow);
    for (const Loop& loop : flow.loops()) {
        if (isBrief(kernel, flow, loop)) {
            unchecked.brief.insert(loop.header);
            continue;
        }
        if (!allowed[loop.header] || !loop.isInnermost || loop.latches.size() > 1)
            continue;
        const Turn turn = turnOf(kernel, flow, loop);
        if (!turn.isPlain || onlyPassesTime(kernel, loop))
            continue;
        const std::optional<CountedLoop> counted = asCounted(kernel, flow, loop);
        const bool mayFuse = carriesProduct(products, flow, loop) && mayBeUnrolled(kernel, flow, loop);
        const std::uint64_t turns = roundUp(kStripMultiple * instructionsPerCheck / turn.leastCost + 1, kStripMultiple);
        if (counted && (mayFuse || turn.leastCost < instructionsPerCheck) &&
            turns * static_cast<std::uint64_t>(std::abs(counted->step)) < INT32_MAX / 2) {
            stripMine(kernel, flow, loop, *counted, static_cast<std::int64_t>(turns));
            unchecked.strips.insert(loop.header);
        } else if (turn.leastCost < instructionsPerCheck) {
            unroll(kernel, loop,
                   static_cast<unsigned>(std::min(instructionsPerCheck / turn.leastCost,
                                                  kMostGrowth * instructionsPerCheck / turn.instructions)));
        }
    }
    return unchecked;
}

} // namespace qs::ptx
