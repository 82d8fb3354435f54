#pragma once

// Follows the calls by which the program links and loads code, to find the PTX that each module was built from.

#include "core/tap/cupti_header.hpp"

#include <string_view>

namespace qs::tap {

/// Call it once the call has succeeded, and last in its callback: it may run code of the program's.
using CodeCallHandler = void (*)(const CUpti_CallbackData& call);

/// Null for any other call.
CodeCallHandler codeCallHandlerFor(std::string_view name);

} // namespace qs::tap
