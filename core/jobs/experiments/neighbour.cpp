#include "core/base/quantity.hpp"
#include "core/capture/engine/background_load.hpp"
#include "core/jobs/experiments/trial_table.hpp"
#include "core/model/settings/setting_table.hpp"

#include <fmt/core.h>

namespace qs {
namespace {

Report runNeighbour(Lab& lab, const Settings& base, Extent /*extent*/) {
    TrialTable table(lab, "The other process's chunk");
    table.column({"wait_p50", "Wait for the GPU, median", Unit::Micros, true},
                 percentile(&Figures::queueWait, &Distribution::p50));
    table.column({"wait_max", "Longest", Unit::Micros, true}, percentile(&Figures::queueWait, &Distribution::max));
    const std::string probe = "chunk=10us pause=3ms flush=stream duration=400ms";
    table.add("", "alone", base, probe);
    std::string longest;
    for (const Nanos chunk : {Nanos(200us), Nanos(1ms), Nanos(5ms), Nanos(20ms), Nanos(100ms)})
        if (chunk <= workBudget(lab, base) / 4)
            table.add("", longest = formatDuration(chunk), base, probe + " beside=" + exactDuration(chunk));

    BackgroundLoad other(lab.device(), lab.options());
    table.measure(3, [&](const Settings& settings) {
        other.run(settings.beside
                      ? withChanges(base, "workload=compute duration=10s chunk=" + exactDuration(*settings.beside))
                      : withChanges(base, "chunk=1us launches=1"));
    });
    other.finish();

    if (!below(table.at("", "alone", "wait_p50"), table.at("", longest, "wait_p50")))
        return table.conclude(
            fmt::format("No clear difference: a tiny kernel waits {} beside another process's {} chunks.",
                        table.text("", longest, "wait_p50"), longest));
    const bool sliced = table.at("", longest, "wait_max")->median < toMicros(parseDuration(longest)) / 3;
    return table.conclude(fmt::format(
        "Beside another process's {} chunks, a tiny kernel waits up to {} for the GPU, against {} alone. {}", longest,
        table.text("", longest, "wait_max"), table.text("", "alone", "wait_max"),
        sliced ? "This GPU shares its time within a kernel."
               : "It waits for whole kernels, so long chunks make other programs stutter."));
}

} // namespace

const Experiment kNeighbourExperiment{
    "neighbour", "A second process", "How long do your chunks keep another program waiting for the GPU?", runNeighbour};

} // namespace qs
