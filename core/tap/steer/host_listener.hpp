#pragma once

#include "core/tap/steer/own_calls.hpp"
#include "core/tap/tap.hpp"

namespace qs::tap {

/// Whether it is one block that is given pinned host memory. Such a kernel may wait until the host has queued more, as
/// the one does with which XLA times the algorithms that it chooses from.
bool mayListenToHost(const cuLaunchKernel_params& launch);

} // namespace qs::tap
