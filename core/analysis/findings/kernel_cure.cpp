#include "core/analysis/findings/kernel_cure.hpp"

#include "core/analysis/findings/site_words.hpp"
#include "core/analysis/findings/split_code.hpp"
#include "core/analysis/findings/steering_words.hpp"
#include "core/base/quantity.hpp"
#include "core/model/kernel/kernel_labels.hpp"
#include "core/model/kernel/occupancy.hpp"

#include <fmt/core.h>

#include <cmath>

namespace qs {
namespace {

/// One launch as the program made it, and how it could be cut.
struct LongLaunch {
    std::string label;
    std::uint64_t blocks = 0;
    std::uint64_t wave = 0;
    Nanos time{};
    Nanos target{};

    [[nodiscard]] std::uint64_t waves() const { return (blocks + wave - 1) / wave; }
    /// The most that end within the target, in whole multiples of `unit`, since a partial wave takes as long as a full
    /// one.
    [[nodiscard]] std::uint64_t blocksWithinTarget(std::uint64_t unit) const {
        const std::uint64_t units = (blocks + unit - 1) / unit;
        return static_cast<std::uint64_t>(static_cast<double>(units) * ratio(target, time)) * unit;
    }
    [[nodiscard]] std::uint64_t partsByTime() const {
        return static_cast<std::uint64_t>(std::ceil(ratio(time, target)));
    }
    [[nodiscard]] Nanos timeOfOneIn(std::uint64_t parts) const { return time / static_cast<Nanos::rep>(parts); }
};

bool holdsAny(std::string_view name, std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return name.find(word) != std::string_view::npos; });
}

LongLaunch longLaunchOf(const Run& run, const Segment& segment, const KernelFigures& kernel, Nanos time) {
    const Watchdog watchdog = segment.plan.watchdog.orWindows();
    LongLaunch launch{.label = kernelLabel(run, segment, kernel.kernel),
                      .blocks = std::max<std::uint64_t>(kernel.itemsInLongest, 1),
                      .wave = blocksInWave(kernel.shapeOfLongest, run.machine.conditions),
                      .time = time,
                      // Half of steering's chunk leaves room for blocks of uneven cost.
                      .target = std::max<Nanos>(Steering().on(watchdog).chunk.value() / 2, 1us)};
    // Of a steered launch, that was only the longest part.
    if (const SteeredKernel* steered = steeredKernel(run, kernel.kernel);
        steered != nullptr && steered->longestWhole > kernel.time.longest.value) {
        const double whole = ratio(steered->longestWhole, kernel.time.longest.value);
        launch.time = scaled(steered->longestWhole, segment.plan.slower);
        launch.blocks = kernel.shapeOfLongest.blocks() > 0
                            ? kernel.shapeOfLongest.blocks()
                            : static_cast<std::uint64_t>(std::round(whole * static_cast<double>(launch.blocks)));
    }
    launch.time = std::max(launch.time, 2 * launch.target);
    return launch;
}

KernelCure sliceInput(const Run& run, const KernelFigures& kernel, const LongLaunch& launch) {
    // A library chooses its blocks anew for a smaller input, so less than a wave helps too.
    std::uint64_t blocks = launch.blocksWithinTarget(launch.wave);
    blocks = blocks > 0 ? blocks : launch.blocksWithinTarget(multiprocessorsOf(run.machine.conditions));
    const std::uint64_t slices = blocks > 0 ? (launch.blocks + blocks - 1) / blocks : launch.partsByTime();
    const bool isAttention = run.state.framework == Framework::PyTorch &&
                             holdsAny(launch.label, {"flash_fwd", "fmha_cutlassF", "sdpa_fprop", "flash_fprop"});
    const StackFrame* site = callSiteOf(run, kernel.longestAt.stack);
    return {fmt::format("The kernel is a library's, so slice its input{}: {} slices{} take about {} each.",
                        site != nullptr ? " at " + frameWords(run, *site) : "", formatCount(slices),
                        isAttention ? " of the queries" : "", formatDuration(launch.timeOfOneIn(slices))),
            isAttention ? attentionSliceCode(slices) : sliceCode(run.state.framework, slices)};
}

} // namespace

bool isLibrarys(const Run& run, std::uint32_t kernel) {
    constexpr auto kBeginnings = std::to_array<std::string_view>({"at::",        "at_cuda_detail::",
                                                                  "c10::",       "pytorch_flash::",
                                                                  "flash::",     "flash_fwd_",
                                                                  "flash_bwd_",  "fmha_",
                                                                  "triton_poi_", "triton_red_",
                                                                  "triton_per_", "triton_tem_",
                                                                  "cupy_",       "cub::",
                                                                  "thrust::",    "cutlass",
                                                                  "cublas",      "cudnn",
                                                                  "cusparse",    "nccl",
                                                                  "nvjet_",      "magma_",
                                                                  "maxwell_",    "volta_",
                                                                  "turing_",     "ampere_",
                                                                  "gemv2",       "gemmSN_",
                                                                  "sgemm_large", "implicit_convolve_",
                                                                  "regular_fft", "vector_fft"});
    const std::string name = baseName(run.name(kernel));
    return run.state.framework == Framework::Jax || holdsAny(name, {"_xmma_"}) ||
           std::ranges::any_of(kBeginnings, [&](std::string_view beginning) { return name.starts_with(beginning); });
}

KernelLanguage languageOf(const Run& run, std::uint32_t kernel) {
    const std::string_view name = run.name(kernel);
    if (isNumbas(name))
        return KernelLanguage::Numba;
    if (run.state.framework == Framework::CuPy)
        return KernelLanguage::CuPy;
    // A C++ extension's kernel has parameters in its name.
    if (run.state.framework == Framework::Cuda || name.ends_with(')'))
        return KernelLanguage::CudaCpp;
    return run.state.framework == Framework::PyTorch ? KernelLanguage::Triton : KernelLanguage::CuPy;
}

KernelCure cureOfLongKernel(const Run& run, const Segment& segment, const KernelFigures& kernel, Nanos time) {
    const LongLaunch launch = longLaunchOf(run, segment, kernel, time);
    if (isLibrarys(run, kernel.kernel))
        return sliceInput(run, kernel, launch);

    KernelAdvice advice{.kernel = launch.label,
                        .blocks = launch.blocksWithinTarget(launch.wave),
                        .language = languageOf(run, kernel.kernel)};
    // One wave at a time is still far less work than rewriting a loop.
    if (advice.blocks == 0 &&
        launch.timeOfOneIn(launch.waves()) <= Steering::longestChunk(segment.plan.watchdog.orWindows()) &&
        launch.waves() > 1)
        advice.blocks = launch.wave;
    if (advice.blocks > 0) {
        advice.time = scaled(launch.timeOfOneIn(launch.waves()),
                             static_cast<double>(advice.blocks) / static_cast<double>(launch.wave));
        return {fmt::format("Its blocks are short, so launch {} at a time, which take about {}.",
                            formatCount(advice.blocks), formatDuration(advice.time)),
                splitCode(advice)};
    }
    advice.loopParts = launch.partsByTime();
    advice.time = launch.timeOfOneIn(advice.loopParts);
    return {
        fmt::format("Each thread runs for about {}, so fewer blocks would not help. Split its outer loop: give "
                    "each of {} launches a range of its iterations, or of the items if the loop strides over the grid.",
                    formatDuration(launch.timeOfOneIn(launch.waves())), formatCount(advice.loopParts)),
        splitCode(advice)};
}

} // namespace qs
