#pragma once

#include "core/ptx/analysis/liveness.hpp"
#include "core/ptx/analysis/pause_zone.hpp"
#include "core/ptx/passes/inline_calls.hpp"
#include "core/ptx/pausable_copy.hpp"

namespace qs::ptx {

/// A place where a thread can pause. A loop has a *check*, which pauses a thread once the deadline has passed. An
/// instruction that depends on other threads has a *guard*, which pauses a thread if one of those others has paused.
struct Site {
    std::vector<BlockId> pauses; ///< Empty blocks, for the check or the guard.
    BlockId resume = 0;          ///< An empty block, where the thread goes on. For a guard it is the same one.
    std::optional<Instruction> guarded{};
    /// A lane that resumes here pauses again at once if another lane of its warp has paused meanwhile. Otherwise it
    /// would get an iteration ahead of the lanes that are still in an inner loop, and stay so for good.
    bool staysWithWarp = false;
    /// These are filled in when the routes are built.
    unsigned number = 0;
    Registers saved{};
};

struct Placement {
    std::vector<Site> sites;
    std::set<BlockId> briefLoops; ///< Their headers.
    std::vector<Unpausable> unpausable;
};

/// Decides where the kernel pauses, and adds the sites' empty blocks.
Placement placeSites(Function& kernel, const Collectives& collectives, const CallEffects& calls,
                     unsigned instructionsPerCheck);

} // namespace qs::ptx
