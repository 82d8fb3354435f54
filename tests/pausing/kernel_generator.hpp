#pragma once

#include <array>
#include <string>

namespace qs::test {

/// CUDA source with the kernels `generated<seed>` for these seeds. Each mixes loops, barriers, warp operations, shared
/// and local memory, atomics and calls at random, and has no race, so every run of it gives the same bits.
/// programs/generated_prelude.cu has what they share, and says how to launch them.
std::string generatedSource(unsigned firstSeed, unsigned count);

struct GeneratedShape {
    std::array<unsigned, 3> grid;
    std::array<unsigned, 3> block;
};

GeneratedShape generatedShape(unsigned seed);

} // namespace qs::test
