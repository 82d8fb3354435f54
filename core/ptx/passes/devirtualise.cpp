#include "core/ptx/passes/devirtualise.hpp"

#include "core/ptx/refusal.hpp"
#include "core/ptx/syntax/parser.hpp"
#include "core/ptx/syntax/printer.hpp"

namespace qs::ptx {
namespace {

std::vector<std::uint64_t> sizesOf(std::string_view parameters) {
    std::vector<std::uint64_t> sizes;
    for (const Variable& parameter : parametersIn(parameters))
        sizes.push_back(parameter.bytes);
    return sizes;
}

std::vector<std::uint64_t> sizesOf(const Function& caller, const std::vector<std::string>& names) {
    std::vector<std::uint64_t> sizes;
    for (const std::string& name : names) {
        const auto declared = caller.variables.find(name);
        if (declared == caller.variables.end())
            throw Refusal(Refusal::Reason::NotUnderstood, "a call through a pointer, with arguments in registers");
        sizes.push_back(declared->second.bytes);
    }
    return sizes;
}

} // namespace

const FunctionPointers& Devirtualiser::pointers() {
    if (!pointers_)
        pointers_ = functionPointersIn(module_);
    return *pointers_;
}

Link Devirtualiser::pointerTo(std::string_view function) {
    const auto found = pointers().find(function);
    if (found == pointers().end() || !found->second)
        throw Refusal(Refusal::Reason::FunctionPointer, std::string(function));
    return *found->second;
}

/// The functions whose address is taken, and whose parameters have the sizes of this call's.
std::vector<std::string_view> Devirtualiser::candidatesFor(const Call& call, const Function& caller) {
    std::vector<std::string_view> names;
    for (const auto& [name, link] : pointers()) {
        const FunctionText& function = *module_.function(name);
        if (sizesOf(function.results) == sizesOf(caller, call.results) &&
            sizesOf(function.parameters) == sizesOf(caller, call.arguments))
            names.push_back(name);
    }
    return names;
}

/// Puts a chain of comparisons in place of the call, each with a copy of the code that passes its parameters.
void Devirtualiser::expandCall(Function& function, BlockId block, std::size_t position) {
    const Instruction original = function.blocks[block].code[position];
    if (!original.predicate.empty())
        throw Refusal(Refusal::Reason::NotUnderstood, textOf(original));
    const Call call(original);
    const auto [first, end] = call.sequenceIn(function.blocks[block], position);
    // The pointer may be loaded among the arguments, so these are set aside until it is known.
    std::vector<Instruction>& code = function.blocks[block].code;
    BasicBlock sequence;
    std::vector<Instruction> before(code.begin(), code.begin() + static_cast<std::ptrdiff_t>(first));
    for (std::size_t at = first; at < end; ++at)
        (at >= position || code[at].opcode.starts_with("st.param") ? sequence.code : before).push_back(code[at]);
    const std::size_t callAt = sequence.code.size() - (end - position);
    sequence.end = Terminator::jump(function.split(block, end));
    function.blocks[block].code = std::move(before);

    for (const std::string_view name : candidatesFor(call, function)) {
        const std::string address = program_.loadLink(pointerTo(name), function, function.blocks[block].code);
        const std::string matches = function.addRegister(".pred");
        emit(function.blocks[block].code, "setp.eq.u64 {}, {}, {};", matches, call.callee, address);
        sequence.code[callAt] = call.to(name);
        program_.calledByPointer.emplace(name);
        const BlockId direct = function.addBlock(sequence);
        const BlockId next = function.addBlock();
        function.blocks[block].end = Terminator::branch(matches, direct, next);
        block = next;
    }
    // The original faults on any other pointer too.
    function.blocks[block].end = {Terminator::Kind::Trap};
}

void Devirtualiser::run(Function& function) {
    rewriteInstructions(function, [&](Instruction instruction, std::vector<Instruction>& code) {
        for (Operand& operand : instruction.operands) {
            const FunctionText* named = module_.function(operand.front());
            if (named != nullptr && instruction.root() == "call")
                operand.front() = named->name;
            else if (named != nullptr)
                operand.front() = program_.loadLink(pointerTo(named->name), function, code);
        }
        code.push_back(std::move(instruction));
    });
    for (BlockId block = 0; block < function.blocks.size(); ++block) {
        for (std::size_t position = 0; position < function.blocks[block].code.size(); ++position) {
            const Instruction& instruction = function.blocks[block].code[position];
            if (instruction.root() == "call" && isRegister(Call(instruction).callee))
                expandCall(function, block, position);
        }
    }
}

} // namespace qs::ptx
