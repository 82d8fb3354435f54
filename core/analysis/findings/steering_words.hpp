#pragma once

#include "core/model/run.hpp"

namespace qs {

/// Null if steering has said nothing of it.
const SteeredKernel* steeredKernel(const Run& run, std::uint32_t kernel);

/// Whether it was split, and none of its launches or parts was far over the chunk.
bool isKeptToChunk(const Run& run, const Segment& segment, const KernelFigures& kernel);

/// The remedy where nothing would let steering split the kernel.
inline constexpr const char* kSplitItYourself = "Split it in the source.";

struct ObstacleWords {
    std::string reason; ///< A clause about the kernel.
    std::string remedy; ///< A sentence.
};

ObstacleWords wordsFor(const SplitObstacle& obstacle, const Machine& machine);

/// Why a launch of this kernel, which may be null, can have run long.
ObstacleWords whyLong(const SteeredKernel* kernel, const Machine& machine);

} // namespace qs
