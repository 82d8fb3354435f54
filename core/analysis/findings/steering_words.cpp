#include "core/analysis/findings/steering_words.hpp"

#include "core/analysis/findings/kernel_cure.hpp"

#include <fmt/core.h>

namespace qs {

const SteeredKernel* steeredKernel(const Run& run, std::uint32_t kernel) {
    if (!run.state.steering)
        return nullptr;
    const std::vector<SteeredKernel>& kernels = run.state.steering->kernels;
    const auto found = std::ranges::find(kernels, kernel, &SteeredKernel::kernel);
    return found != kernels.end() ? &*found : nullptr;
}

bool isKeptToChunk(const Run& run, const Segment& segment, const KernelFigures& kernel) {
    const SteeredKernel* steered = steeredKernel(run, kernel.kernel);
    const Nanos chunk = segment.plan.settings.steering.value_or(Steering()).chunk.value_or(Steering::kOff);
    return steered != nullptr && steered->splitLaunches > 0 && kernel.time.longest.value <= 2 * chunk;
}

ObstacleWords wordsFor(const Run& run, std::uint32_t kernel, const SplitObstacle& obstacle) {
    if (obstacle.kind == Obstacle::NoPtx && isLibrarys(run, kernel))
        return {"it is a library's, and steering has only its machine code", kSplitItYourself};
    if (obstacle.kind == Obstacle::NoPtx && languageOf(run, kernel) != KernelLanguage::CudaCpp)
        return {"it is compiled at run time, and steering could not get the PTX of its machine code", kSplitItYourself};
    return wordsFor(obstacle, run.machine.conditions.architecture);
}

std::string forecastWords(const Run& run, std::uint32_t kernel) {
    const auto forecast = std::ranges::find(run.state.forecasts, kernel, &SteeringForecast::kernel);
    if (forecast == run.state.forecasts.end())
        return "";
    if (!forecast->obstacle)
        return "Steering should split it, with no change to the program.";
    const ObstacleWords why = wordsFor(run, kernel, *forecast->obstacle);
    return "Steering would leave it whole: " + why.reason + "." +
           (why.remedy != kSplitItYourself ? " " + why.remedy : "");
}

ObstacleWords whyLong(const Run& run, const SteeredKernel* kernel) {
    if (kernel != nullptr && kernel->obstacle)
        return wordsFor(run, kernel->kernel, *kernel->obstacle);
    if (kernel != nullptr && kernel->isPausable)
        return {"it had proved short with such arguments, and then its data made it long",
                "Pass what decides its length as an argument."};
    if (kernel != nullptr)
        return {"its blocks cost far more than those before them had", "A smaller chunk leaves more room for that."};
    return {"it came in a graph or through another interface, or had been short at that size", kSplitItYourself};
}

} // namespace qs
