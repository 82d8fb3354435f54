#pragma once

#include "core/model/steered_kernels.hpp"

namespace qs {

/// The remedy where nothing would let steering split the kernel.
inline constexpr const char* kSplitItYourself = "Split it in the source.";

struct ObstacleWords {
    std::string reason; ///< A clause about the kernel.
    std::string remedy; ///< A sentence.
};

/// `card` is the GPU's architecture, such as 86.
ObstacleWords wordsFor(const SplitObstacle& obstacle, std::optional<unsigned> card);

} // namespace qs
