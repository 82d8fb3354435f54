#include "core/engine/machine/machine_facts.hpp"

#include "core/base/quantity.hpp"

#include <fmt/core.h>

namespace qs {
namespace {

using State = RegistryValue::State;

template <class Value, class Format>
Fact readFact(const char* id, const char* label, const std::optional<Value>& value, Format format) {
    return value ? Fact{id, label, format(*value), FactSource::Read} : Fact{id, label, "", FactSource::Unknown};
}

std::string yesOrNo(bool yes) {
    return yes ? "yes" : "no";
}

bool isTcc(const HostFacts& host, const CudaFacts& cuda) {
    return host.system.kind == SystemKind::Windows && cuda.tcc;
}

bool isNativeLinux(const HostFacts& host) {
    return host.system.kind == SystemKind::Linux && host.gpu.virtualGpu != true;
}

/// Under WDDM, NVML lists the desktop's ordinary programs too.
bool listsOnlyCudaPrograms(const HostFacts& host, const CudaFacts& cuda) {
    return host.system.kind == SystemKind::Linux || isTcc(host, cuda);
}

Preemption preemptionOf(const HostFacts& host, const CudaFacts& cuda) {
    if (!cuda.preemption)
        return Preemption::No;
    if (isNativeLinux(host))
        return Preemption::Yes;
    // Under WSL2 and in a virtual machine, the switch is in a registry that cannot be seen from here.
    if (host.system.kind != SystemKind::Windows || host.gpu.virtualGpu == true)
        return Preemption::Unknown;
    // Short kernels that are packed together are safe only if the card can be interrupted between two of them.
    if (host.system.preemptionGranularity == 0U)
        return Preemption::No;
    const RegistryValue& enabled = host.system.tdr.enablePreemption;
    if (enabled.state == State::Set)
        return enabled.value == 0 ? Preemption::No : Preemption::Yes;
    return enabled.state == State::Absent ? Preemption::Yes : Preemption::Unknown;
}

std::string granularityWords(unsigned granularity) {
    constexpr std::array kWords{"between batches only", "between launches", "between blocks", "between threads",
                                "between instructions"};
    return granularity < kWords.size() ? kWords.at(granularity) : std::to_string(granularity);
}

Fact driverModelFact(const HostFacts& host, const CudaFacts& cuda) {
    Fact fact{"driver_model", "Driver model", "", FactSource::Read};
    if (host.system.kind == SystemKind::Windows) {
        fact.value = cuda.tcc ? "TCC" : host.gpu.driverModel == GpuFacts::DriverModel::Mcdm ? "MCDM" : "WDDM";
        if (!cuda.tcc && !host.gpu.driverModel)
            fact.source = FactSource::Assumed;
    } else {
        fact.value = host.system.kind == SystemKind::Wsl2 ? "WSL2" : "Linux";
    }
    if (host.gpu.virtualGpu == true)
        fact.value += ", virtual GPU";
    return fact;
}

Fact limitFact(const Watchdog& watchdog) {
    if (!watchdog.limit)
        return {"limit", "Watchdog limit", "none", FactSource::Read};
    std::string value = formatDuration(*watchdog.limit);
    if (watchdog.configured && watchdog.configured != watchdog.limit)
        value += fmt::format(" (TdrDelay is {} s)", *watchdog.configured / 1s);
    return {"limit", "Watchdog limit", value,
            watchdog.configured == watchdog.limit ? FactSource::Read : FactSource::Assumed};
}

Fact registryFact(const char* id, const char* name, RegistryValue stored, std::uint32_t byDefault,
                  std::string (*meaning)(std::uint32_t)) {
    const auto explained = [&](std::uint32_t value) { return std::to_string(value) + meaning(value); };
    switch (stored.state) {
    case State::Set: return {id, name, explained(stored.value), FactSource::Read};
    case State::Absent: return {id, name, "not set, so " + explained(byDefault), FactSource::Assumed};
    case State::WrongType:
        return {id, name, "set, but not as a DWORD, so " + explained(byDefault), FactSource::Assumed};
    case State::Unreadable: break;
    }
    return {id, name, "", FactSource::Unknown};
}

std::vector<Fact> tdrFacts(const TdrValues& tdr) {
    const auto seconds = [](std::uint32_t) { return std::string(" s"); };
    const auto level = [](std::uint32_t value) -> std::string {
        return value == 0   ? " (detection off)"
               : value == 1 ? " (blue screen at the first timeout)"
               : value == 3 ? " (recover)"
                            : "";
    };
    return {registryFact("tdr_level", "TdrLevel", tdr.level, 3, level),
            registryFact("tdr_delay", "TdrDelay", tdr.delay, 2, seconds),
            registryFact("tdr_ddi_delay", "TdrDdiDelay", tdr.ddiDelay, 5, seconds),
            registryFact("tdr_limit_count", "TdrLimitCount", tdr.limitCount, 5,
                         [](std::uint32_t) { return std::string(" resets"); }),
            registryFact("tdr_limit_time", "TdrLimitTime", tdr.limitTime, 60, seconds),
            registryFact("tdr_debug_mode", "TdrDebugMode", tdr.debugMode, 2,
                         [](std::uint32_t value) -> std::string { return value == 1 ? " (timeouts ignored)" : ""; }),
            registryFact("enable_preemption", "EnablePreemption", tdr.enablePreemption, 1,
                         [](std::uint32_t value) -> std::string { return value == 0 ? " (off)" : " (on)"; })};
}

std::string describeResets(const ResetLog& log) {
    if (log.ages.empty())
        return "none " + log.period;
    const auto minutes = log.ages.front() / 1min;
    const std::string age = minutes < 120    ? fmt::format("{} min", minutes)
                            : minutes < 2880 ? fmt::format("{} h", minutes / 60)
                                             : fmt::format("{} days", minutes / 1440);
    return fmt::format("{} {}, the latest {} ago", log.ages.size(), log.period, age);
}

std::string describeEnvironment(const std::map<std::string, std::string>& variables) {
    std::string text;
    for (const auto& [name, value] : variables)
        text += fmt::format("{}{}={}{}", text.empty() ? "" : ", ", name, value,
                            name == "CUDA_LAUNCH_BLOCKING" ? " (ignored in QueueScope's own runs)" : "");
    return text.empty() ? "none set" : text;
}

} // namespace

Watchdog watchdogOf(const HostFacts& host, const CudaFacts& cuda) {
    // The shorter of the two that NVIDIA's kernel modules are known to have.
    constexpr Nanos kLinuxLimit = 5s;
    Watchdog watchdog;
    watchdog.battery = host.system.mayHaveBattery();
    watchdog.preemption = preemptionOf(host, cuda);
    if (isNativeLinux(host)) {
        watchdog.limit = cuda.hasTimeout ? std::optional(kLinuxLimit) : std::nullopt;
    } else if (!isTcc(host, cuda) || cuda.hasTimeout) {
        // A longer or disabled TDR may not be in force until a restart, and says nothing of the next PC.
        watchdog.batched = true;
        watchdog.limit = kWindowsLimit;
        if (const RegistryValue& delay = host.system.tdr.delay; delay.state == State::Set) {
            watchdog.configured = std::chrono::seconds(delay.value);
            // Windows does not document a delay of 0, so it counts as the shortest that can be meant.
            watchdog.limit = std::clamp<Nanos>(*watchdog.configured, 1s, kWindowsLimit);
        }
    }
    if (watchdog.limit && host.knownLimit)
        watchdog.limit = std::min(*watchdog.limit, *host.knownLimit);
    return watchdog;
}

Conditions conditionsOf(const HostFacts& host, const CudaFacts& cuda, const std::optional<ResetLog>& resets) {
    const RegistryValue& level = host.system.tdr.level;
    const auto variable = [&](const char* name) {
        const auto found = host.cudaEnvironment.find(name);
        return found == host.cudaEnvironment.end() ? std::string() : found->second;
    };
    Conditions conditions;
    if (host.system.onMains)
        conditions.onBattery = !*host.system.onMains;
    if (listsOnlyCudaPrograms(host, cuda))
        conditions.otherCudaPrograms = host.gpu.otherProcesses;
    if (resets)
        conditions.pastResets = static_cast<unsigned>(resets->ages.size());
    conditions.topClockMegahertz = host.gpu.topClockMegahertz;
    if (cuda.major > 0)
        conditions.architecture = 10 * cuda.major + cuda.minor;
    if (cuda.multiprocessors > 0)
        conditions.multiprocessors = cuda.multiprocessors;
    conditions.queueLaunches = scaledQueue(host.queueLaunches, variable("CUDA_SCALE_LAUNCH_QUEUES"));
    conditions.timeoutMayCrash = host.system.kind != SystemKind::Linux &&
                                 (level.state == State::Unreadable || (level.state == State::Set && level.value == 1));
    conditions.launchBlocking = variable("CUDA_LAUNCH_BLOCKING") == "1";
    return conditions;
}

std::vector<Fact> gpuFacts(const Machine& machine, const HostFacts& host, const CudaFacts& cuda) {
    const GpuFacts& gpu = host.gpu;
    return {
        {"gpu", "GPU",
         fmt::format("{}, {} multiprocessors, compute capability {}.{}", machine.device.name, cuda.multiprocessors,
                     cuda.major, cuda.minor),
         FactSource::Read},
        readFact("driver", "NVIDIA driver", gpu.driverVersion, [](const std::string& version) { return version; }),
        {"cuda", "CUDA in the driver", fmt::format("{}.{}", cuda.version / 1000, cuda.version % 1000 / 10),
         FactSource::Read},
        driverModelFact(host, cuda),
        readFact("display", "Display attached", gpu.displayAttached, yesOrNo),
        {"watchdog", "Watchdog", yesOrNo(machine.watchdog.limit.has_value()),
         machine.watchdog.limit.has_value() == cuda.hasTimeout ? FactSource::Read : FactSource::Assumed},
        limitFact(machine.watchdog),
        {"preemption", "Compute preemption",
         cuda.preemption ? "supported (a long kernel may still time out)" : "not supported", FactSource::Read},
        readFact("video_memory", "Free video memory", gpu.freeBytes,
                 [&](std::uint64_t free) {
                     return fmt::format("{} of {} MiB", formatCount(free >> 20U),
                                        formatCount(gpu.totalBytes.value_or(0) >> 20U));
                 }),
        readFact("top_clock", "Top GPU clock", gpu.topClockMegahertz,
                 [](unsigned clock) { return fmt::format("{} MHz", clock); }),
        readFact("other_users",
                 listsOnlyCudaPrograms(host, cuda) ? "Other CUDA programs on the GPU"
                                                   : "Programs on the GPU, of any kind",
                 gpu.otherProcesses, [](unsigned count) { return std::to_string(count); }),
    };
}

std::vector<Fact> systemFacts(const HostFacts& host, const std::optional<ResetLog>& resets) {
    const SystemFacts& system = host.system;
    std::vector<Fact> facts{
        {"system", "System", fmt::format("{}, {} CPU threads", system.version, system.cores), FactSource::Read},
        readFact("battery", "Has a battery", system.hasBattery, yesOrNo),
        readFact("power", "Running on", system.onMains,
                 [](bool mains) { return std::string(mains ? "mains" : "battery"); }),
        readFact("timer_resolution", "Timer resolution", system.timerResolution, formatDuration),
        {"short_sleep", "A 1 ms sleep takes", formatDuration(host.shortSleep), FactSource::Measured},
        {"cuda_environment", "CUDA environment", describeEnvironment(host.cudaEnvironment), FactSource::Read},
        readFact("past_resets", "Past GPU resets", resets, describeResets),
    };
    if (system.kind == SystemKind::Linux)
        return facts;
    facts.push_back(readFact("hardware_scheduling", "Hardware scheduling", system.hardwareScheduling,
                             [](bool on) { return std::string(on ? "on" : "off"); }));
    facts.push_back(
        readFact("preemption_granularity", "Windows can interrupt", system.preemptionGranularity, granularityWords));
    for (Fact& fact : tdrFacts(system.tdr))
        facts.push_back(std::move(fact));
    return facts;
}

} // namespace qs
