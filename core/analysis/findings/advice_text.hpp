#pragma once

#include "core/model/report.hpp"

namespace qs {

std::string waitingOf(const Advice& advice);
std::string adviceSentence(const Advice& advice);
std::vector<std::string> adviceNotes(const Advice& advice);

/// A CUDA loop that runs the advised setting.
std::string adviceCode(const Advice& advice);

/// `settings` with the advised chunk and waiting.
Settings applied(const Advice& advice, Settings settings);

/// Makes text safe for a comment in generated code, so that a name from a file cannot end that comment.
std::string inComment(std::string text);

/// The code for the report's advice, whether for a workload or a program. Empty if the report has none.
std::string adviceCode(const Report& report);

} // namespace qs
