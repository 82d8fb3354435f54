// resources/examples/ships_tap.cu for Windows, where nvcc's host code cannot be built. It has no console.

#include "resources/examples/ship_tap.hpp"
#include "tests/stand_in/stand_in_runtime.hpp"

#include <array>

int main() {
    loadTapWithCuda();
    std::array<unsigned long long, 3> values{400'000, 0, ~0ULL};
    std::array<void*, 3> arguments{values.data(), &values[1], &values[2]};
    cudaLaunchKernel(standInKernel("steered.fatbin", "paint"), 1, 32, arguments.data(), 0, nullptr);
    const bool hasRun = cudaDeviceSynchronize() == cudaSuccess;
    return logSteering("steering-status.json") && hasRun ? 0 : 1;
}
