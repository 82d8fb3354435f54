#include "core/base/quantity.hpp"
#include "core/jobs/experiments/trial_table.hpp"

#include <fmt/core.h>

namespace qs {
namespace {

constexpr const char* kPlain = "plain launches";
constexpr const char* kGraph = "graph of 100";

Report runGraph(Lab& lab, const Settings& base, Extent /*extent*/) {
    TrialTable table(lab, "Kernel");
    table.column({"per_kernel", "Time per kernel", Unit::Micros, true}, microsPerLaunch);
    table.column({"cpu", "CPU", Unit::Percent, true}, cpuOf);
    table.column({"gpu_busy", "GPU busy", Unit::Percent}, gpuBusyOf);
    constexpr std::array<Nanos, 3> kLengths{1us, 10us, 100us};
    for (const Nanos length : kLengths)
        for (const bool graph : {false, true})
            table.add(graph ? kGraph : kPlain, formatDuration(length), base,
                      fmt::format("sync=event sync_every=100 ahead=1 duration=100ms chunk={} graph={}",
                                  exactDuration(length), graph ? "on" : "off"));
    table.measure(5);

    std::string sentence;
    for (const Nanos length : kLengths) {
        const std::string label = formatDuration(length);
        const auto plain = table.at(kPlain, label, "per_kernel");
        const auto graph = table.at(kGraph, label, "per_kernel");
        sentence += fmt::format("{}For {} kernels {}.", sentence.empty() ? "" : " ", label,
                                below(graph, plain) || below(plain, graph)
                                    ? fmt::format("a graph takes {} a kernel instead of {}",
                                                  table.text(kGraph, label, "per_kernel"),
                                                  table.text(kPlain, label, "per_kernel"))
                                    : "there is no clear difference in speed");
    }
    return table.conclude(sentence);
}

} // namespace

const Experiment kGraphExperiment{"graph", "CUDA graphs",
                                  "How much does a graph save over launching kernels one by one?", runGraph};

} // namespace qs
