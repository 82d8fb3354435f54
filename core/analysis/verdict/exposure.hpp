#pragma once

// Sets what a segment measured beside what was predicted for the whole job. A prediction drops out only where the
// run itself has been through the worst.

#include "core/model/judgement.hpp"
#include "core/model/run.hpp"

namespace qs {

Exposure longestLaunchOf(const Segment& segment);

/// The most work that the settings, as asked, leave unfinished at once.
Exposure pileOf(const Segment& segment);

/// pileOf() if this watchdog counts all queued work, and otherwise longestLaunchOf().
Exposure exposureOf(const Segment& segment, const Watchdog& watchdog);

/// The exposure of a setting by itself, after the previous setting's work has ended. No verdict depends on it.
Nanos settledExposureOf(const Segment& segment, Nanos exposure);

/// How many times slower a card may be before a program's exposure reaches this line. It errs on the low side.
std::optional<double> slowdownReaching(Nanos line, const Segment& segment, const Watchdog& watchdog);

/// The share of the items that were timed, in the run or before it. Empty for a watched program.
std::optional<double> seenShareOf(const Segment& segment);

} // namespace qs
