#pragma once

#include "core/model/report.hpp"

namespace qs {

/// Code that makes the same split as steering did, in the program's source.
std::string splitCode(const ProgramAdvice& advice);

} // namespace qs
