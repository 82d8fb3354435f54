#include "core/jobs/experiments/trial_table.hpp"

#include <fmt/core.h>

namespace qs {
namespace {

Report runFlush(Lab& lab, const Settings& base, Extent extent) {
    TrialTable table(lab, "After each launch");
    table.column({"held_p50", "Held before it starts, median", Unit::Micros, true},
                 percentile(&Figures::queueWait, &Distribution::p50));
    table.column({"held_max", "Longest", Unit::Micros}, percentile(&Figures::queueWait, &Distribution::max));
    table.column({"cpu", "CPU", Unit::Percent}, cpuOf);
    constexpr std::array kWays{
        std::pair{"nothing", ""}, std::pair{"stream query", "flush=stream"}, std::pair{"event query", "flush=event"},
        std::pair{"null-event query", "variant=null-event-query"}, std::pair{"full sync", "sync_every=1"}};
    for (const auto& [label, changes] : kWays)
        table.add("", label, base, fmt::format("chunk=100us pause=2ms launches=64 sync_every=never {}", changes));
    table.measure(extent == Extent::Full ? 5 : 1);

    // Some microseconds either way only reflect where the query's own time falls.
    const auto unflushed = table.at("", "nothing", "held_p50");
    std::string helps;
    std::string useless;
    for (const auto& way : std::span(kWays).subspan(1)) {
        const auto held = table.at("", way.first, "held_p50");
        std::string& list = below(held, unflushed) && unflushed->median - held->median > 250 ? helps : useless;
        list += fmt::format("{}{} {} ({})", list.empty() ? "" : ", ", *way.first == 'e' ? "an" : "a", way.first,
                            table.text("", way.first, "held_p50"));
    }
    if (helps.empty())
        return table.conclude(
            fmt::format("No clear difference: with no flush, work starts {} after its launch call returns.",
                        table.text("", "nothing", "held_p50")));
    return table.conclude(fmt::format("With no flush the driver holds work for {}. It starts sooner after {}{}.",
                                      table.text("", "nothing", "held_p50"), helps,
                                      useless.empty() ? "" : ", but not after " + useless));
}

} // namespace

const Experiment kFlushExperiment{"flush", "Flushing",
                                  "How long is submitted work held before it starts, and what sends it on?", runFlush};

} // namespace qs
