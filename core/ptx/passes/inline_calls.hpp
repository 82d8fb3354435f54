#pragma once

#include "core/ptx/passes/program.hpp"

#include <functional>

namespace qs::ptx {

/// Inlines the calls of those `functions` that `isWanted` picks, and the calls in what it inlines. A call stays if it
/// is recursive, if its callee takes a parameter's address, or if `caller` has grown by `mostInstructions`.
void inlineCalls(Function& caller, const Functions& functions, const std::function<bool(const std::string&)>& isWanted,
                 std::size_t mostInstructions = SIZE_MAX);

/// What the calls that are left in a kernel may do, with all that they call in turn.
struct CallEffects {
    std::set<std::string> looping;
    /// They depend on other threads, or have hidden state. Only the kernel's own code can pause for those.
    std::set<std::string> entangled;
    bool mayWait = false;
};

/// Inlines into the kernel each function that a pause concerns, that is called only once, or that is called by pointer,
/// which pays for finding it. The others stay calls, as they are in the original. Throws Refusal.
CallEffects inlineForPausing(Program& program);

} // namespace qs::ptx
