#include "core/analysis/findings/steering_words.hpp"

#include "core/analysis/findings/advice_text.hpp"
#include "core/base/quantity.hpp"

#include <fmt/core.h>

namespace qs {
namespace {

constexpr const char* kSplitItYourself = "Split it in the source.";

std::string ptxRemedy(const Machine& machine) {
    const std::optional<unsigned> card = machine.conditions.architecture;
    return fmt::format(
        "Add -gencode arch=compute_{0},code=compute_{0} for each architecture that you build machine code "
        "for, as -arch=native does not, and build without -rdc.",
        card ? std::to_string(*card) : "NN");
}

} // namespace

const SteeredKernel* steeredKernel(const Run& run, std::uint32_t kernel) {
    if (!run.state.steering)
        return nullptr;
    const std::vector<SteeredKernel>& kernels = run.state.steering->kernels;
    const auto found = std::ranges::find(kernels, kernel, &SteeredKernel::kernel);
    return found != kernels.end() ? &*found : nullptr;
}

ObstacleWords wordsFor(const SplitObstacle& obstacle, const Machine& machine) {
    const std::string& what = obstacle.what;
    switch (obstacle.kind) {
    case Obstacle::NotUnderstood:
        return {"its PTX has \"" + what + "\", which is not known to be safe to split", kSplitItYourself};
    case Obstacle::WholeGrid: return {"it works with clusters or with the whole grid (" + what + ")", kSplitItYourself};
    case Obstacle::WaitsForBlocks:
        return {"it may wait for another block, or listen to the host", "Give each launch less input."};
    case Obstacle::IndexInFunction:
        return {"it calls " + what + ", which reads blockIdx or gridDim",
                "Pass those in as arguments, or let that function be inlined."};
    case Obstacle::OutsideCall: return {"it calls " + what + ", whose code is elsewhere", "Build both in one file."};
    case Obstacle::OwnVariable:
        return {"it declares a lasting variable inside itself", "Move that variable out of the kernel."};
    case Obstacle::ManyParameters: return {"its arguments leave no room for more", "Pass the largest by pointer."};
    case Obstacle::NoPtx:
        return {"it came with no PTX that can stand in for the code that this card runs", ptxRemedy(machine)};
    case Obstacle::PtxRefused:
        return {"the driver refuses its module's PTX, or compiles that to code that allows fewer threads",
                "Build with a toolkit that is no newer than the driver, and give kernels __launch_bounds__."};
    case Obstacle::NoContext:
        return {
            "it was loaded during a capture, behind work that did not end, or before one of several GPUs was chosen",
            "Leave CUDA_MODULE_LOADING unset, and launch it once early on."};
    case Obstacle::Cooperative:
        return {"it is launched cooperatively, so all of its blocks run together", kSplitItYourself};
    case Obstacle::Attributes: return {"it is launched with attributes, such as a cluster's size", kSplitItYourself};
    case Obstacle::Captured: return {"it is part of a graph", "Launch it outside the graph."};
    case Obstacle::FewBlocks:
        return {"it has no more blocks than the card has multiprocessors", "Use more, smaller blocks."};
    case Obstacle::TwinUnfit:
        return {"its parts cannot be launched with the same threads, memory and arguments",
                "Give it __launch_bounds__ and a name of its own."};
    case Obstacle::HeldUp:
        return {"earlier work, or another thread's call on its stream, did not end in time",
                "Launch it once early on."};
    case Obstacle::Unproved: break;
    }
    return {"splitting failed its trial on this driver, so nothing was split", kSplitItYourself};
}

ObstacleWords whyLong(const SteeredKernel* kernel, const Machine& machine) {
    if (kernel != nullptr && kernel->obstacle)
        return wordsFor(*kernel->obstacle, machine);
    if (kernel != nullptr)
        return {"its blocks cost far more than those before them had", "A smaller chunk leaves more room for that."};
    return {"it came in a graph or through another interface, or had been short at that size", kSplitItYourself};
}

std::string splitCode(const ProgramAdvice& advice) {
    if (advice.kernels.empty())
        return "";
    std::string code =
        "// Blocks in one launch, on the GPU that was measured. queuescope::runPaced finds them on any GPU.\n";
    for (const KernelAdvice& kernel : advice.kernels)
        code += fmt::format("//   {}: {} ({})\n", inComment(kernel.kernel), kernel.blocks, formatDuration(kernel.time));
    return code + fmt::format(R"(constexpr unsigned blocksPerLaunch = {};

// The kernel takes two more arguments, and uses `block` for blockIdx and `grid` for gridDim.
__global__ void kernel(/* its arguments, */ unsigned first, dim3 grid) {{
    const unsigned index = first + blockIdx.x;
    const dim3 block(index % grid.x, index / grid.x % grid.y, index / grid.x / grid.y);
}}

// Blocks run in order here. If their cost is uneven, check the costliest launch with queuescope watch.
void launchInParts(dim3 grid, dim3 threads, cudaStream_t stream) {{
    cudaEvent_t done[2];
    for (auto& event : done)
        cudaEventCreateWithFlags(&event, cudaEventBlockingSync | cudaEventDisableTiming);
    const unsigned blocks = grid.x * grid.y * grid.z;
    for (unsigned first = 0, part = 0; first < blocks; first += blocksPerLaunch, ++part) {{
        kernel<<<std::min(blocksPerLaunch, blocks - first), threads, 0, stream>>>(/* its arguments, */ first, grid);
        cudaEventRecord(done[part % 2], stream);
        if (part > 0)
            cudaEventSynchronize(done[(part - 1) % 2]);
    }}
    for (auto& event : done)
        cudaEventDestroy(event);
}}
)",
                              advice.kernels.front().blocks);
}

} // namespace qs
