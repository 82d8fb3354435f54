#include "core/ptx/passes/hoist.hpp"

#include "core/ptx/analysis/instruction_set.hpp"

#include <algorithm>

namespace qs::ptx {
namespace {

/// In the order in which they run.
std::vector<Position> repeatableIn(const Function& kernel, const ControlFlow& flow) {
    const std::map<std::string_view, unsigned> writes = writesIn(kernel, flow);
    std::vector<Position> found;
    std::map<std::string_view, BlockId> madeIn;
    for (const BlockId block : flow.order()) {
        const auto isAtHand = [&](std::string_view name) {
            return madeIn.contains(name) && flow.dominates(madeIn[name], block);
        };
        for (std::size_t position = 0; position < kernel.blocks[block].code.size(); ++position) {
            const Instruction& instruction = kernel.blocks[block].code[position];
            const RegisterUse use = registersOf(instruction);
            if (use.written.empty() || !isRepeatable(instruction) || readsResultOfCall(kernel, instruction) ||
                !std::ranges::all_of(use.read, isAtHand) ||
                std::ranges::any_of(use.written, [&](std::string_view name) { return writes.at(name) > 1; }))
                continue;
            found.push_back({block, position});
            for (const std::string_view name : use.written)
                madeIn[name] = block;
        }
    }
    return found;
}

} // namespace

Hoisted hoistRepeatable(Function& kernel, const ResumeRoutes& routes) {
    const Liveness liveness(kernel, routes.flow());
    Registers needed;
    for (const Site& site : routes.sites())
        needed.merge(liveness.atStartOf(site.resume));

    Hoisted hoisted;
    std::map<BlockId, std::vector<Instruction>> moved;
    const std::vector<Position> definitions = repeatableIn(kernel, routes.flow());
    for (auto definition = definitions.rbegin(); definition != definitions.rend(); ++definition) {
        std::vector<Instruction>& code = kernel.blocks[definition->block].code;
        const auto instruction = code.begin() + static_cast<std::ptrdiff_t>(definition->index);
        const RegisterUse use = registersOf(*instruction);
        if (std::ranges::none_of(use.written, [&](std::string_view name) { return needed.contains(name); }))
            continue;
        const BlockId home = routes.stopOutsideLoops(definition->block);
        for (const std::string_view name : use.written)
            hoisted.homes.emplace(name, home);
        for (const std::string_view name : use.read)
            needed.emplace(name);
        moved[home].push_back(*instruction);
        code.erase(instruction);
    }
    for (const auto& [home, code] : moved) {
        kernel.blocks[home].code.insert(kernel.blocks[home].code.begin(), code.rbegin(), code.rend());
        hoisted.counts[home] = code.size();
    }
    return hoisted;
}

} // namespace qs::ptx
