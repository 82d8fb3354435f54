#pragma once

#include "core/jobs/compare/subject.hpp"

namespace qs {

/// Whether they are two runs of one program on one kind of GPU.
bool areBeforeAndAfter(const Subject& first, const Subject& second);
/// One sentence on their verdicts, times and CPU.
std::string describeBeforeAndAfter(const Subject& before, const Subject& after);

} // namespace qs
