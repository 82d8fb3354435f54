#pragma once

#include "core/ptx/links.hpp"
#include "core/ptx/passes/rounding_check.hpp"
#include "core/ptx/refusal.hpp"
#include "core/ptx/runtime/protocol.hpp"
#include "core/ptx/syntax/module.hpp"

namespace qs::ptx {

struct CopyOptions {
    /// A loop reads the timer about this often. At 256 that costs a few percent even where one warp runs alone.
    unsigned instructionsPerCheck = 256;
    /// For each thread. See registersAtSameOccupancy.
    std::optional<unsigned> mostRegisters{};
};

/// Code that a thread must run to its end, however long it takes, and which therefore bounds a part.
struct Unpausable {
    enum class Kind : std::uint8_t {
        HiddenState, ///< A loop near `what`, an instruction or function with state that a pause could not save.
        Call         ///< A call of the function `what`, which has loops and calls itself or cannot be inlined.
    };

    Kind kind = Kind::HiddenState;
    std::string what{};

    bool operator==(const Unpausable&) const = default;
};

/// A kernel that stops itself at a deadline, and goes on from there when it is launched again. It has the
/// original's name, and takes the original's parameters and then a Part.
struct PausableCopy {
    std::string ptx; ///< A whole module.
    /// If there is one, the copy may be used only once it has passed.
    std::optional<RoundingCheck> roundingCheck;
    std::vector<Link> links;
    /// `__constant__` variables, which must be copied from the original's module before each launch.
    std::vector<std::string> constants;
    /// The offset and size of each parameter in a buffer of them all. The Part is the last.
    std::vector<std::pair<std::size_t, std::size_t>> parameters;
    /// None if it pauses only between blocks, and so saves nothing.
    std::optional<SavedLayout> saved;
    std::vector<Unpausable> unpausable;
    /// Whether a loop's exit depends on what the host, another kernel or another block writes.
    bool mayWait = false;
    /// The driver then takes the stack's size from the context, and the copy's frames are larger than the original's.
    bool mayRecurse = false;
    /// Whether a part may be launched on a GridWindow. If not, each needs the whole grid.
    bool takesWindows = false;
};

/// Throws Refusal.
PausableCopy pausableCopyOf(const Module& module, std::string_view kernel, const CopyOptions& options = {});

/// The most registers with which as many warps fit on a multiprocessor as with the original's. A copy that keeps to
/// them accepts every block size that the original does.
unsigned registersAtSameOccupancy(unsigned originalRegisters, unsigned threadsPerMultiprocessor);

} // namespace qs::ptx
