#include "core/ptx/passes/place_sites.hpp"

#include "core/ptx/analysis/waiting.hpp"
#include "core/ptx/passes/space_checks.hpp"

#include <algorithm>

namespace qs::ptx {
namespace {

bool canBeSaved(const Function& kernel, std::string_view name) {
    const auto declared = kernel.registers.find(name);
    if (declared == kernel.registers.end() || declared->second.starts_with(".v"))
        return false;
    const std::uint64_t bytes = bytesOfType(declared->second);
    return declared->second == ".pred" || (bytes > 0 && bytes <= sizeof(std::uint64_t));
}

/// The word of an instruction that a user would know it by.
std::string nameOf(const Instruction& instruction) {
    const std::string_view source = instruction.word(1);
    return std::string(source.starts_with('%') && !isRegister(source) ? source : instruction.opcode);
}

std::vector<Hazard> hazardsIn(const Function& kernel, const ControlFlow& flow, const Collectives& collectives,
                              const CallEffects& calls) {
    std::vector<Hazard> hazards;
    const Liveness liveness(kernel, flow);
    for (const BlockId block : flow.order()) {
        for (const Instruction& instruction : kernel.blocks[block].code) {
            if (const HiddenState state = hiddenStateOf(instruction); state != HiddenState::None)
                hazards.push_back({block, state, nameOf(instruction)});
            else if (instruction.root() == "call" && calls.entangled.contains(Call(instruction).callee))
                hazards.push_back({block, HiddenState::Unknown, Call(instruction).callee});
        }
        const bool mayGetSite =
            collectives.contains(block) || std::ranges::any_of(flow.predecessors(block), [&](BlockId before) {
                return flow.rankOf(before) >= flow.rankOf(block);
            });
        for (const std::string& name : mayGetSite ? liveness.atStartOf(block) : Registers())
            if (!canBeSaved(kernel, name))
                hazards.push_back({block, HiddenState::WhileUsed, name == kCarryFlag ? "the carry flag" : name});
    }
    return hazards;
}

void note(std::vector<Unpausable>& all, Unpausable one) {
    if (std::ranges::count(all, one) == 0)
        all.push_back(std::move(one));
}

/// Where a loop holds no other site, a thread resumes in front of it, which keeps the loop itself as it was. Otherwise
/// it resumes on the back edge, where its warp's other lanes will join it before they all begin the next turn.
void placeChecks(Function& kernel, const ControlFlow& flow, const std::vector<Edge>& checked,
                 const std::vector<BlockId>& guarded, std::vector<Site>& sites) {
    // A lane that spins may be waiting for the very lane that would be held back.
    const bool mayHoldLanesBack = !maySpin(kernel, flow);
    std::map<BlockId, std::size_t> siteOfLoop;
    for (const Edge edge : checked) {
        const Loop* loop = flow.dominates(edge.to, edge.from) ? flow.loopOf(edge.to) : nullptr;
        const auto isInside = [&](BlockId block) { return flow.contains(*loop, block); };
        const auto isInner = [&](Edge other) { return other.to != edge.to && isInside(other.to); };
        const bool holdsChecks = loop != nullptr && std::ranges::any_of(checked, isInner);
        const BlockId check = kernel.addBlockBefore(edge.to, {edge.from});
        if (loop == nullptr || holdsChecks || std::ranges::any_of(guarded, isInside)) {
            sites.push_back({.pauses = {check},
                             .resume = kernel.addBlockBefore(edge.to, {check}),
                             .staysWithWarp = holdsChecks && mayHoldLanesBack});
            continue;
        }
        if (siteOfLoop.try_emplace(edge.to, sites.size()).second)
            sites.push_back({.resume = kernel.addBlockBefore(edge.to, flow.entriesOf(*loop))});
        sites[siteOfLoop[edge.to]].pauses.push_back(check);
    }
}

} // namespace

Placement placeSites(Function& kernel, const Collectives& collectives, const CallEffects& calls,
                     unsigned instructionsPerCheck) {
    const auto zoneIn = [&](const ControlFlow& flow) {
        return pauseZone(kernel, flow, collectives, hazardsIn(kernel, flow, collectives, calls));
    };
    const UncheckedLoops unchecked = spaceChecks(kernel, zoneIn(ControlFlow(kernel)).checks, instructionsPerCheck);
    const ControlFlow flow(kernel);
    const std::vector<Hazard> hazards = hazardsIn(kernel, flow, collectives, calls);
    const PauseZone zone = pauseZone(kernel, flow, collectives, hazards);

    Placement placement{.briefLoops = unchecked.brief};
    std::vector<Edge> checked;
    for (const Edge edge : flow.backEdges()) {
        if (!unchecked.contains(edge.to) && zone.checks[edge.from])
            checked.push_back(edge);
        else if (!unchecked.contains(edge.to))
            note(placement.unpausable, {Unpausable::Kind::HiddenState, hazards.front().what});
    }
    for (const std::string& callee : calleesOf(kernel))
        if (calls.looping.contains(callee))
            note(placement.unpausable, {Unpausable::Kind::Call, callee});
    if (checked.empty())
        return placement;

    std::vector<BlockId> guarded;
    for (const auto& [block, kind] : collectives)
        if (zone.guards[block])
            guarded.push_back(block);
    placeChecks(kernel, flow, checked, guarded, placement.sites);
    for (const BlockId block : guarded) {
        const BlockId guard = kernel.addBlockBefore(block, flow.predecessors(block));
        placement.sites.push_back({.pauses = {guard}, .resume = guard, .guarded = kernel.blocks[block].code.front()});
        // The guard's own barrier does all that a plain one does. One that is named by a register keeps that live.
        const Instruction& first = *placement.sites.back().guarded;
        if (collectives.at(block) == Collective::Barrier && !first.has(".red") && !isRegister(first.word(0)))
            kernel.blocks[block].code.clear();
    }
    return placement;
}

} // namespace qs::ptx
