#include "core/analysis/findings/split_code.hpp"

#include "core/analysis/findings/advice_text.hpp"
#include "core/base/quantity.hpp"

#include <fmt/core.h>

namespace qs {
namespace {

std::string loopSplitCode(const KernelAdvice& advice) {
    return fmt::format(R"(// The blocks of {} are too long, so each launch does only a range of every thread's loop.
// On the GPU that was measured, {} launches take about {} each.
constexpr unsigned loopParts = {};

// The kernel takes the range as two more arguments. What one turn hands to the next must be kept in global memory.
// For a loop that strides over the grid, the range is of its items.
__global__ void advance(/* its arguments, */ unsigned long long firstTurn, unsigned long long endTurn) {{
    // Load the thread's state.
    for (unsigned long long turn = firstTurn; turn < endTurn; ++turn) {{
        // The loop's body.
    }}
    // Store the thread's state.
}}

void launchLoopInParts(dim3 grid, dim3 threads, unsigned long long turns, cudaStream_t stream) {{
    cudaEvent_t done[2];
    for (auto& event : done)
        cudaEventCreateWithFlags(&event, cudaEventBlockingSync | cudaEventDisableTiming);
    for (unsigned part = 0; part < loopParts; ++part) {{
        advance<<<grid, threads, 0, stream>>>(/* its arguments, */ turns * part / loopParts,
                                              turns * (part + 1) / loopParts);
        cudaEventRecord(done[part % 2], stream);
        if (part > 0)
            cudaEventSynchronize(done[(part - 1) % 2]);
    }}
    for (auto& event : done)
        cudaEventDestroy(event);
}}
)",
                       inComment(advice.kernel), advice.loopParts, formatDuration(advice.time), advice.loopParts);
}

std::string blockSplitCode(const std::vector<KernelAdvice>& kernels) {
    std::string code =
        "// Blocks in one launch, on the GPU that was measured. queuescope::runPaced finds them on any GPU.\n";
    for (const KernelAdvice& kernel : kernels)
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
                              kernels.front().blocks);
}

} // namespace

std::string splitCode(const ProgramAdvice& advice) {
    std::vector<KernelAdvice> byBlocks;
    std::vector<KernelAdvice> byLoop;
    for (const KernelAdvice& kernel : advice.kernels)
        (kernel.loopParts > 0 ? byLoop : byBlocks).push_back(kernel);
    const std::string blocks = byBlocks.empty() ? "" : blockSplitCode(byBlocks);
    const std::string loop = byLoop.empty() ? "" : loopSplitCode(byLoop.front());
    return blocks + (blocks.empty() || loop.empty() ? "" : "\n") + loop;
}

} // namespace qs
