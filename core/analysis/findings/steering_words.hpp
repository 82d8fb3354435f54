#pragma once

#include "core/model/obstacle_words.hpp"
#include "core/model/run.hpp"

namespace qs {

/// The kernel's entry in the run's SteeringLog, or null.
const SteeredKernel* steeredKernel(const Run& run, std::uint32_t kernel);

/// Whether it was split, and none of its launches or parts was far over the chunk.
bool isKeptToChunk(const Run& run, const Segment& segment, const KernelFigures& kernel);

/// Why a launch of this kernel, which may be null, can have run long.
ObstacleWords whyLong(const Run& run, const SteeredKernel* kernel);

/// A lack of PTX has another reason and remedy in a library, and in a kernel that Python compiles.
ObstacleWords wordsFor(const Run& run, std::uint32_t kernel, const SplitObstacle& obstacle);

/// Whether steering would cure this kernel of a watched program, as a sentence. Empty if that is not known.
std::string forecastWords(const Run& run, std::uint32_t kernel);

} // namespace qs
