#include "core/tap/steer/twin_launch.hpp"

#include "core/tap/sightings.hpp"

#include <algorithm>
#include <numbers>
#include <numeric>

namespace qs::tap {
namespace {

/// Any run of its multiples is then spread evenly over the blocks, so every part is a fair sample of their cost.
std::uint32_t scatteringStride(std::uint32_t blocks) {
    auto stride = static_cast<std::uint32_t>(blocks / std::numbers::phi);
    while (stride > 1 && std::gcd(stride, blocks) != 1)
        --stride;
    return std::max(stride, 1U);
}

std::optional<int> attributeOf(CUfunction function, CUfunction_attribute attribute) {
    int value = 0;
    return cuda().FuncGetAttribute(&value, attribute, function) == CUDA_SUCCESS ? std::optional(value) : std::nullopt;
}

bool copyAttribute(const TwinFunctions& functions, CUfunction_attribute attribute) {
    const std::optional<int> value = attributeOf(functions.kernel, attribute);
    return value && (value == attributeOf(functions.twin, attribute) ||
                     cuda().FuncSetAttribute(functions.twin, attribute, *value) == CUDA_SUCCESS);
}

} // namespace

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
    constexpr unsigned kMostRows = 65535;
    if (shape_.isCooperative)
        return Obstacle::Cooperative;
    const auto* config = shape_.hasConfig ? static_cast<const cuLaunchKernelEx_params*>(parameters_)->config : nullptr;
    if (config != nullptr && config->numAttrs > 0)
        return Obstacle::Attributes;
    if (asked.gridDimY > kMostRows || asked.gridDimZ > kMostRows ||
        std::uint64_t{asked.gridDimX} * asked.gridDimY * asked.gridDimZ > INT32_MAX)
        return Obstacle::TwinUnfit;
    return std::nullopt;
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

std::uint64_t AskedLaunch::hashOfArguments(std::span<const ParameterPlace> places) const {
    if (asked.kernelParams == nullptr)
        return hashOf(packedArguments());
    std::uint64_t hash = 0;
    for (std::size_t index = 0; index < places.size(); ++index)
        hash = 31 * hash + hashOf({static_cast<const char*>(asked.kernelParams[index]), places[index].size});
    return hash;
}

// CUPTI does not promise that the driver heeds this. core/tap/steer/proof.cpp finds out.
void AskedLaunch::replace(const cuLaunchKernel_params& with, CUlaunchConfig& config) const {
    if (!shape_.hasConfig) {
        auto& call = *static_cast<cuLaunchKernel_params*>(parameters_);
        CUstream asGiven = call.hStream;
        call = with;
        call.hStream = asGiven;
        return;
    }
    auto& call = *static_cast<cuLaunchKernelEx_params*>(parameters_);
    config = *call.config;
    config.gridDimX = with.gridDimX;
    config.gridDimY = config.gridDimZ = 1;
    call = {&config, with.f, with.kernelParams, with.extra};
}

TwinLaunch::TwinLaunch(const AskedLaunch& launch, const TwinnedKernel& kernel)
    : launch_(launch), places_(kernel.parameters), partOffset_(kernel.partOffset),
      part_{.gridX = launch.asked.gridDimX, .gridY = launch.asked.gridDimY, .gridZ = launch.asked.gridDimZ},
      parameters_(launch.asked) {
    part_.stride = kernel.use.mayWait ? 1 : scatteringStride(blocks());
    parameters_.gridDimY = parameters_.gridDimZ = 1;
}

bool TwinLaunch::takeArguments() {
    const cuLaunchKernel_params& asked = launch_.asked;
    buffer_.resize(bufferSize_ = partOffset_ + sizeof part_);
    if (asked.extra == nullptr) {
        if (asked.kernelParams == nullptr && !places_.empty())
            return false;
        for (const auto& [offset, size] : places_)
            arguments_.push_back(std::memcpy(&buffer_[offset], asked.kernelParams[arguments_.size()], size));
        arguments_.push_back(&buffer_[partOffset_]);
        parameters_.kernelParams = arguments_.data();
        return true;
    }
    const std::string_view given = launch_.packedArguments();
    if (asked.kernelParams != nullptr || given.data() == nullptr || given.size() > partOffset_ ||
        given.size() + alignof(TwinPart) <= partOffset_)
        return false;
    std::ranges::copy(given, buffer_.begin());
    arguments_ = {CU_LAUNCH_PARAM_BUFFER_POINTER, buffer_.data(), CU_LAUNCH_PARAM_BUFFER_SIZE, &bufferSize_,
                  CU_LAUNCH_PARAM_END};
    parameters_.extra = arguments_.data();
    return true;
}

bool TwinLaunch::prepare(const TwinFunctions& functions) {
    const OwnCalls own;
    const cuLaunchKernel_params& asked = launch_.asked;
    const auto threads = std::uint64_t{asked.blockDimX} * asked.blockDimY * asked.blockDimZ;
    for (CUfunction function : {functions.kernel, functions.twin})
        if (std::cmp_less(attributeOf(function, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK).value_or(0), threads))
            return false;
    int blocksEach = 0;
    if (attributeOf(functions.kernel, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH).value_or(0) != 0 ||
        !copyAttribute(functions, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES) ||
        !copyAttribute(functions, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT) ||
        cuda().OccupancyMaxActiveBlocksPerMultiprocessor(&blocksEach, functions.twin, static_cast<int>(threads),
                                                         asked.sharedMemBytes) != CUDA_SUCCESS ||
        blocksEach <= 0)
        return false;
    wave_ = static_cast<std::uint32_t>(blocksEach) * multiprocessors();
    parameters_.f = functions.twin;
    return takeArguments();
}

const cuLaunchKernel_params& TwinLaunch::parametersFor(std::uint32_t first, std::uint32_t count) {
    part_.first = first;
    parameters_.gridDimX = count;
    std::memcpy(&buffer_[partOffset_], &part_, sizeof part_);
    return parameters_;
}

CUresult TwinLaunch::launch(CUstream stream, std::uint32_t first, std::uint32_t count, std::uint32_t number) {
    const OwnCalls own(number);
    const cuLaunchKernel_params& part = parametersFor(first, count);
    return cuda().LaunchKernel(part.f, part.gridDimX, 1, 1, part.blockDimX, part.blockDimY, part.blockDimZ,
                               part.sharedMemBytes, stream, part.kernelParams, part.extra);
}

void TwinLaunch::leaveToCall(std::uint32_t first) {
    launch_.replace(parametersFor(first, blocks() - first), config_);
}

unsigned multiprocessors() {
    const OwnCalls own;
    CUdevice device = 0;
    int count = 1;
    if (cuda().CtxGetDevice(&device) == CUDA_SUCCESS)
        cuda().DeviceGetAttribute(&count, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, device);
    return static_cast<unsigned>(std::max(count, 1));
}

} // namespace qs::tap
