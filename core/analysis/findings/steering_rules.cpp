// Where steering could not keep a launch to the chunk.

#include "core/analysis/findings/rules.hpp"
#include "core/analysis/findings/steering_words.hpp"
#include "core/base/quantity.hpp"
#include "core/model/kernel/kernel_labels.hpp"

#include <fmt/core.h>

namespace qs {
namespace {

/// 0 if nothing is to be split.
Nanos chunkOf(const Evidence& seen) {
    return seen.segment.plan.settings.steering.value_or(Steering()).chunk.value_or(Steering::kOff);
}

bool outlastsByOneBlock(const KernelFigures& kernel, const SteeredKernel* steered, Nanos chunk) {
    return steered != nullptr && kernel.time.longest.value > chunk &&
           (steered->leastPart > chunk || (steered->obstacle && steered->obstacle->kind == Obstacle::FewBlocks));
}

/// A launch that is a little over the chunk needs nobody's attention.
bool isFarOver(const KernelFigures& kernel, Nanos chunk) {
    constexpr Nanos kHarmless = 10ms;
    return chunk != Steering::kOff && kernel.time.longest.value > std::max(2 * chunk, kHarmless);
}

} // namespace

std::optional<Observation> overChunk(const Evidence& seen) {
    const Nanos chunk = chunkOf(seen);
    for (const KernelFigures& kernel : seen.figures.kernels) {
        const SteeredKernel* steered = steeredKernel(seen.run, kernel.kernel);
        if (!isFarOver(kernel, chunk) || outlastsByOneBlock(kernel, steered, chunk))
            continue;
        const ObstacleWords why = whyLong(steered, seen.run.machine);
        return Observation{.text = fmt::format("A launch of {} ran for {}, though the chunk is {}: {}.",
                                               kernelLabel(seen.run, seen.segment, kernel.kernel),
                                               formatDuration(kernel.time.longest.value), formatDuration(chunk),
                                               why.reason),
                           .remedy = why.remedy,
                           .evidence = spanOf(kernel.time.longest),
                           .fix = "",
                           .site = kernel.longestAt};
    }
    return std::nullopt;
}

std::optional<Observation> longBlock(const Evidence& seen) {
    const Nanos chunk = chunkOf(seen);
    for (const KernelFigures& kernel : seen.figures.kernels) {
        const SteeredKernel* steered = steeredKernel(seen.run, kernel.kernel);
        if (!isFarOver(kernel, chunk) || !outlastsByOneBlock(kernel, steered, chunk))
            continue;
        const Nanos block = steered->leastPart > chunk ? steered->leastPart : kernel.time.longest.value;
        const std::string cause =
            steered->unpausable.empty() ? "" : " Steering cannot pause a loop that has " + steered->unpausable + ".";
        return Observation{
            .text = fmt::format("One block of {} runs for about {} without a pause, so no part can be as short as the "
                                "chunk of {}.{}",
                                kernelLabel(seen.run, seen.segment, kernel.kernel), formatDuration(block),
                                formatDuration(chunk), cause),
            .remedy = "Give each block less to do, or split the work inside it.",
            .evidence = spanOf(kernel.time.longest),
            .fix = seen.code(cures::kResumable),
            .site = kernel.longestAt};
    }
    return std::nullopt;
}

} // namespace qs
