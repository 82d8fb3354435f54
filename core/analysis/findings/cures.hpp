#pragma once

// The cures that findings offer, as code. Each defines or imports all that it uses, and fits 96 columns.

#include "core/model/run.hpp"

namespace qs::cures {

struct Code {
    const char* cuda = nullptr;
    const char* python = nullptr; ///< With CuPy, where it needs a library.
    const char* torch = nullptr;  ///< `torch` and `jax` are set only where they differ from `python`.
    const char* jax = nullptr;

    [[nodiscard]] const char* in(Framework framework) const;
};

extern const Code kPacedLoop, kResumable, kBoundedLoop, kFlush, kBlockingWait, kSleepBeforeCopy, kKeepBuffers,
    kSleepOnEvent, kPinMemory, kCopyLess, kGraph, kPrepareInParallel, kShortHostFunction, kUnsetBlocking;
/// Its CUDA form follows a line that defines groupSize.
extern const Code kTwoGroups;

} // namespace qs::cures
