#pragma once

// Code that splits a long kernel in the program's source.

#include "core/model/report.hpp"
#include "core/model/run.hpp"

namespace qs {

/// The kernel's side, and then the host's.
std::string splitCode(const KernelAdvice& advice);
std::string splitCode(const ProgramAdvice& advice);

/// For a library's kernel.
std::string sliceCode(Framework framework, std::uint64_t slices);
std::string attentionSliceCode(std::uint64_t slices);

} // namespace qs
