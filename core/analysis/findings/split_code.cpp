#include "core/analysis/findings/split_code.hpp"

#include "core/base/quantity.hpp"
#include "core/model/kernel/kernel_labels.hpp"

#include <fmt/format.h>

#include <set>

namespace qs {
namespace {

/// The texts of one way to split a kernel. They may use {name}, {count} and {time}, and a host's also {launch} and
/// {wait}.
struct Split {
    const char* cudaKernel;
    const char* numbaKernel;
    const char* tritonKernel;
    const char* cudaHost;
    const char* pythonHost;
    const char* cupyArguments;
    const char* plainArguments;
};

constexpr Split kByBlocks{
    .cudaKernel = R"(// The kernel gets four parameters in front of its own.
__global__ void {name}(
    unsigned first, unsigned gridX, unsigned gridY, unsigned gridZ /* , ... */) {{
    const unsigned block = first + ::blockIdx.x;
    const dim3 gridDim(gridX, gridY, gridZ);
    const dim3 blockIdx(block % gridX, block / gridX % gridY, block / gridX / gridY);
    // The body stays as it is. If a function that it calls reads these two, pass them in.
}}
)",
    .numbaKernel = R"(@cuda.jit  # If you give a signature, it begins with four int64.
def {name}(first, grid_x, grid_y, grid_z):  # Then its own.
    block = first + cuda.blockIdx.x
    x = block % grid_x * cuda.blockDim.x + cuda.threadIdx.x
    y = block // grid_x % grid_y * cuda.blockDim.y + cuda.threadIdx.y
    # The body, with x or (x, y) for cuda.grid, and grid_x for cuda.gridDim.x.
)",
    .tritonKernel = R"(@triton.jit(do_not_specialize=["first"])
def {name}(first, grid_x, grid_y, grid_z):  # Then its own.
    block = first + tl.program_id(0)
    x, y, z = block % grid_x, block // grid_x % grid_y, block // grid_x // grid_y
    # The body, with x, y and z for tl.program_id, and grid_x for tl.num_programs(0).
)",
    .cudaHost =
        R"(// Call this in place of the launch <<<grid, threads, sharedBytes, stream>>>(arguments...).
template <class... Arguments>
void {name}InParts(
    dim3 grid, dim3 threads, size_t sharedBytes, cudaStream_t stream, Arguments... arguments) {{
    constexpr unsigned blocksPerLaunch = {count}; // About {time} on the GPU that was judged.
    const unsigned blocks = grid.x * grid.y * grid.z;
    for (unsigned first = 0; first < blocks; first += blocksPerLaunch) {{
        const unsigned count = min(blocksPerLaunch, blocks - first);
        {name}<<<count, threads, sharedBytes, stream>>>(
            first, grid.x, grid.y, grid.z, arguments...);
        cudaStreamSynchronize(stream);
    }}
}}
)",
    .pythonHost = R"(def launch_in_parts(kernel, whole_grid, threads, *arguments):
    """Call this in place of the launch of {name}. The grid is a tuple."""
    blocks_per_launch = {count}  # About {time} on the GPU that was judged.
    x, y, z = (*whole_grid, 1, 1)[:3]
    for first in range(0, x * y * z, blocks_per_launch):
        grid = (min(blocks_per_launch, x * y * z - first),)
        {launch}
        {wait}
)",
    .cupyArguments = "*map(cupy.uint32, (first, x, y, z))",
    .plainArguments = "first, x, y, z"};

constexpr Split kByLoop{
    .cudaKernel = R"(// The kernel gets two parameters in front of its own: the turns of its outer loop to do.
__global__ void {name}(size_t first, size_t end /* , ... */) {{
    // Unless first is 0, load what the turn before left in variables and shared memory.
    for (size_t turn = first; turn < end; ++turn) {{
        // The loop's body. If the loop strides over the grid, this is its item, where in range:
        const size_t item = (turn * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x;
    }}
    // Store what the next turn needs in global memory.
}}
)",
    .numbaKernel = R"(@cuda.jit  # If you give a signature, it begins with two int64.
def {name}(first, end):
    # Those two are the turns of its outer loop to do. Its own parameters follow them.
    # Unless first is 0, load what the turn before left in variables and shared memory.
    for turn in range(first, end):
        # The loop's body. If the loop strides over the grid, this is its item, where in range:
        item = turn * cuda.gridsize(1) + cuda.grid(1)
    # Store what the next turn needs in a device array.
)",
    .tritonKernel = R"(@triton.jit(do_not_specialize=["first", "end"])
def {name}(first, end):
    # Those two are the turns of its outer loop to do. Its own parameters follow them.
    # Unless first is 0, load what the turn before left in variables.
    for turn in range(first, end):
        # The loop's body. If the loop strides over the grid, this is its tile, where in range:
        tile = turn * tl.num_programs(0) + tl.program_id(0)
    # Store what the next turn needs in a tensor.
)",
    .cudaHost = R"(// Call this in place of the launch <<<grid, threads, sharedBytes, stream>>>(arguments...).
// A loop that strides has as many turns as items / (blocks * threads), rounded up.
template <class... Arguments>
void {name}InParts(size_t turns, dim3 grid, dim3 threads,
    size_t sharedBytes, cudaStream_t stream, Arguments... arguments) {{
    constexpr size_t loopParts = {count}; // About {time} each on the GPU that was judged.
    const size_t step = turns > loopParts ? turns / loopParts : 1;
    for (size_t first = 0; first < turns; first += step) {{
        {name}<<<grid, threads, sharedBytes, stream>>>(
            first, turns - first > step ? first + step : turns, arguments...);
        cudaStreamSynchronize(stream);
    }}
}}
)",
    .pythonHost = R"(def launch_in_parts(kernel, turns, grid, threads, *arguments):
    """Call this in place of the launch of {name}.

    A loop that strides has as many turns as items / (blocks * threads), rounded up.
    """
    step = max(1, turns // {count})  # About {time} on the GPU that was judged.
    for first in range(0, turns, step):
        end = min(first + step, turns)
        {launch}
        {wait}
)",
    .cupyArguments = "cupy.uint64(first), cupy.uint64(end)",
    .plainArguments = "first, end"};

/// A name from a file must stay a name.
std::string identifierIn(const std::string& label) {
    std::string name = baseName(label.substr(0, label.find(" #")));
    name.erase(0, name.rfind(':') + 1);
    std::ranges::replace_if(
        name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
    return name.empty() || std::isdigit(static_cast<unsigned char>(name.front())) != 0 ? "kernel" + name : name;
}

} // namespace

std::string splitCode(const KernelAdvice& advice) {
    const Split& split = advice.loopParts > 0 ? kByLoop : kByBlocks;
    const auto filled = [&](const char* text, const std::string& launch = "", const char* wait = "") {
        return fmt::format(fmt::runtime(text), fmt::arg("name", identifierIn(advice.kernel)),
                           fmt::arg("count", advice.loopParts > 0 ? advice.loopParts : advice.blocks),
                           fmt::arg("time", formatDuration(advice.time)), fmt::arg("launch", launch),
                           fmt::arg("wait", wait));
    };
    switch (advice.language) {
    case KernelLanguage::CudaCpp: break;
    case KernelLanguage::CuPy:
        return "import cupy\n\nSOURCE = r\"\"\"\n" + filled(split.cudaKernel) + "\"\"\"\n\n" +
               filled(split.pythonHost, fmt::format("kernel(grid, threads, ({}, *arguments))", split.cupyArguments),
                      "cupy.cuda.get_current_stream().synchronize()");
    case KernelLanguage::Numba:
        return "from numba import cuda\n\n" + filled(split.numbaKernel) + "\n" +
               filled(split.pythonHost, fmt::format("kernel[grid, threads]({}, *arguments)", split.plainArguments),
                      "cuda.synchronize()");
    case KernelLanguage::Triton:
        return "import torch, triton\nimport triton.language as tl\n\n" + filled(split.tritonKernel) + "\n" +
               filled(split.pythonHost,
                      fmt::format("kernel[grid]({}, *arguments, num_warps=threads // 32)", split.plainArguments),
                      "torch.cuda.synchronize()");
    }
    return filled(split.cudaKernel) + "\n" + filled(split.cudaHost);
}

std::string splitCode(const ProgramAdvice& advice) {
    // The instances of a template share their code, and the worst comes first.
    std::set<std::string> names;
    std::string code;
    for (const KernelAdvice& kernel : advice.kernels)
        if (names.insert(identifierIn(kernel.kernel)).second)
            code += (code.empty() ? "" : "\n") + splitCode(kernel);
    return code;
}

std::string sliceCode(Framework framework, std::uint64_t slices) {
    if (framework == Framework::Cuda)
        return fmt::format(R"(// Your call(first, count) makes the library's call for those rows of the input alone.
template <class Call>
void inSlices(size_t rows, Call call) {{
    constexpr size_t slices = {};
    const size_t step = (rows + slices - 1) / slices;
    for (size_t first = 0; first < rows; first += step) {{
        call(first, rows - first > step ? step : rows - first);
        cudaDeviceSynchronize();
    }}
}}
)",
                           slices);
    const bool isTorch = framework == Framework::PyTorch;
    const bool isJax = framework == Framework::Jax;
    const char* const wait = isJax ? "results[-1].block_until_ready()" : "cupy.cuda.get_current_stream().synchronize()";
    const char* const library = isJax ? "jax.numpy" : "cupy";
    return fmt::format(R"(import {0}

def in_slices(operation, data, axis=0):
    """Call this in place of operation(data). Choose an axis whose slices are independent."""
    results = []
    for piece in {0}.{1}(data, min({2}, data.shape[axis]), axis):
        results.append(operation(piece))
        {3}
    return {0}.concatenate(results, axis)
)",
                       isTorch ? "torch" : library, isTorch ? "tensor_split" : "array_split", slices,
                       isTorch ? "torch.cuda.synchronize()" : wait);
}

std::string attentionSliceCode(std::uint64_t slices) {
    return fmt::format(R"(import torch
from torch.nn.attention.bias import causal_lower_right
from torch.nn.functional import scaled_dot_product_attention

def attend_in_slices(query, key, value, is_causal=False):
    """Call this in place of scaled_dot_product_attention. Slice a mask as the queries are."""
    results, end = [], 0
    for rows in query.chunk({}, dim=-2):
        end += rows.shape[-2]
        seen = slice(end if is_causal else None)
        mask = causal_lower_right(rows.shape[-2], end) if is_causal else None
        results.append(
            scaled_dot_product_attention(rows, key[..., seen, :], value[..., seen, :], mask))
        torch.cuda.synchronize()
    return torch.cat(results, dim=-2)
)",
                       slices);
}

} // namespace qs
