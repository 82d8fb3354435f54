#include "core/capture/import/traced_machine.hpp"

#include "core/base/quantity.hpp"
#include "core/capture/import/traced_calls.hpp"

#include <QRegularExpression>

namespace qs {
namespace {

using System = TraceOrigin::System;

Fact factOf(const char* id, const char* label, const std::string& value, FactSource source = FactSource::Read) {
    return {id, label, value, value.empty() ? FactSource::Unknown : source};
}

std::string limitWords(System system) {
    if (system == System::Unknown)
        return "";
    return system == System::Linux ? "none" : formatDuration(kWindowsLimit);
}

/// No trace says which stream a host function holds, and only some which stream waits for an event.
bool showsDependencies(const ForeignTrace& trace) {
    return trace.origin.legacyStreams.size() == 1 && std::ranges::none_of(trace.names(), [&](const std::string* name) {
               const std::optional<TapCall> call = meaningOfCall(*name).call;
               return call == TapCall::HostFunction || call == TapCall::Barrier ||
                      (call == TapCall::AwaitEvent && !trace.origin.namesEvents);
           });
}

} // namespace

Machine machineOf(const ForeignTrace& trace) {
    constexpr unsigned kFirstThatPreempts = 60;
    static const QRegularExpression mobile(R"(Laptop|Mobile|Max-Q Design|\bMX ?\d|\dM\b)");
    const TraceOrigin& origin = trace.origin;
    const auto named = origin.gpus.size() == 1 ? origin.gpus.begin() : origin.gpus.find(trace.firstDevice());
    const TraceOrigin::Gpu gpu = named != origin.gpus.end() ? named->second : TraceOrigin::Gpu();

    Machine machine;
    machine.device = {"trace", gpu.name.empty() ? "a GPU that the trace does not name" : gpu.name};
    machine.cores = origin.cores;
    machine.conditions.architecture = gpu.architecture;
    machine.conditions.multiprocessors = gpu.multiprocessors;
    Watchdog& watchdog = machine.watchdog;
    watchdog.battery = QString::fromStdString(gpu.name).contains(mobile);
    if (origin.system == System::Windows || origin.system == System::Wsl) {
        watchdog.limit = kWindowsLimit;
        watchdog.batched = true;
        if (gpu.architecture && *gpu.architecture < kFirstThatPreempts)
            watchdog.preemption = Preemption::No;
    }
    machine.facts = {
        factOf("gpu", "GPU", gpu.name),
        factOf("driver", "NVIDIA driver", origin.driver),
        factOf("system", "System", origin.systemName + (origin.system == System::Wsl ? " under WSL 2" : "")),
        factOf("limit", "Watchdog limit", limitWords(origin.system), FactSource::Assumed),
        factOf("battery", "Battery", watchdog.battery ? "yes, by the GPU's name" : "", FactSource::Assumed),
        factOf("traced_by", "Traced by", origin.tool)};
    return machine;
}

SegmentPlan planOf(const ForeignTrace& trace, const Machine& machine) {
    const std::string& path = trace.origin.program;
    SegmentPlan plan;
    plan.work = path.empty() ? "an unnamed program" : path.substr(path.find_last_of("/\\") + 1);
    plan.itemName = "blocks";
    plan.timing = Timing::Cupti;
    plan.coverage = {.settings = false,
                     .wholeWaits = false,
                     .waitCpu = true,
                     .clockError = false,
                     .liveStarts = false,
                     .wholeRun = false,
                     .dependencies = showsDependencies(trace)};
    if (trace.origin.system == System::Unknown)
        plan.settings.limit = kWindowsLimit;
    plan.watchdog = machine.watchdog.asked(plan.settings.question());
    return plan;
}

} // namespace qs
