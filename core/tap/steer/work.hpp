#pragma once

// The program's calls that queue work. Each is held back, timed or split as the controls say.

#include "core/tap/call_table.hpp"
#include "core/tap/tap.hpp"

namespace qs::tap {

/// May launch parts and change the call's parameters. Returns which part the call then is, or 0.
std::uint32_t beforeWork(const CallShape& shape, const CUpti_CallbackData& data, const TapEnter& call);
/// On the same thread, whether or not beforeWork was called or got to its end.
void afterWork(bool succeeded);

/// The launch only adds to a graph.
void noteCapturedLaunch(const CUpti_CallbackData& data);

} // namespace qs::tap
