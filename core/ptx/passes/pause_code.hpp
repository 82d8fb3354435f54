#pragma once

#include "core/ptx/passes/route_resumes.hpp"

namespace qs::ptx {

/// Puts the checks, guards, saves and restores in place of the sites' marks, and adds the code with which a thread
/// enters and leaves. `clockOffset` is from steadyClock. Gives what is saved, unless there are no sites.
std::optional<SavedLayout> addPauseCode(Program& program, const std::vector<Site>& sites, const Hoisted& hoisted,
                                        const ResumeRegisters& registers,
                                        const std::optional<std::string>& clockOffset);

} // namespace qs::ptx
