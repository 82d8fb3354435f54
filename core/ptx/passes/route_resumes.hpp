#pragma once

// A resuming thread gets to its site in hops down the dominator tree, and skips the code on its way. A jump straight
// to the site would be shorter, but the lanes of a warp rejoin only where their paths nest. Lanes that paused at
// different sites would then reach a barrier apart, which is wrong before Volta and slow on any GPU.

#include "core/ptx/passes/add_hops.hpp"
#include "core/ptx/passes/place_sites.hpp"

namespace qs::ptx {

/// The opcodes that mark where addPauseCode puts its code. The operand is the site's index.
inline constexpr std::string_view kPauseMark = "pause_mark";
inline constexpr std::string_view kRestoreMark = "restore_mark";

class ResumeRoutes {
public:
    /// Reshapes the kernel wherever a hop would not nest.
    ResumeRoutes(Function& kernel, Placement& placement);

    [[nodiscard]] const ControlFlow& flow() const { return flow_; }
    [[nodiscard]] const std::vector<Site>& sites() const { return placement_.sites; }

    /// The nearest block, from this one up, where every route through this one stops.
    [[nodiscard]] BlockId stopOutsideLoops(BlockId block) const;

    /// Adds the hops and the marks, and fills in each site's number and saved registers.
    ResumeRegisters build(const Hoisted& hoisted);

private:
    [[nodiscard]] bool continuesStraightOn(BlockId block) const;
    [[nodiscard]] BlockId stopBefore(BlockId block) const;
    /// The block whose branch is the only way to this one, if a resuming thread can take that branch.
    [[nodiscard]] std::optional<BlockId> branchTo(BlockId block) const;
    void nestHops();
    [[nodiscard]] Stops numberStops();

    Function& kernel_;
    Placement& placement_;
    ControlFlow flow_;
    std::set<BlockId> resumes_;
};

} // namespace qs::ptx
