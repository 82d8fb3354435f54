#pragma once

#include "core/ptx/passes/program.hpp"

namespace qs::ptx {

/// Makes the kernel add the part's GridShift to `blockIdx` and `gridDim`. Changes nothing, and returns false, if other
/// code could see the grid as it was launched: a function that was not inlined, or the driver's `assert`.
bool shiftGrid(Program& program);

} // namespace qs::ptx
