#include "core/jobs/experiments/trial_table.hpp"

#include <fmt/core.h>

namespace qs {
namespace {

Report runMemory(Lab& lab, const Settings& base, Extent /*extent*/) {
    TrialTable table(lab, "Chunk");
    table.column({"round_trip", "Launch to wake-up", Unit::Micros, true}, microsPerLaunch);
    table.column({"launch", "Launch time", Unit::Micros, true}, percentile(&Figures::launch, &Distribution::p50));
    table.column({"gpu", "GPU time", Unit::Micros}, percentile(&Figures::gpu, &Distribution::p50));
    constexpr std::array kSizes{std::pair{"256 points", 256}, std::pair{"32,768 points", 32768}};
    for (const auto& [label, points] : kSizes)
        for (const char* memory : {"device", "managed"})
            table.add(memory, label, base,
                      fmt::format("workload=nearest chunk={} duration=150ms memory={}", points, memory));
    table.measure(5);

    for (const auto& size : kSizes) {
        const auto device = table.at("device", size.first, "round_trip");
        const auto managed = table.at("managed", size.first, "round_trip");
        if (below(device, managed) || below(managed, device))
            return table.conclude(fmt::format(
                "With its 40 KB of input in managed memory, a launch of {} takes {} instead of {}.", size.first,
                table.text("managed", size.first, "round_trip"), table.text("device", size.first, "round_trip")));
    }
    return table.conclude("No clear difference between device and managed memory, for 40 KB that the CPU leaves alone "
                          "while kernels run.");
}

} // namespace

const Experiment kMemoryExperiment{"memory", "Managed memory", "Does a small managed allocation slow launches down?",
                                   runMemory};

} // namespace qs
