#include "core/ptx/analysis/counted_loop.hpp"

#include "core/ptx/analysis/instruction_set.hpp"

#include <algorithm>
#include <array>

namespace qs::ptx {
namespace {

/// Twice the largest loop that ptxas was seen to unroll whole.
constexpr std::uint64_t kBriefInstructions = 8192;
/// Twice the longest turn that ptxas was seen to unroll in part.
constexpr std::size_t kLongestUnrolledTurn = 64;
/// Steps, offsets and constant bounds are followed only up to here, so that no sum of them overflows.
constexpr std::int64_t kLargestConstant = INT32_MAX;

/// A register's value at the top of the turn, plus a constant. With no register it is just the constant.
struct Value {
    std::string_view base;
    std::int64_t offset = 0;
};

/// Follows moves, and additions of constants, through straight-line code.
class Values {
public:
    void run(const Instruction& instruction) {
        const std::optional<Value> result = resultOf(instruction);
        for (const std::string_view name : registersOf(instruction).written)
            values_[name] = result;
    }

    void forget(const BasicBlock& block) {
        for (const Instruction& instruction : block.code)
            for (const std::string_view name : registersOf(instruction).written)
                values_[name] = std::nullopt;
    }

    [[nodiscard]] std::optional<Value> of(const Operand& operand) const {
        if (const std::optional<std::int64_t> constant = integerIn(operand))
            return checked({"", *constant});
        if (operand.size() != 1 || !isRegister(operand.front()))
            return std::nullopt;
        const auto known = values_.find(operand.front());
        return known != values_.end() ? known->second : Value{operand.front()};
    }

    [[nodiscard]] bool isWritten(std::string_view name) const { return values_.contains(name); }

private:
    static std::optional<Value> checked(Value value) {
        const bool fits = value.offset >= -kLargestConstant && value.offset <= kLargestConstant;
        return fits ? std::optional(value) : std::nullopt;
    }

    [[nodiscard]] std::optional<Value> resultOf(const Instruction& instruction) const {
        const std::string_view type = instruction.type();
        const bool isPlain = instruction.predicate.empty() && isRegister(instruction.word(0)) &&
                             instruction.opcode.size() == instruction.root().size() + type.size();
        if (!isPlain || type.starts_with(".f") || instruction.operands.size() < 2)
            return std::nullopt;
        const std::optional<Value> first = of(instruction.operands[1]);
        if (instruction.root() == "mov")
            return first;
        const std::optional<Value> second = of(instruction.operands.back());
        if (instruction.root() != "add" || !first || !second || !second->base.empty())
            return std::nullopt;
        return checked({first->base, first->offset + second->offset});
    }

    std::map<std::string_view, std::optional<Value>> values_;
};

/// The relation that holds while the loop goes on, with the counter on its left.
std::string relationOf(const Instruction& comparison, bool isNegated, bool isSwapped) {
    constexpr std::array<std::string_view, 6> kRelations{"lt", "le", "gt", "ge", "eq", "ne"};
    constexpr std::array<std::size_t, 6> kNegated{3, 2, 1, 0, 5, 4};
    constexpr std::array<std::size_t, 6> kSwapped{2, 3, 0, 1, 4, 5};
    const auto* found = std::ranges::find(kRelations, std::string_view(comparison.opcode).substr(5, 2));
    if (found == kRelations.end())
        return "";
    auto index = static_cast<std::size_t>(found - kRelations.begin());
    index = isNegated ? kNegated.at(index) : index;
    return std::string(kRelations.at(isSwapped ? kSwapped.at(index) : index));
}

/// The position of the plain comparison of integers that decides the block's branch.
std::optional<std::size_t> comparisonIn(const BasicBlock& latch) {
    for (std::size_t position = latch.code.size(); position-- > 0;) {
        const Instruction& instruction = latch.code[position];
        if (std::ranges::count(registersOf(instruction).written, latch.end.condition) == 0)
            continue;
        const bool isPlain = instruction.root() == "setp" && instruction.opcode.size() == sizeof "setp.lt.s32" - 1 &&
                             instruction.predicate.empty() && instruction.operands.size() == 3 &&
                             instruction.word(0) == latch.end.condition;
        const bool isWide = bytesOfType(instruction.type()) >= 4 && !instruction.type().starts_with(".f");
        return isPlain && isWide ? std::optional(position) : std::nullopt;
    }
    return std::nullopt;
}

/// The operand's value as the loop is entered, if a dominating run of blocks sets it to a constant.
std::optional<std::int64_t> constantOnEntry(const Function& function, const ControlFlow& flow, const Loop& loop,
                                            const Operand& operand) {
    const std::vector<BlockId> entries = flow.entriesOf(loop);
    if (entries.size() != 1)
        return std::nullopt;
    std::vector<BlockId> path{entries.front()};
    while (flow.predecessors(path.back()).size() == 1)
        path.push_back(flow.predecessors(path.back()).front());
    Values values;
    for (auto block = path.rbegin(); block != path.rend(); ++block)
        for (const Instruction& instruction : function.blocks[*block].code)
            values.run(instruction);
    const std::optional<Value> value = values.of(operand);
    return value && value->base.empty() ? std::optional(value->offset) : std::nullopt;
}

std::optional<std::uint64_t> turnsOf(const CountedLoop& counted, std::int64_t start, std::int64_t bound) {
    const std::int64_t first = start + counted.offset;
    const std::int64_t distance = counted.step > 0 ? bound - first : first - bound;
    const std::int64_t stride = std::abs(counted.step);
    const bool isInclusive = counted.relation == "le" || counted.relation == "ge";
    // An unsigned counter that passes below zero wraps, and one that is tested for equality can step over its bound.
    const bool wraps = !counted.type.starts_with(".s") && std::min(first + counted.step, bound + counted.step) < 0;
    if (distance <= 0 || (counted.relation == "ne" ? distance % stride != 0 : wraps))
        return std::nullopt;
    return static_cast<std::uint64_t>(isInclusive ? distance / stride + 1 : (distance + stride - 1) / stride);
}

/// How many instructions one run of the loop takes at most, or more than kBriefInstructions if that is not known.
std::uint64_t lengthOf(const Function& function, const ControlFlow& flow, const Loop& loop) {
    constexpr std::uint64_t kLong = kBriefInstructions + 1;
    const std::optional<CountedLoop> counted = asCounted(function, flow, loop);
    if (!counted || !counted->turns)
        return kLong;
    std::uint64_t turn = 0;
    for (const BlockId block : loop.blocks) {
        const Loop& holder = *flow.loopOf(block);
        if (holder.header != loop.header) {
            const bool beginsChild = holder.header == block && flow.loops()[*holder.parent].header == loop.header;
            turn += beginsChild ? lengthOf(function, flow, holder) : 0;
            continue;
        }
        for (const Instruction& instruction : function.blocks[block].code)
            turn += instruction.root() == "call" || collectiveOf(instruction) != Collective::None ? kLong : 1;
    }
    return std::min(std::min(turn, kLong) * *counted->turns, kLong);
}

} // namespace

std::optional<CountedLoop> asCounted(const Function& function, const ControlFlow& flow, const Loop& loop) {
    const std::vector<Edge> exits = flow.exitsOf(loop);
    const BlockId last = loop.latches.front();
    const BasicBlock& latch = function.blocks[last];
    const bool hasOneWayOut = loop.latches.size() == 1 && exits.size() == 1 && exits.front().from == last;
    const std::optional<std::size_t> position = comparisonIn(latch);
    if (!hasOneWayOut || latch.end.kind != Terminator::Kind::Branch || !position ||
        flow.loopOf(last)->header != loop.header)
        return std::nullopt;

    Values values;
    std::array<std::optional<Value>, 3> compared{};
    const Instruction& comparison = latch.code[*position];
    for (const BlockId block : loop.blocks) {
        if (flow.loopOf(block)->header != loop.header || !flow.dominates(block, last)) {
            values.forget(function.blocks[block]);
            continue;
        }
        for (const Instruction& instruction : function.blocks[block].code) {
            if (&instruction == &comparison)
                compared = {std::nullopt, values.of(comparison.operands[1]), values.of(comparison.operands[2])};
            values.run(instruction);
        }
    }

    for (const std::size_t side : {1U, 2U}) {
        const Operand& bound = comparison.operands[3 - side];
        const std::optional<Value>& tested = compared.at(side);
        if (!tested || tested->base.empty() || values.isWritten(bound.front()) || !compared.at(3 - side))
            continue;
        const Operand counter{std::string(tested->base)};
        const std::optional<Value> next = values.of(counter);
        if (!next || next->base != tested->base || next->offset == 0)
            continue;
        CountedLoop counted{.counter = counter.front(),
                            .step = next->offset,
                            .offset = tested->offset - next->offset,
                            .relation = relationOf(comparison, latch.end.targets[0] != loop.header, side == 2),
                            .type = std::string(comparison.type()),
                            .bound = bound,
                            .comparison = *position,
                            .boundOperand = 3 - side};
        if (counted.relation != "ne" && !counted.relation.starts_with(counted.step > 0 ? 'l' : 'g'))
            continue;
        const std::optional<std::int64_t> start = constantOnEntry(function, flow, loop, counter);
        const std::optional<std::int64_t> end = constantOnEntry(function, flow, loop, bound);
        counted.turns = start && end ? turnsOf(counted, *start, *end) : std::nullopt;
        return counted;
    }
    return std::nullopt;
}

bool mayBeUnrolled(const Function& function, const ControlFlow& flow, const Loop& loop) {
    std::size_t instructions = 0;
    for (const BlockId block : loop.blocks) {
        for (const Instruction& instruction : function.blocks[block].code)
            if (instruction.root() == "call" || instruction.mentions("\"nounroll\""))
                return false;
        instructions += function.blocks[block].code.size();
    }
    return (instructions <= kLongestUnrolledTurn && loop.isInnermost && asCounted(function, flow, loop)) ||
           isBrief(function, flow, loop);
}

bool isBrief(const Function& function, const ControlFlow& flow, const Loop& loop) {
    return lengthOf(function, flow, loop) <= kBriefInstructions;
}

} // namespace qs::ptx
