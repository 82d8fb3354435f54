#pragma once

#include "core/ptx/analysis/liveness.hpp"

namespace qs::ptx {

inline constexpr unsigned kSiteShift = 16;

struct ResumeRegisters {
    std::string isResuming;
    /// While the thread resumes, its site's number above its block's slot. After that, when it is due to pause.
    std::string siteOrDue;
};

/// The instructions at the start of blocks that a resuming thread runs too.
struct Hoisted {
    std::map<BlockId, std::size_t> counts;
    std::map<std::string, BlockId, std::less<>> homes; ///< Where each register that they write is written.
};

/// A block at whose start a resuming thread decides where to go next.
struct Stop {
    std::optional<std::size_t> site; ///< The index of the site that resumes here. Its mark is the first instruction.
    /// The stops that only the branch at the end of the block `branch` leads to. A resuming thread takes that branch
    /// together with the lanes that are running.
    std::vector<BlockId> byBranch;
    std::optional<BlockId> branch;
    std::vector<BlockId> direct; ///< The other stops that come next, in reverse postorder.
    unsigned firstNumber = 0;    ///< Sites are numbered in the order of these members, and this is the first.
};

using Stops = std::map<BlockId, Stop>;

/// Code that sets these registers to zero, but for the hoisted ones.
std::vector<Instruction> zeroed(const Function& kernel, const Registers& registers, const Hoisted& hoisted);

/// Adds the branches that take a resuming thread from each stop to the next.
void addHops(Function& kernel, const Stops& stops, const Liveness& liveness, const Hoisted& hoisted,
             const ResumeRegisters& registers);

} // namespace qs::ptx
