// CUDA's runtime for programs that are watched with no GPU. It loads the tap as the driver would, and reports the
// driver calls that the real runtime makes. No byte is copied, kernels.hpp says what a kernel does, and a host
// function's argument points at its time in microseconds.

#pragma GCC visibility push(default)
#include "tests/stand_in/stand_in_runtime.hpp"
#pragma GCC visibility pop

#include "core/base/platform/clock.hpp"
#include "core/base/platform/process.hpp"
#include "tests/stand_in/kernels.hpp"
#include "tests/stand_in/traced_calls.hpp"

#include <fstream>
#include <map>

using namespace qs;
using namespace qs::stand_in;

struct CUgraph_st {
    std::vector<Submission> nodes;
};

namespace {

struct Registered {
    const void* image = nullptr;
    std::string name;
};

std::map<const void*, Registered>& registered() {
    static auto* all = new std::map<const void*, Registered>;
    return *all;
}

CUfunction functionFor(const void* kernel) {
    return kernelIn(registered().at(kernel).image, registered().at(kernel).name);
}

cudaError_t asRuntimes(CUresult result) {
    return static_cast<cudaError_t>(result);
}

template <class Parameters, class Body>
cudaError_t call(const char* name, Parameters parameters, Body body) {
    return asRuntimes(traced(name, parameters, body));
}

CUlaunchConfig configOf(dim3 grid, dim3 block, std::size_t shared, cudaStream_t stream) {
    return {grid.x, grid.y, grid.z, block.x, block.y, block.z, static_cast<unsigned>(shared), stream, nullptr, 0};
}

template <class Parameters>
cudaError_t queueing(const char* name, const Parameters& parameters, const Work& work) {
    return call(name, parameters,
                [&](std::uint32_t id) { gpu().queue(streamOf(parameters.hStream), std::array{Submission{work}}, id); });
}

cudaError_t copy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream, bool async) {
    const bool up = kind == cudaMemcpyHostToDevice;
    const bool down = kind == cudaMemcpyDeviceToHost;
    Work work{.kind = OperationKind::Copy, .size = bytes, .direction = up ? Direction::ToDevice : Direction::ToHost};
    work.direction = up || down ? work.direction : Direction::OnDevice;
    work.pageable = (up || down) && !context().isPinned(up ? from : to);
    const double bytesPerSecond = work.pageable || hasFault("slow-bus") ? 10e9 : 50e9;
    work.time = 1us + fromSeconds(static_cast<double>(bytes) / (up || down ? bytesPerSecond : 1000e9));
    const std::string name =
        std::string("cuMemcpy") + (up ? "H" : "D") + "to" + (down ? "H" : "D") + (async ? "Async_v2" : "_v2");
    const cuMemcpyAsync_params parameters{reinterpret_cast<CUdeviceptr>(to), reinterpret_cast<CUdeviceptr>(from), bytes,
                                          stream};
    return call(name.c_str(), parameters, [&](std::uint32_t id) {
        const ModelOperations queued = gpu().queue(streamOf(stream), std::array{Submission{work}}, id);
        if (async ? work.pageable : up || down)
            gpu().waitFor(queued, context().sleeps());
    });
}

struct Configuration {
    dim3 grid, block;
    std::size_t shared = 0;
    cudaStream_t stream = nullptr;
};
thread_local Configuration configuration;

} // namespace

cudaError_t standInLaunch(const char* symbol, unsigned long long micros, cudaStream_t stream, bool announced) {
    CUfunction kernel = kernelIn(nullptr, symbol);
    std::array<void*, 1> arguments{&micros};
    if (announced)
        return asRuntimes(launchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, arguments.data(), nullptr));
    const Work work{.time = 1us * micros, .symbol = symbolOf(kernel)};
    gpu().queue(streamOf(stream), std::array{Submission{work}}, ++context().correlation);
    return cudaSuccess;
}

const void* standInKernel(const char* fatbin, const char* name) {
    static auto* const images = new std::map<std::string, std::string>;
    std::string& image = (*images)[fatbin];
    if (image.empty()) {
        std::ifstream file(loadedModules().front().replace_filename(fatbin), std::ios::binary);
        image.assign(std::istreambuf_iterator<char>(file), {});
    }
    registered()[name] = {image.data(), name};
    return name;
}

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, std::size_t shared,
                             cudaStream_t stream) {
    return asRuntimes(launchKernel(functionFor(kernel), grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                   static_cast<unsigned>(shared), stream, arguments, nullptr));
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* given, const void* kernel, void** arguments) {
    const CUlaunchConfig config = configOf(given->gridDim, given->blockDim, given->dynamicSmemBytes, given->stream);
    return asRuntimes(launchKernelEx(&config, functionFor(kernel), arguments, nullptr));
}

cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, std::size_t shared,
                                        cudaStream_t stream) {
    return asRuntimes(launchCooperative(configOf(grid, block, shared, stream), functionFor(kernel), arguments));
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
    return asRuntimes(functionSetAttribute(functionFor(kernel), static_cast<CUfunction_attribute>(attribute), value));
}

cudaError_t cudaSetDeviceFlags(unsigned flags) {
    context().flags = flags;
    return cudaSuccess;
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
    return call("cuMemAlloc_v2", cuMemAlloc_v2_params{.bytesize = bytes}, [&](auto) { *memory = &context(); });
}

cudaError_t cudaMallocHost(void** memory, std::size_t bytes) {
    return asRuntimes(hostAlloc(memory, bytes, 0));
}

cudaError_t cudaFree(void* memory) {
    return call("cuMemFree_v2", cuMemFree_v2_params{reinterpret_cast<CUdeviceptr>(memory)},
                [](auto) { gpu().waitFor(gpu().allWork(), context().sleeps()); });
}

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind) {
    return copy(to, from, bytes, kind, nullptr, false);
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind, cudaStream_t stream) {
    return copy(to, from, bytes, kind, stream, true);
}

cudaError_t cudaMemsetAsync(void* /*memory*/, int /*value*/, std::size_t bytes, cudaStream_t stream) {
    return queueing(
        "cuMemsetD8Async", cuMemsetD8Async_params{.N = bytes, .hStream = stream},
        {.kind = OperationKind::Memset, .time = 1us + fromSeconds(static_cast<double>(bytes) / 2000e9), .size = bytes});
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t /*function*/, void* micros) {
    return queueing("cuLaunchHostFunc", cuLaunchHostFunc_params{.hStream = stream},
                    {.kind = OperationKind::HostFunction, .time = 1us * *static_cast<unsigned long long*>(micros)});
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
    return asRuntimes(streamCreate(stream, flags));
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
    return asRuntimes(streamDestroy(stream));
}

cudaError_t cudaDeviceSynchronize() {
    return call("cuCtxSynchronize", 0, [](auto) { gpu().waitFor(gpu().allWork(), context().sleeps()); });
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* symbol, void** address, unsigned /*version*/,
                                             unsigned long long /*flags*/, cudaDriverEntryPointQueryResult* /*found*/) {
    context();
    *address = tracer().findEntryPoint(symbol);
    return *address != nullptr ? cudaSuccess : cudaErrorSymbolNotFound;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
    return asRuntimes(streamSynchronize(stream));
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
    return asRuntimes(streamQuery(stream));
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags) {
    return asRuntimes(streamWaitEvent(stream, event, flags));
}

cudaError_t cudaMallocManaged(void** memory, std::size_t bytes, unsigned flags) {
    return asRuntimes(hostAlloc(memory, bytes, flags));
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* /*memory*/, std::size_t /*bytes*/, unsigned /*flags*/) {
    return call("cuStreamAttachMemAsync", cuStreamAttachMemAsync_params{stream}, [](auto) {});
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
    return asRuntimes(eventCreate(event, flags));
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
    return asRuntimes(eventRecord(event, stream));
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
    return asRuntimes(eventQuery(event));
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
    return call("cuEventSynchronize", cuEventSynchronize_params{event},
                [&](auto) { gpu().waitFor(event->position(), event->sleeps); });
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
    return call("cuStreamBeginCapture_v2", cuStreamBeginCapture_v2_params{stream}, [&](auto) {
        streamOf(stream).capturing = true;
        ++context().captures;
    });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
    return call("cuStreamEndCapture", cuStreamEndCapture_params{stream}, [&](auto) {
        streamOf(stream).capturing = false;
        *graph = new CUgraph_st{std::exchange(streamOf(stream).captured, {})};
        --context().captures;
        return context().captureSpoilt.exchange(false) ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS;
    });
}

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph, unsigned long long /*flags*/) {
    *executable = reinterpret_cast<cudaGraphExec_t>(graph);
    return cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
    return call("cuGraphLaunch", cuGraphLaunch_params{executable, stream}, [&](std::uint32_t id) {
        gpu().queue(streamOf(stream), reinterpret_cast<cudaGraph_t>(executable)->nodes, id, 1);
    });
}

QS_EXPORT void standInStart() {
    context();
}

// What nvcc's host code calls.

QS_EXPORT void* __cudaRegisterFatBinary(void* binary) {
    return binary;
}
QS_EXPORT void __cudaRegisterFatBinaryEnd(void* /*binary*/) {}
QS_EXPORT void __cudaUnregisterFatBinary(void* /*binary*/) {}
QS_EXPORT char __cudaInitModule(void* /*binary*/) {
    return 1;
}

QS_EXPORT void __cudaRegisterFunction(void* binary, const void* kernel, const char* symbol) {
    registered()[kernel] = {binary, symbol};
}

QS_EXPORT unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared, cudaStream_t stream) {
    configuration = {grid, block, shared, stream};
    return 0;
}

QS_EXPORT cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared, cudaStream_t* stream) {
    std::tie(*grid, *block, *shared, *stream) =
        std::tuple(configuration.grid, configuration.block, configuration.shared, configuration.stream);
    return cudaSuccess;
}

// CUDA 13's has these two in place of cudaLaunchKernel.

QS_EXPORT cudaError_t __cudaGetKernel(const void** handle, const void* kernel) {
    *handle = kernel;
    return cudaSuccess;
}

QS_EXPORT cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                         std::size_t shared, cudaStream_t stream) {
    return cudaLaunchKernel(kernel, grid, block, arguments, shared, stream);
}
