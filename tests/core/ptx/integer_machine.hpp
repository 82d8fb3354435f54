#pragma once

#include "core/ptx/syntax/function.hpp"

#include <stdexcept>

namespace qs::ptx::sample {

using Values = std::map<std::string, std::uint32_t>;

inline bool holds(const Instruction& comparison, std::uint32_t first, std::uint32_t second) {
    const auto widened = [&](std::uint32_t value) -> std::int64_t {
        return comparison.type() == ".s32" ? std::int64_t{static_cast<std::int32_t>(value)} : std::int64_t{value};
    };
    const std::int64_t gap = widened(first) - widened(second);
    const std::map<std::string, bool> relations{{"lt", gap < 0},  {"le", gap <= 0}, {"gt", gap > 0},
                                                {"ge", gap >= 0}, {"eq", gap == 0}, {"ne", gap != 0}};
    return relations.at(comparison.opcode.substr(5, 2));
}

/// None for an instruction that it does not know, such as a load.
inline std::optional<std::uint32_t> resultOf(const Instruction& instruction, const std::vector<std::uint32_t>& in) {
    const std::string_view root = instruction.root();
    if (root == "mov")
        return in[1];
    if (root == "add" || root == "sub")
        return root == "add" ? in[1] + in[2] : in[1] - in[2];
    if (root == "mad")
        return in[1] * in[2] + in[3];
    if (root == "selp")
        return in[3] != 0 ? in[1] : in[2];
    if (root == "setp")
        return holds(instruction, in[1], in[2]) && (!instruction.has(".and") || in[3] != 0) ? 1 : 0;
    if (root == "bfi")
        return (in[2] & ~(((1U << in[4]) - 1) << in[3])) | (in[1] & ((1U << in[4]) - 1)) << in[3];
    if (root != "bfe")
        return std::nullopt;
    const std::uint32_t top = in[1] << (32 - in[2] - in[3]);
    return instruction.type() == ".s32" ? static_cast<std::uint32_t>(static_cast<std::int32_t>(top) >> (32 - in[3]))
                                        : top >> (32 - in[3]);
}

/// Runs one thread's 32-bit integer arithmetic until it ends, or until it comes to the block `goal`. Registers start
/// at 0. Throws std::logic_error if it does not get there.
inline Values runIntegers(const Function& function, Values values, std::optional<BlockId> goal = {}) {
    BlockId block = 0;
    for (int steps = 0; block != goal; ++steps) {
        for (const Instruction& instruction : function.blocks[block].code) {
            std::vector<std::uint32_t> inputs;
            for (const Operand& operand : instruction.operands)
                inputs.push_back(static_cast<std::uint32_t>(integerIn(operand).value_or(values[operand.front()])));
            if (const std::optional<std::uint32_t> result = resultOf(instruction, inputs))
                values[instruction.operands[0].front()] = *result;
        }
        const Terminator& end = function.blocks[block].end;
        if (steps > 10'000 || (end.targets.empty() && goal))
            throw std::logic_error("The thread went astray.");
        if (end.targets.empty())
            break;
        const std::uint32_t condition = values[end.condition];
        block = end.targets.at(end.kind == Terminator::Kind::Branch ? 1 - condition : condition);
    }
    return values;
}

} // namespace qs::ptx::sample
