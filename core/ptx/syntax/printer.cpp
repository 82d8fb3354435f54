#include "core/ptx/syntax/printer.hpp"

#include "core/ptx/syntax/block_order.hpp"

#include <fmt/core.h>

#include <array>

namespace qs::ptx {
namespace {

using Kind = Terminator::Kind;

std::string labelOf(BlockId block) {
    return fmt::format("$block{}", block);
}

/// Each call's parameters are declared in a scope around it, so that a block can be copied with no renaming.
void printCode(const Function& function, const BasicBlock& block, std::string& text) {
    std::size_t printed = 0;
    const auto printUpTo = [&](std::size_t end) {
        for (; printed < end; ++printed)
            text.append("\t").append(textOf(block.code[printed])).append("\n");
    };
    for (std::size_t position = 0; position < block.code.size(); ++position) {
        if (block.code[position].root() != "call")
            continue;
        const Call call(block.code[position]);
        const auto [first, end] = call.sequenceIn(block, position);
        printUpTo(first);
        text += "\t{\n";
        for (const auto* names : {&call.arguments, &call.results})
            for (const std::string& name : *names)
                if (const auto declared = function.variables.find(name); declared != function.variables.end())
                    text.append("\t").append(textOf(declared->second)).append("\n");
        printUpTo(end);
        text += "\t}\n";
    }
    printUpTo(block.code.size());
}

/// `next` is the block that is printed after this one.
std::string endOf(BlockId block, const Terminator& end, BlockId next) {
    const auto jumpTo = [&](BlockId target) { return target == next ? "" : "\tbra.uni " + labelOf(target) + ";\n"; };
    switch (end.kind) {
    case Kind::Jump: return jumpTo(end.targets[0]);
    case Kind::Branch:
        if (end.targets[0] == next)
            return fmt::format("\t@!{} bra {};\n", end.condition, labelOf(end.targets[1]));
        return fmt::format("\t@{} bra {};\n{}", end.condition, labelOf(end.targets[0]), jumpTo(end.targets[1]));
    case Kind::Switch: {
        std::string labels;
        for (const BlockId target : end.targets)
            labels += (labels.empty() ? "" : ", ") + labelOf(target);
        return fmt::format("$table{0}: .branchtargets {1};\n\tbrx.idx {2}, $table{0};\n", block, labels, end.condition);
    }
    case Kind::Return: return "\tret;\n";
    case Kind::Exit: return "\texit;\n";
    case Kind::Trap: break;
    }
    return "\ttrap;\n\texit;\n";
}

} // namespace

std::string textOf(const Operand& operand) {
    std::string text;
    bool followsWord = false;
    for (const std::string& token : operand) {
        text.append(followsWord && isWord(token) ? " " : "").append(token);
        followsWord = isWord(token);
    }
    return text;
}

std::string textOf(const Instruction& instruction) {
    std::string text;
    if (!instruction.predicate.empty())
        text.append(instruction.isNegated ? "@!" : "@").append(instruction.predicate).append(" ");
    text += instruction.opcode;
    for (const Operand& operand : instruction.operands)
        text.append(&operand == instruction.operands.data() ? " " : ", ").append(textOf(operand));
    return text + ";";
}

std::string textOf(const Variable& variable) {
    constexpr std::array kSpaces{".reg", ".param", ".local", ".shared", ".const", ".global"};
    const char* space = kSpaces.at(static_cast<std::size_t>(variable.space));
    if (!variable.isArray && variable.alignment == bytesOfType(variable.type))
        return fmt::format("{} {} {};", space, variable.type, variable.name);
    if (variable.bytes == 0)
        return fmt::format(".extern {} .align {} .b8 {}[];", space, variable.alignment, variable.name);
    return fmt::format("{} .align {} .b8 {}[{}];", space, variable.alignment, variable.name, variable.bytes);
}

std::string headerOf(const FunctionText& text) {
    const std::string results = text.results.empty() ? "" : fmt::format("({}) ", text.results);
    const char* kind = text.body ? ".func" : ".extern .func";
    return fmt::format("{} {}{}({}) {}", text.isKernel ? ".visible .entry" : kind, results, text.name, text.parameters,
                       text.directives);
}

std::string textOf(const Function& function) {
    std::string text = headerOf(function.text) + "\n{\n";
    for (const auto& [name, variable] : function.variables)
        if (variable.space == Space::Local)
            text.append("\t").append(textOf(variable)).append("\n");
    for (const auto& [name, type] : function.registers)
        text.append("\t.reg ").append(type).append(" ").append(name).append(";\n");
    const std::vector<BlockId> order = reversePostorder(function);
    for (std::size_t index = 0; index < order.size(); ++index) {
        const BasicBlock& block = function.blocks[order[index]];
        text.append(labelOf(order[index])).append(":\n");
        printCode(function, block, text);
        text += endOf(order[index], block.end, index + 1 < order.size() ? order[index + 1] : 0);
    }
    return text + "}\n";
}

} // namespace qs::ptx
