#include "core/ptx/passes/steady_clock.hpp"

#include "core/ptx/analysis/instruction_set.hpp"
#include "core/ptx/passes/program.hpp"
#include "core/ptx/syntax/parser.hpp"

namespace qs::ptx {

std::optional<std::string> steadyClock(Function& kernel) {
    std::optional<std::string> offset;
    rewriteInstructions(kernel, [&](Instruction instruction, std::vector<Instruction>& code) {
        if (readsClock(instruction)) {
            offset = offset ? offset : kernel.addRegister(".b64");
            const bool isWide = instruction.word(1) == "%clock64";
            const std::string steady = kernel.addRegister(isWide ? ".b64" : ".b32");
            if (isWide)
                emit(code, "mov.u64 {0}, %clock64; add.u64 {0}, {0}, {1};", steady, *offset);
            else
                emit(code, "mov.u32 {0}, %clock; cvt.u32.u64 {2}, {1}; add.u32 {0}, {0}, {2};", steady, *offset,
                     kernel.addRegister(".b32"));
            instruction.operands[1] = {steady};
        }
        code.push_back(std::move(instruction));
    });
    if (offset) {
        // Not a constant, which a resuming thread would work out again instead of restoring it.
        const std::vector<Instruction> start =
            parseInstructions(fmt::format("mov.u64 {0}, 0; add.u64 {0}, {0}, 0;", *offset));
        kernel.blocks[0].code.insert(kernel.blocks[0].code.begin(), start.begin(), start.end());
    }
    return offset;
}

} // namespace qs::ptx
