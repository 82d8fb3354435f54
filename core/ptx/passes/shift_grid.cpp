#include "core/ptx/passes/shift_grid.hpp"

#include "core/ptx/analysis/instruction_set.hpp"
#include "core/ptx/passes/runtime_calls.hpp"
#include "core/ptx/syntax/parser.hpp"

#include <algorithm>
#include <array>

namespace qs::ptx {
namespace {

bool readsGrid(const Instruction& instruction) {
    return std::ranges::any_of(instruction.operands, [](const Operand& operand) {
        return std::ranges::any_of(
            operand, [](const std::string& token) { return rootOf(token) == "%ctaid" || rootOf(token) == "%nctaid"; });
    });
}

/// As every compiler reads one dimension.
bool readsGridPlainly(const Instruction& instruction) {
    return readsGrid(instruction) && instruction.root() == "mov" && instruction.type().ends_with("32") &&
           instruction.word(1).find('.') != std::string_view::npos;
}

bool maySeeLaunchedGrid(const Function& function, bool isKernel) {
    const auto maySee = [&](const Instruction& instruction) {
        return hiddenStateOf(instruction) == HiddenState::Unknown ||
               (readsGrid(instruction) && !(isKernel && readsGridPlainly(instruction)));
    };
    return function.text.name == "__assertfail" || std::ranges::any_of(function.blocks, [&](const BasicBlock& block) {
               return std::ranges::any_of(block.code, maySee);
           });
}

std::string loadOfShift(char dimension, const std::string& into) {
    constexpr std::array kOffsets{offsetof(GridShift, x), offsetof(GridShift, y), offsetof(GridShift, z)};
    const std::size_t offset = kOffsets.at(std::string_view("xyz").find(dimension));
    return fmt::format("ld.param.u{} {}, [{}+{}];", dimension == 'x' ? 32 : 16, into, kPartParameter,
                       offsetof(Part, shift) + offset);
}

} // namespace

bool shiftGrid(Program& program) {
    Function& kernel = program.kernel;
    if (maySeeLaunchedGrid(kernel, true) ||
        std::ranges::any_of(program.functionsCalled(),
                            [](const Function* function) { return maySeeLaunchedGrid(*function, false); }))
        return false;
    rewriteInstructions(kernel, [&](Instruction instruction, std::vector<Instruction>& code) {
        if (readsGrid(instruction)) {
            const std::string launched = kernel.addRegister(".b32");
            const std::string shift = kernel.addRegister(".b32");
            const std::string sum = kernel.addRegister(".b32");
            emit(code, "mov.u32 {0}, {3}; {4} add.u32 {2}, {0}, {1};", launched, shift, sum, instruction.word(1),
                 loadOfShift(instruction.word(1).back(), shift));
            instruction.operands[1] = {sum};
        }
        code.push_back(std::move(instruction));
    });
    return true;
}

} // namespace qs::ptx
