#include "core/ptx/passes/route_resumes.hpp"

#include "core/ptx/passes/funnel.hpp"

#include <algorithm>

namespace qs::ptx {

ResumeRoutes::ResumeRoutes(Function& kernel, Placement& placement)
    : kernel_(kernel), placement_(placement), flow_(kernel) {
    if (placement.sites.size() >= 1U << kSiteShift)
        throw Refusal(Refusal::Reason::NotUnderstood, "too many loops and barriers");
    for (const Site& site : placement.sites)
        resumes_.insert(site.resume);
    // Without guards, lanes that stay apart lose only some speed.
    if (std::ranges::any_of(placement.sites, [](const Site& site) { return site.guarded.has_value(); }))
        nestHops();
}

/// A hop to such a block would split what the assembler sees as one, and could change which products it fuses.
bool ResumeRoutes::continuesStraightOn(BlockId block) const {
    if (resumes_.contains(block) || flow_.predecessors(block).size() != 1)
        return false;
    const BlockId before = flow_.predecessors(block).front();
    const Loop* loop = flow_.loopOf(before);
    return kernel_.blocks[before].end.kind == Terminator::Kind::Jump ||
           (loop != nullptr && placement_.briefLoops.contains(loop->header));
}

BlockId ResumeRoutes::stopBefore(BlockId block) const {
    const auto isInOtherLoop = [&](BlockId each) {
        return flow_.loopOf(each) != nullptr && !flow_.contains(*flow_.loopOf(each), block);
    };
    BlockId stop = flow_.dominatorOf(block);
    while (isInOtherLoop(stop) || continuesStraightOn(stop))
        stop = flow_.dominatorOf(stop);
    return stop;
}

BlockId ResumeRoutes::stopOutsideLoops(BlockId block) const {
    while (flow_.loopOf(block) != nullptr || continuesStraightOn(block))
        block = flow_.dominatorOf(block);
    return block;
}

std::optional<BlockId> ResumeRoutes::branchTo(BlockId block) const {
    if (flow_.predecessors(block).size() != 1)
        return std::nullopt;
    const BlockId before = flow_.predecessors(block).front();
    const Loop* loop = flow_.loopOf(before);
    const bool leavesLoop = loop != nullptr && !flow_.contains(*loop, block);
    return kernel_.blocks[before].end.targets.size() > 1 && !leavesLoop ? std::optional(before) : std::nullopt;
}

void ResumeRoutes::nestHops() {
    std::set<BlockId> nested{0};
    for (const BlockId resume : resumes_) {
        for (BlockId block = resume; block != 0; block = stopBefore(block)) {
            if (!nested.insert(block).second || branchTo(block))
                continue;
            if (const std::optional<BlockId> mouth = funnel(kernel_, flow_, stopBefore(block), block)) {
                flow_ = ControlFlow(kernel_);
                nested.insert(*mouth);
            }
        }
    }
}

/// The sites beyond each stop get consecutive numbers, so one comparison chooses the way.
Stops ResumeRoutes::numberStops() {
    Stops stops{{0, {}}};
    for (std::size_t index = 0; index < placement_.sites.size(); ++index) {
        const BlockId resume = placement_.sites[index].resume;
        for (BlockId block = resume; stops.try_emplace(block).second;)
            block = stopBefore(block);
        stops[resume].site = index;
    }
    for (const BlockId block : flow_.order()) {
        if (block == 0 || !stops.contains(block))
            continue;
        Stop& before = stops[stopBefore(block)];
        const std::optional<BlockId> branch = branchTo(block);
        before.branch = branch ? branch : before.branch;
        (branch ? before.byBranch : before.direct).push_back(block);
    }
    unsigned number = 1;
    for (std::vector<BlockId> pending{0}; !pending.empty();) {
        Stop& stop = stops[pending.back()];
        pending.pop_back();
        stop.firstNumber = number;
        if (stop.site)
            placement_.sites[*stop.site].number = number++;
        pending.insert(pending.end(), stop.direct.rbegin(), stop.direct.rend());
        pending.insert(pending.end(), stop.byBranch.rbegin(), stop.byBranch.rend());
    }
    return stops;
}

ResumeRegisters ResumeRoutes::build(const Hoisted& hoisted) {
    ResumeRegisters registers{kernel_.addRegister(".pred"), kernel_.addRegister(".b32")};
    const Liveness liveness(kernel_, flow_);
    const Stops stops = numberStops();
    for (std::size_t index = 0; index < placement_.sites.size(); ++index) {
        Site& site = placement_.sites[index];
        site.saved = liveness.atStartOf(site.resume);
        std::erase_if(site.saved, [&](const std::string& name) {
            const auto home = hoisted.homes.find(name);
            return home != hoisted.homes.end() && flow_.dominates(home->second, site.resume);
        });
        const Operand mark{std::to_string(index)};
        for (const BlockId pause : site.pauses)
            kernel_.blocks[pause].code.push_back({std::string(kPauseMark), {mark}});
        std::vector<Instruction>& code = kernel_.blocks[site.resume].code;
        code.insert(code.begin(), {std::string(kRestoreMark), {mark}});
    }
    addHops(kernel_, stops, liveness, hoisted, registers);
    return registers;
}

} // namespace qs::ptx
