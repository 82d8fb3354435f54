#include "core/ptx/syntax/function.hpp"

#include "core/base/error.hpp"

#include <algorithm>
#include <utility>

namespace qs::ptx {
namespace {

std::vector<std::string> wordsIn(const Operand& list) {
    std::vector<std::string> words;
    std::ranges::copy_if(list, std::back_inserter(words), isWord);
    return words;
}

Operand listOf(const std::vector<std::string>& words) {
    Operand list{"("};
    for (const std::string& word : words) {
        if (list.size() > 1)
            list.emplace_back(",");
        list.push_back(word);
    }
    list.emplace_back(")");
    return list;
}

} // namespace

std::optional<std::int64_t> integerIn(const Operand& operand) {
    const bool isNegative = operand.size() == 2 && operand.front() == "-";
    const std::optional<std::uint64_t> number =
        operand.size() == 1 || isNegative ? numberIn(operand.back()) : std::nullopt;
    if (!number)
        return std::nullopt;
    return static_cast<std::int64_t>(isNegative ? 0 - *number : *number);
}

bool Instruction::has(std::string_view modifier) const {
    for (std::size_t at = opcode.find(modifier); at != std::string::npos; at = opcode.find(modifier, at + 1)) {
        const std::size_t end = at + modifier.size();
        if (end == opcode.size() || opcode[end] == '.' || opcode[end] == ':')
            return true;
    }
    return false;
}

std::string_view Instruction::type() const {
    return std::string_view(opcode).substr(std::min(opcode.rfind('.'), opcode.size()));
}

std::string_view Instruction::word(std::size_t operand) const {
    return operand < operands.size() && operands[operand].size() == 1 ? operands[operand].front() : std::string_view();
}

bool Instruction::mentions(std::string_view token) const {
    return std::ranges::any_of(operands, [&](const Operand& each) { return std::ranges::count(each, token) > 0; });
}

BlockId Function::addBlock(BasicBlock block) {
    blocks.push_back(std::move(block));
    return blocks.size() - 1;
}

std::string Function::addRegister(std::string_view type) {
    std::string name = "%_" + prefix + "$" + std::to_string(registers.size());
    registers.emplace(name, type);
    return name;
}

BlockId Function::split(BlockId block, std::size_t position) {
    const BlockId rest = addBlock();
    std::vector<Instruction>& code = blocks[block].code;
    const auto first = code.begin() + static_cast<std::ptrdiff_t>(position);
    blocks[rest].code.assign(std::make_move_iterator(first), std::make_move_iterator(code.end()));
    code.erase(first, code.end());
    blocks[rest].end = std::exchange(blocks[block].end, Terminator::jump(rest));
    return rest;
}

void Function::redirect(BlockId from, BlockId target, BlockId instead) {
    std::ranges::replace(blocks[from].end.targets, target, instead);
}

BlockId Function::addBlockBefore(BlockId target, const std::vector<BlockId>& from) {
    const BlockId added = addBlock({.end = Terminator::jump(target)});
    for (const BlockId source : from)
        redirect(source, target, added);
    return added;
}

void Function::splice(BlockId block, std::size_t position, const Function& fragment) {
    const BlockId after = split(block, position + 1);
    const BlockId first = blocks.size();
    blocks[block].code.pop_back();
    blocks[block].end = Terminator::jump(first);
    for (BasicBlock copy : fragment.blocks) {
        for (BlockId& target : copy.end.targets)
            target += first;
        if (copy.end.kind == Terminator::Kind::Return)
            copy.end = Terminator::jump(after);
        addBlock(std::move(copy));
    }
    registers.insert(fragment.registers.begin(), fragment.registers.end());
    variables.insert(fragment.variables.begin(), fragment.variables.end());
}

Call::Call(const Instruction& instruction) {
    for (const Operand& operand : instruction.operands) {
        if (operand.front() == "(")
            (callee.empty() ? results : arguments) = wordsIn(operand);
        else if (callee.empty())
            callee = operand.front();
    }
    requireIntact(!callee.empty(), "a call names no function");
}

Instruction Call::to(std::string_view function) const {
    Instruction call{.opcode = "call"};
    if (!results.empty())
        call.operands.push_back(listOf(results));
    call.operands.push_back({std::string(function)});
    call.operands.push_back(listOf(arguments));
    return call;
}

std::pair<std::size_t, std::size_t> Call::sequenceIn(const BasicBlock& block, std::size_t position) const {
    const auto touches = [&](std::size_t at, const std::vector<std::string>& names) {
        return block.code[at].has(".param") &&
               std::ranges::any_of(names, [&](const std::string& name) { return block.code[at].mentions(name); });
    };
    std::pair sequence{position, position + 1};
    for (std::size_t at = position; at > 0 && block.code[at - 1].root() != "call"; --at)
        if (touches(at - 1, arguments))
            sequence.first = at - 1;
    for (std::size_t at = position + 1; at < block.code.size() && block.code[at].root() != "call"; ++at)
        if (touches(at, results))
            sequence.second = at + 1;
    return sequence;
}

} // namespace qs::ptx
