#include "core/ptx/grid_window.hpp"

#include <gtest/gtest.h>

namespace qs::ptx {
namespace {

std::uint64_t firstBlockOf(const GridWindow& window, const Grid& grid) {
    return (std::uint64_t{window.origin.z} * grid[1] + window.origin.y) * grid[0] + window.origin.x;
}

void expectWindowHolds(const Grid& grid, std::uint64_t first, std::uint64_t end) {
    SCOPED_TRACE(testing::PrintToString(std::tuple(grid, first, end)));
    const GridWindow window = windowOn(grid, first, end);
    const std::uint64_t start = firstBlockOf(window, grid);
    const std::uint64_t count = blocksIn(window.launched);
    EXPECT_LE(start, first);
    EXPECT_GE(start + count, std::min(end, blocksIn(grid)));
    EXPECT_LE(start + count, blocksIn(grid));
    EXPECT_LT(count, 2 * (end - first));
    EXPECT_EQ(window.stopsShort, start + count < blocksIn(grid));
    // Only then do the launched blocks come in the program's order.
    EXPECT_TRUE(window.launched[1] == 1 || window.launched[0] == grid[0]);
    EXPECT_TRUE(window.launched[2] == 1 || window.launched[1] == grid[1]);
}

TEST(GridWindow, HoldsAnyRunOfBlocksAndFewOthers) {
    for (const Grid& grid : {Grid{1, 1, 1}, {9, 1, 1}, {1, 7, 1}, {1, 1, 6}, {4, 3, 1}, {3, 1, 4}, {3, 4, 3}})
        for (std::uint64_t first = 0; first < blocksIn(grid); ++first)
            for (std::uint64_t end = first + 1; end <= blocksIn(grid) + 2; ++end)
                expectWindowHolds(grid, first, end);
}

TEST(GridWindow, WorksOnTheLargestGrids) {
    for (const Grid& grid : {Grid{INT32_MAX, 500, 1}, {255, 65535, 65535}})
        for (const std::uint64_t first : {std::uint64_t{5}, blocksIn(grid) / 3, blocksIn(grid) - 1000})
            for (const std::uint64_t count : {1ULL, 70'000ULL, 5'000'000'000ULL})
                expectWindowHolds(grid, first, first + count);
}

TEST(GridWindow, TheNextStartsAtAWaveAndGrowsWithTheLastPartsProgress) {
    const Grid grid{50'000'000, 1, 1};
    const GridWindow slow = nextWindowOn(grid, {1030, 1100, 1100}, 100, 3);
    EXPECT_EQ(slow.origin.x, 1000U);
    EXPECT_EQ(slow.launched, (Grid{400, 1, 1}));
    EXPECT_EQ(nextWindowOn(grid, {1030, 1100, 9100}, 100, 3).launched, (Grid{24'400, 1, 1}));
}

} // namespace
} // namespace qs::ptx
