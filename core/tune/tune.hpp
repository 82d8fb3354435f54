#pragma once

#include "core/experiments/experiment.hpp"
#include "core/tune/goal.hpp"

namespace qs {

/// Sweeps chunk and waiting for the workload or kernel in `base`, recommends one setting, verifies it with a run, and
/// publishes the report. Where the GPU has no watchdog, it judges by the Windows one.
Report tune(Lab& lab, const Settings& base, Goal goal, Extent extent = Extent::Full);

/// Settings that run about `time` of these chunks, spread evenly over the whole range of the work.
Settings sampling(Settings settings, const SegmentPlan& calibration, std::uint64_t items, Nanos time);

/// What a trial shows of its setting, as advice.
Advice adviceFrom(const Trial& trial, const Watchdog& watchdog);

} // namespace qs
