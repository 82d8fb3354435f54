#include "core/gpu/driver/nvml.hpp"

#include <nvml.h>

#include <algorithm>
#include <array>

namespace qs {
namespace {

template <class Function, class... Arguments>
nvmlReturn_t call(const SystemLibrary& library, const char* name, Arguments... arguments) {
    const auto function = library.find<Function>(name);
    return function != nullptr ? function(arguments...) : NVML_ERROR_FUNCTION_NOT_FOUND;
}

#define QS_NVML(function, ...) call<decltype(&(function))>(library_, #function, __VA_ARGS__)

double throttleBits(unsigned long long reasons) {
    std::uint32_t bits = 0;
    const auto map = [&](unsigned long long theirs, Throttle ours) { bits |= (reasons & theirs) != 0 ? ours : 0U; };
    map(nvmlClocksEventReasonGpuIdle, ThrottleIdle);
    map(nvmlClocksEventReasonSwPowerCap | nvmlClocksThrottleReasonHwPowerBrakeSlowdown, ThrottlePower);
    map(nvmlClocksEventReasonSwThermalSlowdown | nvmlClocksThrottleReasonHwThermalSlowdown, ThrottleHeat);
    map(nvmlClocksEventReasonApplicationsClocksSetting | nvmlClocksEventReasonDisplayClockSetting, ThrottleSetting);
    map(nvmlClocksThrottleReasonHwSlowdown, ThrottleHardware);
    return bits;
}

} // namespace

std::optional<int> newestArchitecture() {
    const SystemLibrary library(SystemLibrary::Name::Nvml);
    if (call<decltype(&nvmlInit_v2)>(library, "nvmlInit_v2") != NVML_SUCCESS)
        return std::nullopt;
    unsigned count = 0;
    call<decltype(&nvmlDeviceGetCount_v2)>(library, "nvmlDeviceGetCount_v2", &count);
    std::optional<int> newest;
    for (unsigned index = 0; index < count; ++index) {
        nvmlDevice_t device = nullptr;
        int major = 0;
        int minor = 0;
        if (call<decltype(&nvmlDeviceGetHandleByIndex_v2)>(library, "nvmlDeviceGetHandleByIndex_v2", index, &device) ==
                NVML_SUCCESS &&
            call<decltype(&nvmlDeviceGetCudaComputeCapability)>(library, "nvmlDeviceGetCudaComputeCapability", device,
                                                                &major, &minor) == NVML_SUCCESS)
            newest = std::max(newest.value_or(0), 10 * major + minor);
    }
    call<decltype(&nvmlShutdown)>(library, "nvmlShutdown");
    return newest;
}

Nvml::Nvml(const std::string& pciBusId) {
    nvmlDevice_t device = nullptr;
    if (call<decltype(&nvmlInit_v2)>(library_, "nvmlInit_v2") == NVML_SUCCESS &&
        QS_NVML(nvmlDeviceGetHandleByPciBusId_v2, pciBusId.c_str(), &device) == NVML_SUCCESS)
        device_ = device;
}

GpuFacts Nvml::facts() const {
    GpuFacts facts;
    auto* const device = static_cast<nvmlDevice_t>(device_);
    if (device == nullptr)
        return facts;

    std::array<char, NVML_SYSTEM_DRIVER_VERSION_BUFFER_SIZE> version{};
    if (QS_NVML(nvmlSystemGetDriverVersion, version.data(), static_cast<unsigned>(version.size())) == NVML_SUCCESS)
        facts.driverVersion = version.data();

    nvmlDriverModel_t model{};
    nvmlDriverModel_t pending{};
    if (QS_NVML(nvmlDeviceGetDriverModel_v2, device, &model, &pending) == NVML_SUCCESS && model <= NVML_DRIVER_MCDM)
        facts.driverModel = static_cast<GpuFacts::DriverModel>(model);

    nvmlGpuVirtualizationMode_t virtualization{};
    if (QS_NVML(nvmlDeviceGetVirtualizationMode, device, &virtualization) == NVML_SUCCESS)
        facts.virtualGpu = virtualization == NVML_GPU_VIRTUALIZATION_MODE_VGPU;

    nvmlEnableState_t display{};
    if (QS_NVML(nvmlDeviceGetDisplayActive, device, &display) == NVML_SUCCESS)
        facts.displayAttached = display == NVML_FEATURE_ENABLED;

    nvmlMemory_t memory{};
    if (QS_NVML(nvmlDeviceGetMemoryInfo, device, &memory) == NVML_SUCCESS) {
        facts.freeBytes = memory.free;
        facts.totalBytes = memory.total;
    }

    unsigned processes = 0;
    const nvmlReturn_t counted = QS_NVML(nvmlDeviceGetComputeRunningProcesses_v3, device, &processes, nullptr);
    if (counted == NVML_SUCCESS || counted == NVML_ERROR_INSUFFICIENT_SIZE)
        facts.otherProcesses = processes;

    unsigned topClock = 0;
    if (QS_NVML(nvmlDeviceGetMaxClockInfo, device, NVML_CLOCK_SM, &topClock) == NVML_SUCCESS)
        facts.topClockMegahertz = topClock;
    return facts;
}

std::vector<Counter> Nvml::sensors() const {
    std::vector<Counter> counters;
    auto* const device = static_cast<nvmlDevice_t>(device_);
    if (device == nullptr)
        return counters;

    unsigned value = 0;
    if (QS_NVML(nvmlDeviceGetClockInfo, device, NVML_CLOCK_SM, &value) == NVML_SUCCESS)
        counters.push_back({{}, static_cast<double>(value), CounterKind::ClockMegahertz});
    if (QS_NVML(nvmlDeviceGetPowerUsage, device, &value) == NVML_SUCCESS)
        counters.push_back({{}, value / 1000.0, CounterKind::PowerWatts});
    // Newer headers deprecate these two names, but only they exist in driver 525.
    using GetTemperature = nvmlReturn_t (*)(nvmlDevice_t, nvmlTemperatureSensors_t, unsigned*);
    if (call<GetTemperature>(library_, "nvmlDeviceGetTemperature", device, NVML_TEMPERATURE_GPU, &value) ==
        NVML_SUCCESS)
        counters.push_back({{}, static_cast<double>(value), CounterKind::TemperatureCelsius});
    using GetReasons = nvmlReturn_t (*)(nvmlDevice_t, unsigned long long*);
    unsigned long long reasons = 0;
    if (call<GetReasons>(library_, "nvmlDeviceGetCurrentClocksThrottleReasons", device, &reasons) == NVML_SUCCESS)
        counters.push_back({{}, throttleBits(reasons), CounterKind::ThrottleReasons});
    return counters;
}

} // namespace qs
