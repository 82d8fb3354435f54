#include "core/ptx/passes/true_indices.hpp"

#include "core/ptx/analysis/instruction_set.hpp"
#include "core/ptx/passes/runtime_calls.hpp"
#include "core/ptx/syntax/parser.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace qs::ptx {
namespace {

constexpr std::string_view kAxes = "xyz";

bool readsGrid(const Instruction& instruction) {
    return std::ranges::any_of(instruction.operands, [](const Operand& operand) {
        return std::ranges::any_of(
            operand, [](const std::string& token) { return rootOf(token) == "%ctaid" || rootOf(token) == "%nctaid"; });
    });
}

/// As every compiler reads one dimension.
bool readsGridPlainly(const Instruction& instruction) {
    return readsGrid(instruction) && instruction.root() == "mov" && instruction.type().ends_with("32") &&
           instruction.word(1).find('.') != std::string_view::npos &&
           kAxes.find(instruction.word(1).back()) != std::string_view::npos;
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

/// `place` is the offset of a GridPlace in the Part.
std::string loadFromPart(Function& kernel, std::vector<Instruction>& code, std::size_t place, std::size_t axis) {
    constexpr std::array kOffsets{offsetof(GridPlace, x), offsetof(GridPlace, y), offsetof(GridPlace, z)};
    std::string value = kernel.addRegister(".b32");
    emit(code, "ld.param.u{} {}, [{}+{}];", axis == 0 ? 32 : 16, value, kPartParameter, place + kOffsets.at(axis));
    return value;
}

/// Adds the window's origin to the launched index as in long addition: past a row's end comes the next row's start.
std::string trueIndex(Function& kernel, std::vector<Instruction>& code, std::size_t wantedAxis) {
    const auto newWord = [&] { return kernel.addRegister(".b32"); };
    std::string index;
    std::string carry = "0";
    for (std::size_t axis = 0; axis <= wantedAxis; ++axis) {
        const std::string origin = loadFromPart(kernel, code, offsetof(Part, origin), axis);
        const std::string size = loadFromPart(kernel, code, offsetof(Part, grid), axis);
        const std::string carriedIn = std::exchange(carry, newWord());
        index = newWord();
        emit(code, R"(
            mov.u32 {launched}, %ctaid.{axis}; add.u32 {moved}, {launched}, {origin}; add.u32 {sum}, {moved}, {in};
            setp.ge.u32 {wraps}, {sum}, {size}; sub.u32 {wrapped}, {sum}, {size};
            selp.u32 {index}, {wrapped}, {sum}, {wraps}; selp.u32 {out}, 1, 0, {wraps};
        )",
             fmt::arg("axis", kAxes[axis]), fmt::arg("origin", origin), fmt::arg("size", size),
             fmt::arg("in", carriedIn), fmt::arg("out", carry), fmt::arg("index", index),
             fmt::arg("launched", newWord()), fmt::arg("moved", newWord()), fmt::arg("sum", newWord()),
             fmt::arg("wrapped", newWord()), fmt::arg("wraps", kernel.addRegister(".pred")));
    }
    return index;
}

} // namespace

bool giveTrueIndices(Program& program) {
    Function& kernel = program.kernel;
    if (maySeeLaunchedGrid(kernel, true) ||
        std::ranges::any_of(program.functionsCalled(),
                            [](const Function* function) { return maySeeLaunchedGrid(*function, false); }))
        return false;
    rewriteInstructions(kernel, [&](Instruction instruction, std::vector<Instruction>& code) {
        if (readsGrid(instruction)) {
            const std::size_t axis = kAxes.find(instruction.word(1).back());
            instruction.operands[1] = {rootOf(instruction.word(1)) == "%ctaid"
                                           ? trueIndex(kernel, code, axis)
                                           : loadFromPart(kernel, code, offsetof(Part, grid), axis)};
        }
        code.push_back(std::move(instruction));
    });
    return true;
}

} // namespace qs::ptx
