#pragma once

#include "core/wire/tap_records.hpp"

#include <string>

namespace qs {

/// Why the tap cannot follow the program, and what mends that. It has no full stop at its end.
std::string describeRefusal(const TapHello& refusal);

} // namespace qs
