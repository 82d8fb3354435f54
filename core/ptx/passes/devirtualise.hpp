#pragma once

// A function pointer means something only in the module that made it: on some GPUs it is an offset into a table, and
// on all of them the function would run with the wrong constant banks. So the copy never calls through one. It
// compares the pointer with the original's address of each function that could be meant, and calls its own copy of
// that function.

#include "core/ptx/analysis/function_pointers.hpp"
#include "core/ptx/passes/program.hpp"

namespace qs::ptx {

class Devirtualiser {
public:
    Devirtualiser(const Module& module, Program& program) : module_(module), program_(program) {}

    /// Makes every call direct, and every function's address the original's. Throws Refusal.
    void run(Function& function);

private:
    /// Found only once a kernel needs them.
    const FunctionPointers& pointers();
    Link pointerTo(std::string_view function);
    std::vector<std::string_view> candidatesFor(const Call& call, const Function& caller);
    void expandCall(Function& function, BlockId block, std::size_t position);

    const Module& module_;
    Program& program_;
    std::optional<FunctionPointers> pointers_;
};

} // namespace qs::ptx
