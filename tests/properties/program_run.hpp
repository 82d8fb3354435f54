#pragma once

// Runs a random program on the model GPU in virtual time, by itself or under the scheduler.

#include "tests/properties/random_program.hpp"

#include <string>

namespace qs::test {

/// The run takes the place of the tap. So it can take out a rule, by not doing what the scheduler says.
enum class Steered {
    No,
    Yes,
    WithoutParts,
    WithoutMemoryOfShortKernels,
    WithoutHoldingLaterCalls,
    WithoutSteppingAside,
    TrustingUnreadCode,
    LoadingAtAnyTime,
    SleepingUnannounced
};

struct ProgramOutcome {
    bool ended = false;
    std::string fault; ///< The first promise that was broken.
    unsigned parts = 0;
    unsigned steppedAside = 0;
    Nanos length{};
    Nanos busy{}; ///< The sum of all work, which may overlap.
};

ProgramOutcome runProgram(const RandomProgram& program, Steered steered, unsigned seed);

} // namespace qs::test
