#include "core/ptx/pausable_copy.hpp"

#include "core/base/error.hpp"
#include "core/ptx/analysis/waiting.hpp"
#include "core/ptx/passes/gather.hpp"
#include "core/ptx/passes/hoist.hpp"
#include "core/ptx/passes/inline_calls.hpp"
#include "core/ptx/passes/pause_code.hpp"
#include "core/ptx/passes/place_sites.hpp"
#include "core/ptx/passes/relink.hpp"
#include "core/ptx/passes/rest_in_delays.hpp"
#include "core/ptx/passes/route_resumes.hpp"
#include "core/ptx/passes/split_at_collectives.hpp"
#include "core/ptx/passes/steady_clock.hpp"
#include "core/ptx/passes/true_indices.hpp"
#include "core/ptx/passes/write_module.hpp"

#include <algorithm>

namespace qs::ptx {
namespace {

constexpr unsigned kFirstToSleep = 70;

PausableCopy compile(const Module& module, std::string_view name, const CopyOptions& options) {
    Program program = gather(module, name);
    relinkVariables(module, program);
    Function& kernel = program.kernel;
    const CallEffects effects = inlineForPausing(program);

    PausableCopy copy;
    copy.mayWait = effects.mayWait || mayWait(kernel, ControlFlow(kernel));
    copy.takesWindows = giveTrueIndices(program);
    if (module.architecture() >= kFirstToSleep)
        restInDelays(kernel);
    const std::optional<std::string> clock = steadyClock(kernel);
    const Collectives collectives = splitAtCollectives(kernel);
    Placement placement = placeSites(kernel, collectives, effects, options.instructionsPerCheck);
    copy.unpausable = placement.unpausable;
    copy.mayRecurse = std::ranges::count(copy.unpausable, Unpausable::Kind::Call, &Unpausable::kind) > 0;
    if (copy.mayWait && !copy.unpausable.empty())
        throw Refusal(Refusal::Reason::WaitsUnpausably, copy.unpausable.front().what);

    ResumeRoutes routes(kernel, placement);
    const Hoisted hoisted = hoistRepeatable(kernel, routes);
    const ResumeRegisters resume = routes.build(hoisted);
    copy.saved = addPauseCode(program, placement.sites, hoisted, resume, clock);
    writeModule(module, program, options, copy);
    copy.roundingCheck = roundingCheckOf(module, name, program.unfusedProducts);
    return copy;
}

} // namespace

PausableCopy pausableCopyOf(const Module& module, std::string_view kernel, const CopyOptions& options) try {
    return compile(module, kernel, options);
} catch (const DamagedData& damage) {
    throw Refusal(Refusal::Reason::NotUnderstood, damage.what());
}

unsigned registersAtSameOccupancy(unsigned originalRegisters, unsigned threadsPerMultiprocessor) {
    // From Maxwell on, each quarter of a multiprocessor has 512 registers for each lane, and gives them out in eights.
    constexpr unsigned kQuarters = 4;
    constexpr unsigned kRegistersPerLane = 512;
    constexpr unsigned kGranule = 8;
    constexpr unsigned kMostRegisters = 255;
    const auto allocated = static_cast<unsigned>(roundUp(std::max(originalRegisters, 1U), kGranule));
    const unsigned warps =
        std::min(kRegistersPerLane / allocated, threadsPerMultiprocessor / SavedLayout::kLanes / kQuarters);
    return std::min(kRegistersPerLane / warps / kGranule * kGranule, kMostRegisters);
}

} // namespace qs::ptx
