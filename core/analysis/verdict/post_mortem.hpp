#pragma once

#include "core/model/run.hpp"

namespace qs {

struct LaunchInFlight {
    std::uint64_t id = 0;
    std::string kernel;
    std::uint64_t items = 0;
    std::optional<Nanos> hadRun; ///< Empty if it had not started.
    Nanos submittedAt{};
    std::uint64_t later = 0; ///< Launches after it that were not seen to end either.
    std::string lastKernel{};
};

struct CauseEvidence {
    int cudaError = 0;            ///< 0 if the engine died without one.
    std::optional<Nanos> stretch; ///< The most that the watchdog can have counted.
    std::optional<Nanos> limit;   ///< The PC's real one; --limit trips nothing.
    std::optional<bool> resetLogged;
};

/// A sentence, after a space, on the launch in flight or the size being tried.
std::string describeWork(const Run& run, const std::optional<LaunchInFlight>& inFlight);

Cause judgeCause(const CauseEvidence& evidence);

/// The engine reported an error from the driver, or a wrong output.
RunEnding endingAfterFailure(const Run& run, const Failure& failure, const std::optional<LaunchInFlight>& inFlight);

/// The engine died or hung without reporting an error. `what` says which.
RunEnding endingAfterDeath(const Run& run, const std::string& what, std::optional<bool> resetLogged,
                           const std::optional<LaunchInFlight>& inFlight);

/// The recording just stops.
RunEnding endingOfInterruptedRun(const Run& run, const std::optional<LaunchInFlight>& inFlight);

} // namespace qs
