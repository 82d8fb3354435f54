#include "core/base/quantity.hpp"
#include "core/jobs/experiments/trial_table.hpp"
#include "core/model/settings/setting_table.hpp"

#include <fmt/core.h>

#include <thread>

namespace qs {
namespace {

constexpr const char* kTypical = "2 ms";
constexpr const char* kCrowded = "2 ms, all cores busy";
constexpr const char* kPlainEvent = "plain event, blocking context";

std::string crowdedSentence(const TrialTable& table) {
    const auto cost = [&](const char* mode) -> std::string {
        const auto left = table.at(mode, kCrowded, "others");
        const auto best = table.at("blocking", kCrowded, "others");
        if (!left || !best || left->high >= best->low)
            return "no clear amount";
        return fmt::format("{:.0f}%", 100 * (1 - left->median / best->median));
    };
    return fmt::format(" With every core busy, spin costs the other threads {} of their work and yield {}.",
                       cost("spin"), cost("yield"));
}

Report runSync(Lab& lab, const Settings& base, Extent extent) {
    TrialTable table(lab, "Kernel");
    table.column({"wake_p50", "Wake-up, median", Unit::Micros, true}, percentile(&Figures::wake, &Distribution::p50));
    table.column({"wake_p99", "Wake-up, p99", Unit::Micros}, percentile(&Figures::wake, &Distribution::p99));
    table.column({"cpu", "CPU", Unit::Percent, true}, cpuOf);
    table.column({"rate", "Launches", Unit::PerSecond},
                 [](const Trial& trial) { return 1e6 / microsPerLaunch(trial).value(); });
    table.column({"others", "Other threads' work", Unit::PerSecond}, [](const Trial& trial) {
        const double rounds = trial.segment.close->competingRounds;
        return rounds > 0 ? std::optional(rounds / toSeconds(trial.segment.span().length())) : std::nullopt;
    });

    const bool full = extent == Extent::Full;
    for (const Nanos length : full ? std::vector<Nanos>{20us, 200us, 2ms, 20ms} : std::vector<Nanos>{2ms})
        for (const Choice& mode : settingSpec("sync").choices)
            table.add(std::string(mode.name), formatDuration(length), base,
                      fmt::format("sync={} chunk={} duration={}", mode.name, exactDuration(length),
                                  length < 1ms    ? "40ms"
                                  : length < 10ms ? "120ms"
                                                  : "200ms"));
    if (full) {
        table.add(kPlainEvent, kTypical, base, "sync=blocking variant=plain-event chunk=2ms duration=120ms");
        for (const char* mode : {"spin", "yield", "blocking"})
            table.add(mode, kCrowded, base,
                      fmt::format("sync={} chunk=2ms duration=300ms cpu_load={}", mode,
                                  std::clamp(lab.machine().cores, 1U, 256U)));
    }
    table.measure(full ? 3 : 1);

    const auto costOf = [&](const char* mode) {
        return fmt::format("{} wakes in {} at {} CPU", mode, table.text(mode, kTypical, "wake_p50"),
                           table.text(mode, kTypical, "cpu"));
    };
    std::string sentence =
        fmt::format("After a 2 ms kernel, {}, {}, and {}.", costOf("spin"), costOf("blocking"), costOf("predictive"));
    if (!below(table.at("spin", kTypical, "wake_p50"), table.at("blocking", kTypical, "wake_p50")))
        sentence += " There is no clear difference in wake-up between spin and blocking.";
    if (full)
        sentence += fmt::format(" A plain event under a blocking context uses {} CPU.",
                                table.text(kPlainEvent, kTypical, "cpu")) +
                    crowdedSentence(table);
    return table.conclude(sentence);
}

} // namespace

const Experiment kSyncExperiment{"sync", "Sync modes", "What does each way of waiting cost in wake-up time and CPU?",
                                 runSync};

} // namespace qs
