#include "core/jobs/experiments/trial_table.hpp"

#include <fmt/core.h>

namespace qs {
namespace {

/// For each group, from its first kernel's end to the wait's return.
std::vector<double> delaysOf(Lab& lab, const Trial& trial) {
    std::vector<double> delays;
    const Segment& segment = lab.current().run.segments.at(trial.focus.segment);
    const ClockMap clocks(segment);
    Nanos firstEnd = Nanos::max();
    forEachLaunch(lab.target().file(), {PartKind::Events, trial.focus.run, trial.focus.segment}, segment.blocks.size(),
                  [&](const Launch& launch) {
                      firstEnd = std::min(firstEnd, clocks.toHost(launch.deviceEnd).value_or(firstEnd));
                      if (launch.wait)
                          delays.push_back(toMicros(launch.wait->end - std::exchange(firstEnd, Nanos::max())));
                  });
    return delays;
}

Report runStreams(Lab& lab, const Settings& base, Extent /*extent*/) {
    TrialTable table(lab, "Way of waiting");
    const auto delay = [&lab](double Spread::*which) {
        return [&lab, which](const Trial& trial) {
            const auto delays = spreadOf(delaysOf(lab, trial));
            return delays ? std::optional(*delays.*which) : std::nullopt;
        };
    };
    table.column({"delay_p50", "From the first end to the wake-up, median", Unit::Micros, true},
                 delay(&Spread::median));
    table.column({"delay_max", "Longest", Unit::Micros}, delay(&Spread::high));
    table.column({"cpu", "CPU", Unit::Percent, true}, cpuOf);
    for (const auto& [label, mode] :
         {std::pair{"polling", "poll"}, {"callback", "callback"}, {"blocking events", "event"}})
        table.add(
            "", label, base,
            fmt::format("sync={} chunk=4600us streams=4 sync_every=4 launches=160 variant=first-of-several", mode));
    table.measure(5);

    const auto delayOf = [&](const char* label) { return table.at("", label, "delay_p50"); };
    const char* winner = below(delayOf("callback"), delayOf("polling")) ? "A callback is the quicker of the first two."
                         : below(delayOf("polling"), delayOf("callback"))
                             ? "Polling is the quicker of the first two."
                             : "There is no clear difference between the first two.";
    return table.conclude(fmt::format("The first of four streams to end is noticed after {} by polling each "
                                      "millisecond, {} by a callback, and {} by blocking "
                                      "events, which can only be waited for in turn. {}",
                                      table.text("", "polling", "delay_p50"), table.text("", "callback", "delay_p50"),
                                      table.text("", "blocking events", "delay_p50"), winner));
}

} // namespace

const Experiment kStreamsExperiment{"streams", "First of several streams",
                                    "What is the best way to wait for whichever stream ends first?", runStreams};

} // namespace qs
