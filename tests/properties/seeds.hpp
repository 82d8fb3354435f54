#pragma once

#include <cstdlib>
#include <numeric>
#include <vector>

namespace qs::test {

/// The seeds 1 to `all` if QUEUESCOPE_TEST_ALL_SEEDS is set, and otherwise the first quarter of them.
inline std::vector<unsigned> seedsToRun(unsigned all) {
    std::vector<unsigned> seeds(std::getenv("QUEUESCOPE_TEST_ALL_SEEDS") != nullptr ? all : all / 4);
    std::iota(seeds.begin(), seeds.end(), 1U);
    return seeds;
}

} // namespace qs::test
