#pragma once

#include "core/base/time.hpp"
#include "core/tap/python_frames.hpp"

#include <cstdint>

namespace qs::tap {

/// Called once, before any stack is taken.
void findPython();
bool hasPython();
/// Null unless the process has a Python whose frames can be read.
const PythonFrames* pythonFrames();

/// Returns the hash of the calling thread's stack, and tells the reader its frames if it is new. They are Python's
/// where the thread has any.
std::uint64_t takeStack();

/// Takes a stack for a call that has just blocked for `held`. Returns 0 until such calls add up to far more than a
/// stack costs, so a source line gets stacks in proportion to the time for which it blocks.
std::uint64_t stackIfSlow(Nanos held);
/// Takes the stack before a call blocks for about `expected`, while the GPU is busy. The next `stackIfSlow` returns it.
void takeStackAhead(Nanos expected);

} // namespace qs::tap
