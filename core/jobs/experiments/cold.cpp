#include "core/jobs/experiments/trial_table.hpp"
#include "core/model/settings/setting_table.hpp"

#include <fmt/core.h>

namespace qs {
namespace {

Report runCold(Lab& lab, const Settings& base, Extent /*extent*/) {
    TrialTable table(lab, "Pause");
    table.column({"gpu", "GPU time", Unit::Micros, true}, percentile(&Figures::gpu, &Distribution::p50));
    table.column({"launch", "Launch time", Unit::Micros, true}, percentile(&Figures::launch, &Distribution::p50));
    table.column({"queue_wait", "Queue wait", Unit::Micros}, percentile(&Figures::queueWait, &Distribution::p50));

    // The same items after every pause: what takes 2 ms on a warm card.
    Settings settings = withChanges(base, "workload=compute chunk=2ms launches=1");
    settings.chunk = lab.measureSteadily(settings).segment.plan.items;
    for (const char* pause : {"10ms", "200ms", "1s"})
        table.add("", pause, settings, fmt::format("launches=3 pause={}", pause));
    table.add("", "none", settings, "launches=50");
    table.measure(3);
    std::vector<ReportRow>& rows = table.report().rows;
    std::rotate(rows.begin(), rows.end() - 1, rows.end());

    const auto effect = [&](const char* key, const char* what) {
        return below(table.at("", "none", key), table.at("", "1s", key))
                   ? fmt::format("{} takes {} instead of {}", what, table.text("", "1s", key),
                                 table.text("", "none", key))
                   : fmt::format("{} shows no clear difference", what);
    };
    return table.conclude(fmt::format("After a pause of 1 s, {}, and {}.", effect("gpu", "the same kernel"),
                                      effect("launch", "the launch call")));
}

} // namespace

const Experiment kColdExperiment{"cold", "Cold starts", "How much slower is a launch after the GPU has been idle?",
                                 runCold};

} // namespace qs
