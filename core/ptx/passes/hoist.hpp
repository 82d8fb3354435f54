#pragma once

#include "core/ptx/passes/route_resumes.hpp"

namespace qs::ptx {

/// Values that come only from parameters and indices are worked out again on resuming, and are not saved. The
/// assembler then still knows them for what they are, and need not keep a register for each. This moves the
/// instructions that make them to the start of a block that resuming threads pass.
Hoisted hoistRepeatable(Function& kernel, const ResumeRoutes& routes);

} // namespace qs::ptx
