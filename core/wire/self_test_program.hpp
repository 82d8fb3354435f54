#pragma once

// What the self-test and its program both know.

#include "core/base/time.hpp"

namespace qs::self_test {

/// `queuescope-engine self-test ORDINAL` is that program. It prints one line: whether its results were right, as 0 or
/// 1, and then the longest time of a launch and its wait, and their mean CPU time, both in milliseconds.
inline constexpr const char* kCommand = "self-test";
inline constexpr const char* kKernel = "selfTest";
inline constexpr unsigned kLaunches = 20;
/// The kernel goes by the GPU's clock, so it takes this long on any card.
inline constexpr Nanos kLaunchTime = 40ms;

} // namespace qs::self_test
