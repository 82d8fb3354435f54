#pragma once

#include <array>
#include <cstdint>

namespace qs {

/// A kernel's grid and block, and what each block needs of a multiprocessor. What is not known is 0.
struct LaunchShape {
    std::uint32_t gridX = 0;
    std::uint16_t gridY = 0;
    std::uint16_t gridZ = 0;
    std::uint16_t blockX = 0;
    std::uint16_t blockY = 0;
    std::uint8_t blockZ = 0;
    std::uint8_t registers = 0;  ///< Of one thread.
    std::uint16_t sharedKiB = 0; ///< Of one block, rounded up.

    using Extent = std::array<std::uint32_t, 3>;

    /// CUDA's limits keep each number within its member.
    static LaunchShape of(Extent grid, Extent block, std::uint32_t registers, std::uint32_t sharedBytes) {
        constexpr std::uint32_t kKiB = 1024;
        const auto narrow = [](std::uint32_t number) { return static_cast<std::uint16_t>(number); };
        return {.gridX = grid[0],
                .gridY = narrow(grid[1]),
                .gridZ = narrow(grid[2]),
                .blockX = narrow(block[0]),
                .blockY = narrow(block[1]),
                .blockZ = static_cast<std::uint8_t>(block[2]),
                .registers = static_cast<std::uint8_t>(registers),
                .sharedKiB = narrow((sharedBytes + kKiB - 1) / kKiB)};
    }

    [[nodiscard]] Extent grid() const { return {gridX, gridY, gridZ}; }
    [[nodiscard]] Extent block() const { return {blockX, blockY, blockZ}; }
    [[nodiscard]] std::uint64_t blocks() const { return std::uint64_t{gridX} * gridY * gridZ; }
    [[nodiscard]] std::uint64_t threadsInBlock() const { return std::uint64_t{blockX} * blockY * blockZ; }

    bool operator==(const LaunchShape&) const = default;
};

} // namespace qs
