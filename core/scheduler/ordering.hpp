#pragma once

// A part must not be overtaken, and a call that steering delays must not lose its place. These rules say which calls
// therefore have to wait for which.

#include "core/scheduler/stream.hpp"

namespace qs::scheduler {

/// A call, from its arrival until it returns. The caller owns it, and fills in only the Call.
struct OpenCall : Call {
    Stream* itsStream = nullptr;
    Serial serial = 0;
    Nanos arrivedAt{};
    Forecast forecast{};
    bool asParts = false;
    /// The call's work may wait for the program, or would queue behind work that does. Streams can share a hardware
    /// queue, so any later part could be stuck behind it.
    bool mayStallQueue = false;
    bool meetsOpaqueWork = false; ///< It is work whose code was not read, or would stand behind some.
    int priority = 0;             ///< See Streams::priorityOfNewWork.

    Decision::Step step = Decision::Step::Hold; ///< The scheduler's latest answer to this call.
    bool wasDelayed = false;
    bool isHeldUp = false;
    bool hasGivenUp = false;
    bool isOvertaken = false; ///< A later call would change what it waits for, so it must stop sleeping.

    // Once it proceeds.
    Nanos proceededAt{};
    Serial newestWork = 0;
    LaunchId launch = 0;

    [[nodiscard]] bool hasProceeded() const { return step == Decision::Step::Proceed; }
};

/// Whether CUDA would keep the call from returning until the stream's earlier work has ended. Holding it for that work
/// can do no harm.
bool waitsFor(const OpenCall& call, const Stream& stream);

/// Whether the call has to wait until a pausable launch in that stream has had its last part.
bool mustFollowLaunch(const OpenCall& call, const Stream& stream, Serial launch);

/// Whether the result could change if `later` reached the driver first.
bool mustFollow(const OpenCall& later, const OpenCall& earlier);

/// Whether the call has to wait for the other one just now. `limit` ends a wait for a call that is stuck in the driver.
bool waitsItsTurn(const OpenCall& call, const OpenCall& other, Nanos now, Nanos limit);

} // namespace qs::scheduler
