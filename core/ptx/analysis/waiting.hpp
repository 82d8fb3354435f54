#pragma once

#include "core/ptx/analysis/control_flow.hpp"

namespace qs::ptx {

/// Whether the instruction's result may be something that the host, another kernel or another block has just written.
/// An `atomicAdd` that counts or takes work is not: it gets a new number whatever the others do.
bool mayHearOthers(const Instruction& instruction);

/// Whether some loop's exit depends on what others write while it runs. Calls must have been inlined.
bool mayWait(const Function& function, const ControlFlow& flow);

/// Whether some loop has a way to see what another thread writes meanwhile, in its own block too. If none has, every
/// iteration brings the kernel nearer to its end.
bool maySpin(const Function& function, const ControlFlow& flow);

} // namespace qs::ptx
