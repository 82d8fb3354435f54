#pragma once

// A part passes over each block of its grid that it does not run, at about a microsecond for each wave of them. So a
// later part is launched on a window: a run of the program's blocks, in their order, around those that it may reach.

#include "core/ptx/runtime/protocol.hpp"

#include <array>

namespace qs::ptx {

using Grid = std::array<unsigned, 3>;

std::uint64_t blocksIn(const Grid& grid);
GridPlace placeOf(const Grid& grid);

struct GridWindow {
    Grid launched{};
    GridPlace origin{};
    bool stopsShort = false; ///< It ends before the program's grid does, so its part is sure to leave work.
};

/// The window of at least the blocks from `first` to before `end`, and at most twice as many.
GridWindow windowOn(const Grid& grid, std::uint64_t first, std::uint64_t end);

/// What the newest part has reported, once it leaves work. See PartStatus.
struct PartProgress {
    std::uint64_t firstUnfinished = 0;
    std::uint64_t startedBefore = 0; ///< Blocks that the parts before it had started.
    std::uint64_t startedBlocks = 0;
};

/// Passing over this many waves takes about a hundredth of a 10 ms part.
inline constexpr std::uint64_t kSpareWaves = 128;

/// The window for the next part. It holds every paused block. How far it reaches beyond them is a guess, on which only
/// speed depends: a part that runs out of blocks ends early.
GridWindow nextWindowOn(const Grid& grid, const PartProgress& newest, std::uint64_t waveBlocks,
                        std::uint64_t spareWaves = kSpareWaves);

} // namespace qs::ptx
