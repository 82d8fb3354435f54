#pragma once

// A loop of queries can make millions of calls a second, so each thread's run of them is written as one call.

#include "core/wire/tap_records.hpp"

namespace qs::tap {

/// `query` has just returned this result.
void noteQuery(const TapEnter& query, std::uint64_t result);

/// Call before a query. Returns how long the thread has been in a tight loop of queries that answered "not ready".
Nanos timeInTightLoop();

/// The thread goes on to another call.
void endPolling();

} // namespace qs::tap
