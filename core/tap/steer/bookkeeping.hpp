#pragma once

// The program's calls that unload code, allocate memory or destroy a context.

#include "core/tap/steer/call_roles.hpp"
#include "core/tap/tap.hpp"

namespace qs::tap {

/// Call this once the scheduler has let the call proceed.
void keepBooksBefore(const CallRole& role, const CUpti_CallbackData& data, const TapEnter& call);
void keepBooksAfter(const CallRole& role, const CUpti_CallbackData& data, bool succeeded);

} // namespace qs::tap
