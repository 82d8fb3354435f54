#include "core/ptx/passes/rest_in_delays.hpp"

#include "core/ptx/analysis/instruction_set.hpp"
#include "core/ptx/syntax/parser.hpp"

#include <algorithm>
#include <set>

namespace qs::ptx {

bool onlyPassesTime(const Function& function, const Loop& loop) {
    if (loop.blocks.size() != 1)
        return false;
    bool readsTime = false;
    std::set<std::string_view> fromBefore;
    std::set<std::string_view> written;
    for (const Instruction& instruction : function.blocks[loop.header].code) {
        if (accessesMemory(instruction) || instruction.root() == "call" ||
            collectiveOf(instruction) != Collective::None)
            return false;
        readsTime |= readsClock(instruction) || instruction.word(1).starts_with("%globaltimer");
        const RegisterUse use = registersOf(instruction);
        std::ranges::copy_if(use.read, std::inserter(fromBefore, fromBefore.end()),
                             [&](std::string_view name) { return !written.contains(name); });
        written.insert(use.written.begin(), use.written.end());
    }
    return readsTime && std::ranges::none_of(written, [&](std::string_view name) { return fromBefore.contains(name); });
}

void restInDelays(Function& kernel) {
    const ControlFlow flow(kernel);
    for (const Loop& loop : flow.loops())
        if (onlyPassesTime(kernel, loop))
            emit(kernel.blocks[loop.header].code, "nanosleep.u32 40;");
}

} // namespace qs::ptx
