#pragma once

#include "core/ptx/passes/program.hpp"

namespace qs::ptx {

/// Makes `blockIdx` and `gridDim` the program's, whichever GridWindow a part is launched on. Changes nothing, and
/// returns false, if other code could see the launched grid: a function that was not inlined, or the driver's `assert`.
bool giveTrueIndices(Program& program);

} // namespace qs::ptx
