#include "core/jobs/check/examination.hpp"

namespace qs {

Focus measureAsShipped(Bench& bench, const Settings& shipped) {
    constexpr Nanos kExaminedFor = 1500ms;
    Settings settings = shipped;
    settings.duration = 1ms;
    const Trial first = bench.measure(settings);
    const SegmentPlan& calibration = first.segment.plan;
    if (first.refused())
        return first.focus;

    settings = shipped;
    settings.duration = kExaminedFor;
    // A user's job ends with its range, so going round it again would pile up more than their program does.
    const std::uint64_t job = calibration.chunksInJob(calibration.items);
    if (!shipped.kernel.empty() && calibration.prediction->inFlight >= job)
        settings.launches = job;
    return bench.measure(settings).focus;
}

} // namespace qs
