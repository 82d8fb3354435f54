#pragma once

// Steering's own thread, which launches every part but the first. So the program's launch can return at once.

#include "core/tap/steer/steered_process.hpp"

namespace qs::tap {

/// Starts it, unless that has been done. Nothing waits for it to run, since the caller may hold the loader's lock.
void startPartThread(CUcontext context);
/// Under the lock, after a launch has had its first part.
void wakePartThread();
/// False before the thread runs, and once the program has begun to exit. A held thread then launches the parts.
bool partThreadIsRunning();

/// Launches the parts that are due in this thread's per-thread stream, or with 0, in all other streams. It lets go of
/// the lock meanwhile.
void launchDueParts(Lock& lock, scheduler::ThreadId thread);

/// Whether the driver passes on a result that a callback has changed. CUPTI does not promise that, so the thread tries
/// it as it starts. Without it a query could find a stream idle between two parts, so a launch must not return early.
bool resultsCanBeChanged();
/// Whether this thread is making that trial. The callback must then turn its query's answer into "not ready".
bool isTryingToChangeResult();

} // namespace qs::tap
