#include "core/ptx/passes/relink.hpp"

#include "core/ptx/refusal.hpp"
#include "core/ptx/syntax/parser.hpp"
#include "core/ptx/syntax/printer.hpp"

namespace qs::ptx {
namespace {

using Reason = Refusal::Reason;

/// The forms in which a register can stand for a variable: `name`, `[name]` and `[name+4]`.
bool takesRegister(const Operand& operand) {
    return operand.size() == 1 || (operand.front() == "[" && (operand[2] == "]" || operand[2] == "+"));
}

void relinkOperand(const Module& module, Operand& operand, Function& function, Program& program,
                   std::vector<Instruction>& code) {
    for (std::string& token : operand) {
        const Variable* variable = isRegister(token) ? nullptr : module.variable(token);
        if (variable == nullptr)
            continue;
        if (variable->type.ends_with("ref"))
            throw Refusal(Reason::TextureReference, token);
        if (variable->space == Space::Constant || variable->space == Space::Shared)
            program.variables.try_emplace(token, *variable);
        else if (variable->space == Space::Global && operand.size() != 2 && takesRegister(operand))
            token = program.loadLink({token}, function, code);
        else
            throw Refusal(Reason::NotUnderstood, textOf(operand));
    }
}

void relinkFunction(const Module& module, Function& function, Program& program) {
    for (const auto& [name, variable] : function.variables) {
        if (variable.space == Space::Shared)
            program.variables.emplace(name, variable);
        else if (variable.space == Space::Global || variable.space == Space::Constant)
            throw Refusal(Reason::NotUnderstood, textOf(variable));
    }
    rewriteInstructions(function, [&](Instruction instruction, std::vector<Instruction>& code) {
        for (Operand& operand : instruction.operands)
            relinkOperand(module, operand, function, program, code);
        code.push_back(std::move(instruction));
    });
}

/// A generic pointer to a constant can be stored or compared, so it must be the one that the original would make.
void relinkConstantPointers(Function& function, Program& program) {
    rewriteInstructions(function, [&](Instruction instruction, std::vector<Instruction>& code) {
        if (instruction.root() != "cvta" || !instruction.has(".const"))
            return code.push_back(std::move(instruction));
        if (instruction.has(".to") || !instruction.predicate.empty() || instruction.operands.size() != 2)
            throw Refusal(Reason::NotUnderstood, textOf(instruction));
        const std::string address = function.addRegister(".b64");
        emit(code, "mov.u64 {}, {};", address, textOf(instruction.operands[1]));
        std::string generic = function.addRegister(".b64");
        emit(code, "cvta.const.u64 {}, {};", generic, address);
        for (const auto& [name, variable] : program.variables) {
            if (variable.space != Space::Constant)
                continue;
            const std::string original = program.loadLink({name}, function, code);
            const std::string chosen = function.addRegister(".b64");
            emit(code,
                 "mov.u64 {0}, {4}; sub.u64 {1}, {5}, {0}; setp.lt.u64 {2}, {1}, {6}; add.u64 {3}, {7}, {1};"
                 "selp.b64 {8}, {3}, {9}, {2};",
                 function.addRegister(".b64"), function.addRegister(".b64"), function.addRegister(".pred"),
                 function.addRegister(".b64"), name, address, variable.bytes, original, chosen, generic);
            generic = chosen;
        }
        emit(code, "mov.b64 {}, {};", textOf(instruction.operands[0]), generic);
    });
}

} // namespace

void relinkVariables(const Module& module, Program& program) {
    relinkFunction(module, program.kernel, program);
    for (auto& [name, function] : program.functions)
        relinkFunction(module, function, program);
    relinkConstantPointers(program.kernel, program);
    for (auto& [name, function] : program.functions)
        relinkConstantPointers(function, program);
}

} // namespace qs::ptx
