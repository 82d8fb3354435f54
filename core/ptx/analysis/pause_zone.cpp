#include "core/ptx/analysis/pause_zone.hpp"

#include <algorithm>

namespace qs::ptx {

PauseZone pauseZone(const Function& function, const ControlFlow& flow, const Collectives& collectives,
                    const std::vector<Hazard>& hazards) {
    std::vector<BlockId> hazardous;
    for (const Hazard& hazard : hazards)
        hazardous.push_back(hazard.block);
    const BlockSet after = flow.reachedFrom(hazardous);
    const BlockSet before = flow.leadingTo(hazardous);
    const auto allAre = [&](HiddenState state) {
        return std::ranges::all_of(hazards, [&](const Hazard& hazard) { return hazard.state == state; });
    };
    const auto needsOthers = [&](BlockId block) { return after[block] && collectives.contains(block); };

    PauseZone zone{.checks = BlockSet(after.size()), .guards = BlockSet(after.size())};
    for (const BlockId block : flow.order())
        zone.guards[block] = !after[block] || !before[block];
    const auto allow = [&](const auto& isAllowed) {
        for (const BlockId block : flow.order())
            zone.checks[block] = zone.checks[block] || isAllowed(block);
    };
    if (allAre(HiddenState::OfThread) && std::ranges::none_of(flow.order(), needsOthers) &&
        std::ranges::none_of(flow.backEdges(), [&](Edge edge) { return after[edge.from]; })) {
        allow([&](BlockId block) { return !after[block]; });
        return zone;
    }
    for (const auto& collective : collectives) {
        const BlockId barrier = collective.first;
        if (collective.second != Collective::Barrier || !zone.guards[barrier])
            continue;
        const BlockSet past = flow.reachedFrom(function.blocks[barrier].end.targets);
        if (past[barrier])
            continue;
        if (std::ranges::all_of(hazardous, [&](BlockId each) { return flow.dominates(barrier, each); }))
            allow([&](BlockId each) { return !past[each]; });
        if (!before[barrier] && allAre(HiddenState::WhileUsed))
            allow([&](BlockId each) { return flow.dominates(barrier, each); });
    }
    return zone;
}

} // namespace qs::ptx
