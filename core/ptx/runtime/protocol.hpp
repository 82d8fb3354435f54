#pragma once

// The memory that the parts of a pausable launch share with each other and with the host. nvcc and the host's
// compiler both read this header.

#include <cstdint>

namespace qs::ptx {

/// As the budget of a part: run to the end, and never pause.
inline constexpr std::uint64_t kNoDeadline = UINT64_MAX;
/// Any other budget is cut to this, since a check compares only the low half of the time.
inline constexpr std::uint64_t kLongestBudgetNanos = 2'000'000'000;

/// In mapped host memory. Only one thread of a part reads it, since each such read takes a microsecond.
struct PartStatus {
    // From the host. A part reads these once, after it has set `started`.
    std::uint64_t budgetNanos;
    std::uint64_t
        firstWave; ///< So many blocks run even if the deadline has passed. At least 1, and at most `resident`.
    // From the parts.
    std::uint32_t started;    ///< The number of the last part to start.
    std::uint32_t unfinished; ///< The number of the last part that left work for another.
    std::uint32_t unbounded;  ///< The number of the last part that found no deadline.
    // What the parts before the last one had done. A part writes these before it sets `started`.
    std::uint64_t finishedBlocks;
    std::uint64_t pausedBlocks;
    std::uint64_t firstUnfinished; ///< Every block before this one had ended.
    /// How many blocks have started, in all parts. A part writes it before it sets `unfinished`.
    std::uint64_t startedBlocks;
};

/// What one part has decided. Each lies in a cache line of its own, since the next part reads it through the cache.
struct alignas(128) PartState {
    std::uint64_t deadline;
    /// Blocks below this index run, or have run. Once kClosed is set it no longer rises, and the others wait.
    std::uint64_t frontier;
    std::uint64_t firstPaused;
    std::uint32_t pausedBlocks;
    std::uint32_t isUnfinished;
    std::uint32_t starters;     ///< Blocks that started, counted only until they are as many as fit on the GPU.
    std::uint32_t lateStarters; ///< Those after them that started past the deadline.
    std::uint32_t elected;      ///< The part's number, once one thread has taken on setting up these fields.
    std::uint32_t published;    ///< The same, once it has done so.
};

inline constexpr std::uint64_t kClosed = std::uint64_t{1} << 63U;

/// A slot's key is a part's number above a block's index, so the keys of earlier parts need no clearing.
inline constexpr unsigned kBlockIndexBits = 40;
inline constexpr std::uint32_t kLastPartNumber = (1U << (64 - kBlockIndexBits)) - 1;

/// Over twice what any GPU keeps resident.
inline constexpr std::uint32_t kMostSlots = 16384;
inline constexpr std::uint32_t kMostWarps = 32768;

// NOLINTBEGIN(modernize-avoid-c-arrays): device code cannot call std::array's members
/// A hash table of the blocks that paused in one part. Each has a slot, which is also where its state is saved.
struct PausedBlocks {
    std::uint64_t keys[kMostSlots];
    std::uint32_t lanes[kMostWarps];        ///< For each warp of each slot, the lanes that paused.
    std::uint32_t saveRequests[kMostSlots]; ///< Threads that have left since the block's shared memory was copied.
};

/// In device memory, zeroed once. It serves one launch at a time, of any copy. Even and odd parts take turns.
struct PartControl {
    PartState states[2];
    PausedBlocks paused[2];
    /// By a warp's index in the grid, wrapped: the last part in which one of its lanes began to pause.
    std::uint32_t pausingWarps[kMostWarps];
    /// A part's number above its frontier, once that is closed. It is read early and through the cache, so it must not
    /// share a line with anything else.
    alignas(128) std::uint64_t closedAt;
};
// NOLINTEND(modernize-avoid-c-arrays)

/// What queuescope_enter_block gives, with a resuming block's slot in the low half.
inline constexpr std::uint32_t kBlockRuns = 1U << 16U;
inline constexpr std::uint32_t kBlockResumes = 1U << 17U;
inline constexpr std::uint32_t kBlockMayPause = 1U << 18U;

/// A block's index in a grid, or a grid's size.
struct GridPlace {
    std::uint32_t x;
    std::uint16_t y;
    std::uint16_t z;
};

/// What a copy takes after the kernel's own parameters.
struct Part {
    PartControl* control;
    PartStatus* status;
    char* saved;          ///< Room for twice `slots` blocks.
    std::uint32_t number; ///< One more than that of the last part with this `control`. The first is 1.
    /// A block that cannot be sure of a slot runs to its end. A quarter more than `resident` is enough for all.
    std::uint16_t slots;
    std::uint16_t resident; ///< No more blocks than this can run at once.
    GridPlace grid;         ///< The program's.
    GridPlace origin;       ///< The block of `grid` that the part's first block stands for. See GridWindow.
};

/// How much of a block is saved. Each warp's words are interleaved, so that its lanes write side by side.
struct SavedLayout {
    static constexpr std::uint32_t kLanes = 32;
    static constexpr std::uint32_t kWordStride = kLanes * sizeof(std::uint32_t);
    static constexpr std::uint32_t kSharedAlignment = 16;

    std::uint32_t threadWords; ///< Registers and local memory.
    std::uint32_t sharedBytes; ///< Static shared memory, with each variable aligned.

#ifdef __CUDACC__
    __host__ __device__
#endif
        [[nodiscard]] constexpr std::uint64_t
        blockBytes(std::uint32_t warps, std::uint32_t dynamicShared) const {
        const std::uint32_t dynamic = (dynamicShared + kSharedAlignment - 1) / kSharedAlignment * kSharedAlignment;
        return std::uint64_t{warps} * threadWords * kWordStride + sharedBytes + dynamic;
    }
};

} // namespace qs::ptx
