#pragma once

#include "core/base/time.hpp"

#include <cstdint>

namespace qs::tap {

/// Called once, before any stack is taken.
void findPython();
bool hasPython();

/// Returns the hash of the calling thread's stack, and tells the reader its frames if it is new. They are Python's
/// where the thread has any.
std::uint64_t takeStack();

/// For a call that has just held its thread this long. Returns 0 unless such calls have added up to far more than a
/// stack costs, so a line gets stacks in step with the time that it holds the thread.
std::uint64_t stackIfSlow(Nanos held);
/// For a call that is about to hold it this long, while the GPU is not waiting. The next `stackIfSlow` returns it.
void takeStackAhead(Nanos expected);

} // namespace qs::tap
