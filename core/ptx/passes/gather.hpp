#pragma once

#include "core/ptx/passes/program.hpp"

namespace qs::ptx {

/// Parses a kernel and every function that it can call. All calls in the result are direct. Throws Refusal and
/// DamagedData.
Program gather(const Module& module, std::string_view kernel);

} // namespace qs::ptx
