#include "core/tap/steer/asked_launch.hpp"

#include "core/tap/steer/own_calls.hpp"

namespace qs::tap {

AskedLaunch::AskedLaunch(const CallShape& shape, const CUpti_CallbackData& call, CUstream stream)
    : shape_(shape), parameters_(const_cast<void*>(call.functionParams)) {
    if (!shape.hasConfig) {
        // The cooperative launch's parameters end before `extra`.
        std::memcpy(&asked, parameters_, shape.isCooperative ? offsetof(cuLaunchKernel_params, extra) : sizeof asked);
    } else if (const auto& given = *static_cast<const cuLaunchKernelEx_params*>(parameters_); given.config != nullptr) {
        const CUlaunchConfig& config = *given.config;
        asked = {.f = given.f,
                 .gridDimX = config.gridDimX,
                 .gridDimY = config.gridDimY,
                 .gridDimZ = config.gridDimZ,
                 .blockDimX = config.blockDimX,
                 .blockDimY = config.blockDimY,
                 .blockDimZ = config.blockDimZ,
                 .sharedMemBytes = config.sharedMemBytes,
                 .kernelParams = given.kernelParams,
                 .extra = given.extra};
    }
    asked.hStream = stream;
}

std::optional<Obstacle> AskedLaunch::obstacle() const {
    if (shape_.isCooperative)
        return Obstacle::Cooperative;
    const auto* config = shape_.hasConfig ? static_cast<const cuLaunchKernelEx_params*>(parameters_)->config : nullptr;
    return config != nullptr && config->numAttrs > 0 ? std::optional(Obstacle::Attributes) : std::nullopt;
}

std::string_view AskedLaunch::packedArguments() const {
    const char* given = nullptr;
    std::size_t size = 0;
    for (void** entry = asked.extra; entry != nullptr && *entry != CU_LAUNCH_PARAM_END; entry += 2) {
        if (*entry == CU_LAUNCH_PARAM_BUFFER_POINTER)
            given = static_cast<const char*>(entry[1]);
        else if (*entry == CU_LAUNCH_PARAM_BUFFER_SIZE)
            size = *static_cast<const std::size_t*>(entry[1]);
        else
            return {};
    }
    return given != nullptr ? std::string_view(given, size) : std::string_view();
}

bool AskedLaunch::hasArguments(ParameterPlaces places) const {
    if (places.empty() || asked.kernelParams != nullptr)
        return asked.extra == nullptr;
    return packedArguments().size() >= places.back().first + places.back().second;
}

const char* AskedLaunch::argument(ParameterPlaces places, std::size_t index) const {
    return asked.kernelParams != nullptr ? static_cast<const char*>(asked.kernelParams[index])
                                         : packedArguments().data() + places[index].first;
}

std::vector<std::uint64_t> AskedLaunch::numbers(ParameterPlaces places) const {
    std::vector<std::uint64_t> numbers;
    numbers.reserve(3 + (places.empty() ? 0 : places.size() + places.back().first / sizeof(std::uint32_t)));
    numbers.insert(numbers.end(), {std::uint64_t{asked.gridDimX} * asked.gridDimY * asked.gridDimZ, threads(),
                                   std::uint64_t{asked.sharedMemBytes}});
    for (std::size_t index = 0; index < places.size(); ++index) {
        // A struct's members are not known. Its counts are most likely of four bytes.
        const std::size_t size = places[index].second;
        const std::size_t step = size <= sizeof(std::uint64_t) ? size : sizeof(std::uint32_t);
        const char* bytes = argument(places, index);
        for (std::size_t offset = 0; offset < size; offset += step)
            std::memcpy(&numbers.emplace_back(), bytes + offset, std::min(step, size - offset));
    }
    return numbers;
}

// CUPTI does not promise that the driver heeds this. If it does not, the original runs and no part ever starts.
void AskedLaunch::replace(CUfunction function, void** arguments) const noexcept {
    const auto replaceIn = [&](auto& call) {
        call.f = function;
        call.kernelParams = arguments;
        call.extra = nullptr;
    };
    if (shape_.hasConfig)
        replaceIn(*static_cast<cuLaunchKernelEx_params*>(parameters_));
    else
        replaceIn(*static_cast<cuLaunchKernel_params*>(parameters_));
}

CUresult launchKernel(const cuLaunchKernel_params& launch) {
    return cuda().LaunchKernel(launch.f, launch.gridDimX, launch.gridDimY, launch.gridDimZ, launch.blockDimX,
                               launch.blockDimY, launch.blockDimZ, launch.sharedMemBytes, launch.hStream,
                               launch.kernelParams, launch.extra);
}

} // namespace qs::tap
