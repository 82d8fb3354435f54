#include "core/ptx/passes/add_hops.hpp"

#include "core/ptx/syntax/parser.hpp"

#include <algorithm>

namespace qs::ptx {
namespace {

struct Hops {
    Function& kernel;
    const Stops& stops;
    const Liveness& liveness;
    const Hoisted& hoisted;
    const ResumeRegisters& registers;

    [[nodiscard]] unsigned firstSiteOf(BlockId stop) const { return stops.at(stop).firstNumber << kSiteShift; }

    /// A hop skips the code that would have written some of the registers that are live at its target. Were they left
    /// undefined, the assembler would keep them all the way from the kernel's start.
    BlockId addHop(BlockId from, BlockId target, Registers live) {
        std::erase_if(live, [&](const std::string& name) { return liveness.isLive(name, from); });
        return kernel.addBlock({zeroed(kernel, live, hoisted), Terminator::jump(target)});
    }

    /// Gives the stop's branch a block and a condition of its own, and gives the hop that sets the condition.
    BlockId addHopToBranch(BlockId block, const Stop& stop) {
        const Terminator end = kernel.blocks[*stop.branch].end;
        const bool isSwitch = end.kind == Terminator::Kind::Switch;
        const std::string type = isSwitch ? ".b32" : ".pred";
        const std::string way = kernel.addRegister(type);
        emit(kernel.blocks[*stop.branch].code, "mov{} {}, {};", type, way, end.condition);
        const BlockId branch = kernel.split(*stop.branch, kernel.blocks[*stop.branch].code.size());
        kernel.blocks[branch].end.condition = way;

        Registers live;
        for (const BlockId target : end.targets)
            live.merge(liveness.atStartOf(target));
        const BlockId hop = addHop(block, branch, live);
        const std::string index = isSwitch ? way : kernel.addRegister(".b32");
        const auto indexOf = [&](BlockId next) { return std::ranges::find(end.targets, next) - end.targets.begin(); };
        // The way depends on the site even where there is only one, lest the assembler jump past the branch.
        std::vector<Instruction>& code = kernel.blocks[hop].code;
        emit(code, "mov.u32 {}, {};", index, indexOf(stop.byBranch.front()) == 0 ? 1 : 0);
        for (const BlockId next : stop.byBranch)
            emit(code, "setp.ge.u32 {0}, {1}, {2}; selp.u32 {3}, {4}, {3}, {0};", kernel.addRegister(".pred"),
                 registers.siteOrDue, firstSiteOf(next), index, indexOf(next));
        if (!isSwitch)
            emit(code, "setp.eq.u32 {}, {}, 0;", way, index);
        return hop;
    }

    void addAt(BlockId block, const Stop& stop) {
        const std::optional<BlockId> toBranch = stop.branch ? std::optional(addHopToBranch(block, stop)) : std::nullopt;
        const auto counted = hoisted.counts.find(block);
        const BlockId body =
            kernel.split(block, (stop.site ? 1 : 0) + (counted != hoisted.counts.end() ? counted->second : 0));
        BlockId test = block;
        const auto branchOff = [&](const std::string& condition, BlockId hop) {
            const BlockId rest = kernel.addBlock({.end = Terminator::jump(body)});
            kernel.blocks[test].end = Terminator::branch(condition, hop, rest);
            test = rest;
        };
        // The farthest goes first, so that the branches nest.
        for (auto next = stop.direct.rbegin(); next != stop.direct.rend(); ++next) {
            const bool isLastWay = *next == stop.direct.front() && !toBranch;
            const std::string goes = isLastWay ? registers.isResuming : kernel.addRegister(".pred");
            if (!isLastWay)
                emit(kernel.blocks[test].code, "setp.ge.and.u32 {}, {}, {}, {};", goes, registers.siteOrDue,
                     firstSiteOf(*next), registers.isResuming);
            branchOff(goes, addHop(block, *next, liveness.atStartOf(*next)));
        }
        if (toBranch)
            branchOff(registers.isResuming, *toBranch);
    }
};

} // namespace

std::vector<Instruction> zeroed(const Function& kernel, const Registers& registers, const Hoisted& hoisted) {
    std::vector<Instruction> code;
    for (const std::string& name : registers) {
        const auto declared = kernel.registers.find(name);
        if (hoisted.homes.contains(name) || declared == kernel.registers.end())
            continue;
        const std::uint64_t bytes = declared->second.starts_with(".v") ? 0 : bytesOfType(declared->second);
        if (declared->second == ".pred")
            code.push_back({"mov.pred", {{name}, {"0"}}});
        else if (bytes >= sizeof(std::uint16_t) && bytes <= sizeof(std::uint64_t))
            code.push_back({fmt::format("mov.b{}", 8 * bytes), {{name}, {"0"}}});
    }
    return code;
}

void addHops(Function& kernel, const Stops& stops, const Liveness& liveness, const Hoisted& hoisted,
             const ResumeRegisters& registers) {
    Hops hops{kernel, stops, liveness, hoisted, registers};
    for (const auto& [block, stop] : stops)
        hops.addAt(block, stop);
}

} // namespace qs::ptx
