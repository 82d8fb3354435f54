#include "core/jobs/experiments/trial_table.hpp"

#include <fmt/core.h>

namespace qs {
namespace {

constexpr std::int64_t kUsualCapacity = 1024;

Report runQueue(Lab& lab, const Settings& base, Extent extent) {
    TrialTable table(lab, "Case");
    const auto ifFilled = [](auto read) {
        return [read](const Trial& trial) {
            return trial.figures().launchesBlocked() ? std::optional<double>(read(trial.figures())) : std::nullopt;
        };
    };
    table.column({"depth", "Deepest queue", Unit::Count, true},
                 [](const Trial& trial) { return static_cast<double>(trial.figures().maxQueueDepth); });
    table.column({"free_launch", "Launch time with room", Unit::Micros}, [](const Trial& trial) {
        const Figures& figures = trial.figures();
        return toMicros(figures.launchTime - figures.stalls.total) /
               static_cast<double>(figures.launches - figures.stalls.count);
    });
    table.column({"blocked_launch", "Launch time when full", Unit::Micros}, ifFilled([](const Figures& figures) {
                     return toMicros(figures.stalls.total) / static_cast<double>(figures.stalls.count);
                 }));
    table.column({"cpu", "CPU", Unit::Percent, true}, cpuOf);
    table.column({"gpu_busy", "GPU busy", Unit::Percent}, gpuBusyOf);

    // Kernels are as long as the guard allows with the queue full, and there are enough of them to fill it.
    const Nanos budget = workBudget(lab, base);
    const auto add = [&](const std::string& label, std::int64_t capacity, const std::string& changes) {
        const std::int64_t micros = std::clamp<std::int64_t>(budget / 1us / capacity, 1, 200);
        table.add("", label, base,
                  fmt::format("sync=blocking sync_every=never chunk={}us launches={} {}", micros,
                              capacity * (micros < 100 ? 6 : 3), changes));
    };
    const int rounds = extent == Extent::Full ? 3 : 1;
    add("1 stream", kUsualCapacity, "");
    add("two groups of 256", kUsualCapacity, "sync_every=256 ahead=1");
    if (extent == Extent::Full) {
        add("4000-byte arguments", kUsualCapacity, "variant=wide-arguments");
        for (const std::int64_t streams : {3, 8, 12})
            add(fmt::format("{} streams", streams), std::min<std::int64_t>(streams, 8) * kUsualCapacity,
                fmt::format("streams={}", streams));
    }
    table.measure(rounds);
    if (extent == Extent::Full) {
        for (const auto& [scale, capacity] : {std::pair{"0.25x", kUsualCapacity / 4}, {"4x", kUsualCapacity * 4}}) {
            lab.restartWith({QString("CUDA_SCALE_LAUNCH_QUEUES=") + scale});
            add(fmt::format("queues scaled {}", scale), capacity, "");
            table.measure(rounds);
        }
        lab.restartWith({});
    }

    for (ReportRow& row : table.report().rows)
        if (row.note.empty() && !row.cells[2].value)
            row.note = row.label == "two groups of 256" ? "never filled" : "never filled, so this is not its capacity";
    const std::string cure =
        fmt::format("Two groups of 256 in flight keep the GPU {} busy at {} CPU.",
                    table.text("", "two groups of 256", "gpu_busy"), table.text("", "two groups of 256", "cpu"));
    if (!table.at("", "1 stream", "blocked_launch"))
        return table.conclude("One stream's queue did not fill with the work that is safe to queue here. " + cure);
    return table.conclude(fmt::format("One stream queues {} launches; past that a launch call takes {} instead of {}, "
                                      "and the whole run uses {} CPU even in a blocking context. {}",
                                      table.text("", "1 stream", "depth"), table.text("", "1 stream", "blocked_launch"),
                                      table.text("", "1 stream", "free_launch"), table.text("", "1 stream", "cpu"),
                                      cure));
}

} // namespace

const Experiment kQueueExperiment{"queue", "Launch queue",
                                  "How many launches fit in the queue, and what happens to the next one?", runQueue};

} // namespace qs
