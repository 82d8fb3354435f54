#pragma once

#include "core/ptx/analysis/control_flow.hpp"
#include "core/ptx/analysis/instruction_set.hpp"

namespace qs::ptx {

/// The blocks whose first instruction depends on other threads, and so needs a guard.
using Collectives = std::map<BlockId, Collective>;

/// A block with state that a pause could not save.
struct Hazard {
    BlockId block = 0;
    HiddenState state = HiddenState::Unknown;
    std::string what{}; ///< The instruction or function, for the user.
};

struct PauseZone {
    BlockSet checks; ///< Where a thread may pause because the deadline has passed.
    BlockSet guards; ///< Where it may pause because another thread has. This is all that is not between two hazards.
};

/// Finds where a thread may pause. When one thread does, the others of its block run on until they pause or
/// end too. So a barrier must keep them all away from a hazard, unless that concerns one thread alone and nothing
/// after it could wait for the others.
PauseZone pauseZone(const Function& function, const ControlFlow& flow, const Collectives& collectives,
                    const std::vector<Hazard>& hazards);

} // namespace qs::ptx
