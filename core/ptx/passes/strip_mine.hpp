#pragma once

#include "core/ptx/analysis/counted_loop.hpp"

namespace qs::ptx {

/// Wraps a counted loop in an outer one, which runs it for `turns` turns at a time. The inner loop keeps its form, so
/// the assembler optimises it as it does the original's, and only the outer one needs a check.
void stripMine(Function& function, const ControlFlow& flow, const Loop& loop, const CountedLoop& counted,
               std::int64_t turns);

} // namespace qs::ptx
