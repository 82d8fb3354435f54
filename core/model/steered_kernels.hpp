#pragma once

#include "core/base/named_enum.hpp"
#include "core/base/time.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace qs {

/// Why a launch must run untouched.
enum class Obstacle : std::uint8_t {
    // In the kernel's code
    NotUnderstood,   ///< `what` is the word of PTX that is not.
    WholeGrid,       ///< It works with clusters, or with the grid as one.
    WaitsForBlocks,  ///< It may wait for another block or the host, in a loop that cannot pause.
    OutsideCall,     ///< It calls `what`, whose code is elsewhere.
    FunctionPointer, ///< It may call through a pointer that is in no virtual table.
    TextureReference,
    ManyParameters, ///< They leave no room for more.
    Rounding,       ///< A copy might round some product differently.
    // In its module
    NoPtx,          ///< None that the running code was built from.
    PtxRefused,     ///< By the driver.
    NvidiasLibrary, ///< Those get a copy only once they have run long.
    // In the launch
    Cooperative,
    Attributes,
    Captured,
    CopyUnfit, ///< The copy cannot be launched as the kernel was.
    NoMemory,
    HeldUp,            ///< Earlier work, or another thread's call, did not end in time.
    MayWaitForProgram, ///< It polls, and the program's next call had to go on.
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
    std::optional<SplitObstacle> obstacle{}; ///< The latest.
    std::uint64_t splitLaunches = 0;
    std::uint64_t parts = 0;
    Nanos longestWhole{}; ///< The most that the parts of one launch added up to.
    Nanos leastPart{};    ///< The longest that a part went on although it should have stopped, or could have had to.
    bool inOrder = false; ///< Its blocks started in the grid's order.
    bool isPausable = false;
    bool hasLongBlocks = false; ///< Most outlast a part, so launching fewer at a time would not do.
    std::string unpausable{};   ///< What keeps some loop of it from pausing.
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
