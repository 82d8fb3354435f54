// Where steering could not keep a launch to the chunk.

#include "core/analysis/findings/kernel_cure.hpp"
#include "core/analysis/findings/rules.hpp"
#include "core/analysis/findings/steering_words.hpp"
#include "core/analysis/verdict/steered_elsewhere.hpp"
#include "core/base/quantity.hpp"
#include "core/model/kernel/kernel_labels.hpp"

#include <fmt/core.h>

namespace qs {
namespace {

/// 0 if nothing is to be split.
Nanos chunkOf(const Evidence& seen) {
    return seen.segment.plan.settings.steering.value_or(Steering()).chunk.value_or(Steering::kOff);
}

bool outlastsByItsGrid(const KernelFigures& kernel, const SteeredKernel* steered, Nanos chunk) {
    return steered != nullptr && steered->splitLaunches > 0 && steered->unpausable.empty() &&
           Steering::timeToPassOver(kernel.shapeOfLongest.blocks()) > chunk;
}

bool outlastsByOneBlock(const KernelFigures& kernel, const SteeredKernel* steered, Nanos chunk) {
    return steered != nullptr && kernel.time.longest.value > chunk && !outlastsByItsGrid(kernel, steered, chunk) &&
           (steered->leastPart > chunk || (steered->obstacle && steered->obstacle->kind == Obstacle::FewBlocks));
}

KernelCure cureInSource(const Evidence& seen, const KernelFigures& kernel) {
    return cureOfLongKernel(seen.run, seen.segment, kernel,
                            timeOnSlowerCard(seen.segment, kernel.kernel, kernel.time.longest.value));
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
        const ObstacleWords why = outlastsByItsGrid(kernel, steered, chunk)
                                      ? ObstacleWords{fmt::format("its first part has to pass over a grid of {} blocks",
                                                                  formatCount(kernel.shapeOfLongest.blocks())),
                                                      kSplitItYourself}
                                      : whyLong(seen.run, steered);
        const KernelCure inSource =
            why.remedy == kSplitItYourself ? cureInSource(seen, kernel) : KernelCure{why.remedy, ""};
        return Observation{.text = fmt::format("A launch of {} ran for {}, though the chunk is {}: {}.",
                                               kernelLabel(seen.run, seen.segment, kernel.kernel),
                                               formatDuration(kernel.time.longest.value), formatDuration(chunk),
                                               why.reason),
                           .remedy = inSource.remedy,
                           .evidence = spanOf(kernel.time.longest),
                           .fix = inSource.code,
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
        const KernelCure cure = cureInSource(seen, kernel);
        return Observation{
            .text = fmt::format("One block of {} runs for about {} without a pause, so no part can be as short as the "
                                "chunk of {}.{}",
                                kernelLabel(seen.run, seen.segment, kernel.kernel), formatDuration(block),
                                formatDuration(chunk), cause),
            .remedy = cure.remedy,
            .evidence = spanOf(kernel.time.longest),
            .fix = cure.code,
            .site = kernel.longestAt};
    }
    return std::nullopt;
}

} // namespace qs
