#pragma once

#include "core/base/named_enum.hpp"
#include "core/base/time.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace qs {

/// Why steering cannot split a launch. A "copy" below is the pausable copy that steering makes of a kernel.
enum class Obstacle : std::uint8_t {
    // In the kernel's code
    NotUnderstood,   ///< The PTX has a word that is not understood. `what` is that word.
    WholeGrid,       ///< It works with clusters, or with the grid as one.
    WaitsForBlocks,  ///< It may wait for another block or the host, in a loop that cannot pause.
    OutsideCall,     ///< It calls `what`, whose code is elsewhere.
    FunctionPointer, ///< It may call through a pointer that is in no virtual table.
    TextureReference,
    ManyParameters, ///< The kernel's parameters leave no room for those that steering adds.
    Rounding,       ///< A copy might round some product differently.
    // In its module
    NoPtx,          ///< The module lacks the PTX that the running code was built from.
    PtxRefused,     ///< The driver refused the PTX.
    NvidiasLibrary, ///< A kernel of NVIDIA's libraries gets a copy only once it has run long.
    // In the launch
    Cooperative,
    Attributes,
    Captured,
    CopyUnfit, ///< The copy cannot be launched as the kernel was.
    NoMemory,
    HeldUp,            ///< Earlier work, or another thread's call, did not end in time.
    MayWaitForProgram, ///< The kernel polls, so the program's next call could not be held back.
    Unproved,          ///< The driver ignores steering's changes to a launch.
    // Only in older recordings, from when kernels were split by blocks alone
    IndexInFunction,
    OwnVariable,
    NoContext,
    FewBlocks,
};
constexpr auto enumNames(Obstacle) {
    return std::to_array<std::string_view>(
        {"not-understood",    "whole-grid",      "waits-for-blocks", "outside-call", "function-pointer",
         "texture-reference", "many-parameters", "rounding",         "no-ptx",       "ptx-refused",
         "nvidia-library",    "cooperative",     "attributes",       "captured",     "twin-unfit",
         "no-memory",         "held-up",         "may-wait",         "unproved",     "index-in-function",
         "own-variable",      "no-context",      "few-blocks"});
}

struct SplitObstacle {
    using Kind = Obstacle;

    Kind kind = Kind::NotUnderstood;
    std::string what{};
};

/// What steering did with the launches of one kernel. Some may have been split and others not.
struct SteeredKernel {
    std::uint32_t kernel = 0;
    std::optional<SplitObstacle> obstacle{}; ///< The latest reason why a launch was not split.
    std::uint64_t splitLaunches = 0;
    std::uint64_t parts = 0;
    Nanos longestWhole{}; ///< The longest split launch, as the sum of its parts' times.
    /// The longest that a part ran past its budget. A launch's only part counts in full if it has a loop that cannot
    /// pause.
    Nanos leastPart{};
    bool inOrder = false; ///< Its blocks started in the grid's order.
    bool isPausable = false;
    bool hasLongBlocks = false; ///< Most blocks outlast a part, so launching fewer blocks at a time would not help.
    std::string unpausable{};   ///< What keeps one of the kernel's loops from pausing.
};

/// What steering would do with a long kernel of a program that was only watched.
struct SteeringForecast {
    std::uint32_t kernel = 0;
    std::optional<SplitObstacle> obstacle{}; ///< Empty if it would be split.
};

struct SteeringLog {
    std::vector<SteeredKernel> kernels;
    std::uint64_t waitsGivenUp = 0;
};

} // namespace qs
