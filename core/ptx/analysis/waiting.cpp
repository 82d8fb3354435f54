#include "core/ptx/analysis/waiting.hpp"

#include "core/ptx/analysis/instruction_set.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

namespace qs::ptx {
namespace {

bool isInBlockMemory(const Instruction& instruction) {
    return instruction.has(".shared") || instruction.has(".local") || instruction.has(".param");
}

/// Adding zero is a way to read.
bool isCounting(const Instruction& instruction) {
    const bool steps = instruction.has(".add") || instruction.has(".inc") || instruction.has(".dec");
    if (instruction.root() != "atom" || !steps || instruction.operands.size() < 3)
        return false;
    return integerIn(instruction.operands[2]) != 0 && instruction.word(2) != "0f00000000" &&
           instruction.word(2) != "0d0000000000000000";
}

bool isFence(const Instruction& instruction) {
    return instruction.root() == "membar" || instruction.root() == "fence" || instruction.has(".acquire");
}

bool isFreshLoad(const Instruction& instruction) {
    return instruction.root() == "ld" &&
           std::ranges::any_of(std::array{".volatile", ".relaxed", ".acquire", ".cv", ".cg"},
                               [&](const char* modifier) { return instruction.has(modifier); });
}

/// Follows values from their sources to the branches of one cycle of the graph.
class Dependence {
public:
    /// `turn` is the cycle's blocks, and `latch` the one that goes back to its start.
    Dependence(const Function& function, const ControlFlow& flow, std::vector<BlockId> turn, BlockId latch)
        : function_(function), flow_(flow), turn_(std::move(turn)), latch_(latch) {}

    /// Marks all that depends on the instructions that `isSource` picks.
    void spreadFrom(const auto& isSource) {
        for (std::size_t before = SIZE_MAX; std::exchange(before, marks()) != marks();) {
            for (const BlockId block : turn_) {
                for (const Instruction& instruction : function_.blocks[block].code)
                    if (isSource(instruction) || isSwayed(block) || readsMarked(instruction))
                        mark(instruction);
                hasMarkedBranch_ |= isMarked(function_.blocks[block].end.condition);
            }
        }
    }

    [[nodiscard]] bool isMarked(std::string_view name) const { return registers_.contains(name); }

    [[nodiscard]] bool decidesAnExit() const {
        return std::ranges::any_of(turn_, [&](BlockId block) {
            const Terminator& end = function_.blocks[block].end;
            const auto isOutside = [&](BlockId target) { return std::ranges::count(turn_, target) == 0; };
            return (isMarked(end.condition) || isSwayed(block)) && std::ranges::any_of(end.targets, isOutside);
        });
    }

private:
    [[nodiscard]] std::size_t marks() const {
        return registers_.size() + (hasMarkedBranch_ ? 1 : 0) + (hasMarkedMemory_ ? 1 : 0);
    }

    /// Whether a marked branch may decide if the block runs in a turn.
    [[nodiscard]] bool isSwayed(BlockId block) const { return hasMarkedBranch_ && !flow_.dominates(block, latch_); }

    /// An access with no state space may be to the block's own memory too.
    static bool mayUseBlockMemory(const Instruction& instruction) {
        const bool names = instruction.root() == "call" || instruction.has(".param");
        return names || (accessesMemory(instruction) && !instruction.has(".global"));
    }

    [[nodiscard]] bool readsMarked(const Instruction& instruction) const {
        return (hasMarkedMemory_ && instruction.root() != "st" && mayUseBlockMemory(instruction)) ||
               std::ranges::any_of(registersOf(instruction).read,
                                   [&](std::string_view name) { return isMarked(name); });
    }

    void mark(const Instruction& instruction) {
        for (const std::string_view name : registersOf(instruction).written)
            registers_.insert(name);
        hasMarkedMemory_ |= instruction.root() != "ld" && mayUseBlockMemory(instruction);
    }

    const Function& function_;
    const ControlFlow& flow_;
    std::vector<BlockId> turn_;
    BlockId latch_;
    std::set<std::string_view> registers_;
    bool hasMarkedBranch_ = false;
    bool hasMarkedMemory_ = false; ///< All of a block's shared and local memory counts as one value.
};

/// The blocks of the cycles that a back edge closes.
std::vector<BlockId> turnOf(const ControlFlow& flow, Edge back) {
    if (flow.dominates(back.to, back.from))
        return flow.loopOf(back.to)->blocks;
    const BlockSet after = flow.reachedFrom({back.to});
    const BlockSet before = flow.leadingTo({back.from});
    std::vector<BlockId> turn = flow.order();
    std::erase_if(turn, [&](BlockId block) { return !after[block] || !before[block]; });
    return turn;
}

bool waitsIn(const Function& function, const ControlFlow& flow, Edge back) {
    const std::vector<BlockId> turn = turnOf(flow, back);
    std::vector<const Instruction*> code;
    for (const BlockId block : turn)
        for (const Instruction& instruction : function.blocks[block].code)
            code.push_back(&instruction);
    const auto any = [&](const auto& fits) {
        return std::ranges::any_of(code, [&](const Instruction* each) { return fits(*each); });
    };

    // After a fence or a sleep, a plain load can see what others wrote.
    const bool refreshes =
        any([](const Instruction& each) { return (isFence(each) && !each.has(".cta")) || each.root() == "nanosleep"; });
    // A compare-and-swap that expects what it last found is retried only because another thread got on.
    const auto isRetried = [&](const Instruction& swap) {
        Dependence found(function, flow, turn, back.from);
        found.spreadFrom([&](const Instruction& each) { return &each == &swap; });
        return found.isMarked(swap.word(2));
    };
    // A count that the same loop takes back is a semaphore.
    const auto isUndone = [&](const Instruction& count) {
        return any([&](const Instruction& other) {
            return &other != &count && isCounting(other) && other.operands[1] == count.operands[1] &&
                   other.operands.back() != count.operands.back();
        });
    };
    const auto isSource = [&](const Instruction& each) {
        if (mayHearOthers(each))
            return !each.has(".cas") || !isRetried(each);
        if (isInBlockMemory(each) || !accessesMemory(each))
            return false;
        return isCounting(each) ? isUndone(each) : refreshes && each.root() == "ld" && !each.has(".nc");
    };
    std::set<const Instruction*> sources;
    std::ranges::copy_if(code, std::inserter(sources, sources.end()),
                         [&](const auto* each) { return isSource(*each); });
    if (sources.empty())
        return false;
    Dependence heard(function, flow, turn, back.from);
    heard.spreadFrom([&](const Instruction& each) { return sources.contains(&each); });
    return heard.decidesAnExit();
}

} // namespace

bool mayHearOthers(const Instruction& instruction) {
    if (isInBlockMemory(instruction))
        return false;
    if (instruction.root() == "ld")
        return isFreshLoad(instruction);
    return (instruction.root() == "atom" && !isCounting(instruction)) ||
           hiddenStateOf(instruction) == HiddenState::Unknown;
}

bool mayWait(const Function& function, const ControlFlow& flow) {
    return std::ranges::any_of(flow.backEdges(), [&](Edge back) { return waitsIn(function, flow, back); });
}

bool maySpin(const Function& function, const ControlFlow& flow) {
    const auto seesOthers = [](const Instruction& each) {
        return isFreshLoad(each) || isFence(each) || each.root() == "atom" || each.root() == "nanosleep" ||
               each.root() == "call" || hiddenStateOf(each) != HiddenState::None;
    };
    return std::ranges::any_of(flow.backEdges(), [&](Edge back) {
        return std::ranges::any_of(turnOf(flow, back), [&](BlockId block) {
            return std::ranges::any_of(function.blocks[block].code, seesOthers);
        });
    });
}

} // namespace qs::ptx
