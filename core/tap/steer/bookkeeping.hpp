#pragma once

// The program's calls that load or unload code, allocate memory or destroy a context.

#include "core/tap/steer/call_roles.hpp"
#include "core/tap/tap.hpp"

namespace qs::tap {

void keepBooksBefore(const CallRole& role, const CUpti_CallbackData& data, const TapEnter& call);
/// Only if the call has succeeded.
void keepBooksAfter(const CallRole& role, const CUpti_CallbackData& data);

} // namespace qs::tap
