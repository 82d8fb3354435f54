#include "core/ptx/grid_window.hpp"

#include <algorithm>

namespace qs::ptx {

std::uint64_t blocksIn(const Grid& grid) {
    return std::uint64_t{grid[0]} * grid[1] * grid[2];
}

GridPlace placeOf(const Grid& grid) {
    return {grid[0], static_cast<std::uint16_t>(grid[1]), static_cast<std::uint16_t>(grid[2])};
}

GridWindow windowOn(const Grid& grid, std::uint64_t first, std::uint64_t end) {
    // It is launched as a piece of a row, as whole rows, or as whole layers.
    GridWindow window;
    std::uint64_t wanted = std::min(end, blocksIn(grid)) - first;
    for (std::size_t axis = 0; axis < grid.size(); ++axis) {
        window.launched.at(axis) = static_cast<unsigned>(std::min<std::uint64_t>(wanted, grid.at(axis)));
        wanted = (wanted + grid.at(axis) - 1) / grid.at(axis);
    }
    const std::uint64_t lastStart = blocksIn(grid) - blocksIn(window.launched);
    window.stopsShort = first < lastStart;

    Grid origin{};
    std::uint64_t index = std::min(first, lastStart);
    for (std::size_t axis = 0; axis < grid.size(); ++axis) {
        origin.at(axis) = static_cast<unsigned>(index % grid.at(axis));
        index /= grid.at(axis);
    }
    window.origin = placeOf(origin);
    return window;
}

GridWindow nextWindowOn(const Grid& grid, const PartProgress& newest, std::uint64_t waveBlocks,
                        std::uint64_t spareWaves) {
    // The GPU deals a wave out evenly. From any other start, some multiprocessors would get more of the paused blocks.
    const std::uint64_t first = newest.firstUnfinished / waveBlocks * waveBlocks;
    const std::uint64_t reach = 2 * (newest.startedBlocks - newest.startedBefore) + spareWaves * waveBlocks;
    return windowOn(grid, first, newest.startedBlocks + reach);
}

} // namespace qs::ptx
