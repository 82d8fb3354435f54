#pragma once

#include "core/ptx/analysis/control_flow.hpp"

namespace qs::ptx {

/// Makes one turn of a loop that has one latch do what `factor` turns did. Each copy keeps its exits.
void unroll(Function& function, const Loop& loop, unsigned factor);

} // namespace qs::ptx
