#pragma once

#include "core/ptx/passes/program.hpp"

namespace qs::ptx {

/// Makes the program use the original's `__device__` variables, by way of links, and collects the constant and shared
/// variables that it must declare itself. A constant bank cannot be shared between modules. Throws Refusal.
void relinkVariables(const Module& module, Program& program);

} // namespace qs::ptx
