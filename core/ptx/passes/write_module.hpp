#pragma once

#include "core/ptx/passes/program.hpp"
#include "core/ptx/pausable_copy.hpp"

namespace qs::ptx {

/// Fills in the copy's text, and what its loader needs: the links, the constants and the parameters. Throws Refusal.
void writeModule(const Module& original, Program& program, const CopyOptions& options, PausableCopy& copy);

} // namespace qs::ptx
