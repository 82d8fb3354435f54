#include "tests/stand_in/traced_calls.hpp"

#include "core/base/platform/clock.hpp"
#include "tests/stand_in/kernels.hpp"

#include <cudaTypedefs.h>

#include <map>

namespace qs::stand_in {
namespace {

thread_local CUstreamCaptureMode captureMode = CU_STREAM_CAPTURE_MODE_GLOBAL;

CUresult readyAfter(Nanos time, bool isCapturing) {
    if (isCapturing || (context().captures > 0 && captureMode != CU_STREAM_CAPTURE_MODE_RELAXED)) {
        context().captureSpoilt = true;
        return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    }
    return monotonicNow() >= time ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

template <class Value, class Given>
CUresult give(Value* to, Given value) {
    *to = static_cast<Value>(value);
    return CUDA_SUCCESS;
}

CUresult deviceAttribute(int* value, CUdevice_attribute attribute, CUdevice /*device*/) {
    if (attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)
        return give(value, kMultiprocessors);
    return give(value, attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 9 : 0);
}

CUresult currentContext(CUcontext* current) {
    return give(current, reinterpret_cast<CUcontext>(&context()));
}

CUresult elapsedTime(float* millis, CUevent start, CUevent end) {
    if (!start->isTimed || !end->isTimed)
        return CUDA_ERROR_INVALID_HANDLE;
    return monotonicNow() >= end->doneAt ? give(millis, toMillis(end->doneAt - start->doneAt)) : CUDA_ERROR_NOT_READY;
}

CUresult pointerAttribute(void* type, CUpointer_attribute /*attribute*/, CUdeviceptr pointer) {
    const auto* address = reinterpret_cast<const void*>(pointer);
    *static_cast<unsigned*>(type) = address == &context() ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
    return address == &context() || context().pinned.contains(address) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

void* findEntryPoint(const char* symbol) {
    const auto nothing = [](auto...) { return CUDA_SUCCESS; };
// The cast checks the signature.
#define QS_ENTRY(name, version, ...)                                                                                   \
    { "cu" #name, reinterpret_cast<void*>(static_cast<PFN_cu##name##_v##version>(__VA_ARGS__)) }
    const std::map<std::string_view, void*> all{
        QS_ENTRY(CtxGetCurrent, 4000, currentContext),
        QS_ENTRY(DevicePrimaryCtxGetState, 7000, [](auto, auto, int* active) { return give(active, 1); }),
        QS_ENTRY(DevicePrimaryCtxRelease, 11000,
                 [](CUdevice device) { return traced("cuDevicePrimaryCtxRelease_v2", device, [](auto) {}); }),
        QS_ENTRY(DevicePrimaryCtxRetain, 7000, [](CUcontext* retained, auto) { return currentContext(retained); }),
        QS_ENTRY(FuncGetName, 12030,
                 [](const char** name, CUfunction function) { return give(name, symbolOf(function)); }),
        QS_ENTRY(ModuleEnumerateFunctions, 12040, moduleEnumerateFunctions),
        QS_ENTRY(ModuleGetFunctionCount, 12040, moduleGetFunctionCount),
        QS_ENTRY(CtxGetDevice, 2000, [](auto* device) { return give(device, 0); }),
        QS_ENTRY(CtxGetFlags, 7000, [](auto* flags) { return give(flags, context().flags.load()); }),
        QS_ENTRY(CtxSetCurrent, 4000, nothing),
        QS_ENTRY(CtxSetFlags, 12010, [](unsigned flags) { return context().flags = flags, CUDA_SUCCESS; }),
        QS_ENTRY(DeviceGet, 2000, [](auto* device, int ordinal) { return give(device, ordinal); }),
        QS_ENTRY(DeviceGetAttribute, 2000, deviceAttribute),
        QS_ENTRY(DeviceGetCount, 2000, [](auto* count) { return give(count, 1); }),
        QS_ENTRY(EventCreate, 2000, eventCreate),
        QS_ENTRY(EventElapsedTime, 2000, elapsedTime),
        QS_ENTRY(EventQuery, 2000, eventQuery),
        QS_ENTRY(EventRecord, 2000, eventRecord),
        QS_ENTRY(FuncGetAttribute, 2020, functionGetAttribute),
        QS_ENTRY(FuncGetModule, 11000, functionGetModule),
        QS_ENTRY(FuncGetParamInfo, 12040, functionGetParameter),
        QS_ENTRY(FuncSetAttribute, 9000, functionSetAttribute),
        QS_ENTRY(KernelGetFunction, 12000, kernelGetFunction),
        QS_ENTRY(LaunchKernel, 4000, launchKernel),
        QS_ENTRY(LaunchKernelEx, 11060, launchKernelEx),
        QS_ENTRY(MemFreeHost, 2000, nothing),
        QS_ENTRY(MemHostAlloc, 2020, hostAlloc),
        QS_ENTRY(MemHostGetDevicePointer, 3020,
                 [](auto* to, void* from, auto) { return give(to, reinterpret_cast<std::uintptr_t>(from)); }),
        QS_ENTRY(ModuleGetFunction, 2000, moduleGetFunction),
        QS_ENTRY(ModuleLoadData, 2000, moduleLoadData),
        QS_ENTRY(ModuleUnload, 2000, nothing),
        QS_ENTRY(OccupancyMaxActiveBlocksPerMultiprocessor, 6050,
                 [](int* blocks, auto...) { return give(blocks, kBlocksOnEach); }),
        QS_ENTRY(PointerGetAttribute, 4000, pointerAttribute),
        QS_ENTRY(StreamCreate, 2000, streamCreate),
        QS_ENTRY(StreamDestroy, 4000, streamDestroy),
        QS_ENTRY(StreamGetFlags, 5050,
                 [](CUstream stream, auto* flags) { return give(flags, !streamOf(stream).blocking); }),
        QS_ENTRY(StreamQuery, 2000, streamQuery),
        QS_ENTRY(StreamSynchronize, 2000, streamSynchronize),
        QS_ENTRY(StreamWaitEvent, 3020, streamWaitEvent),
        QS_ENTRY(ThreadExchangeStreamCaptureMode, 10010,
                 [](auto* mode) { return give(mode, std::exchange(captureMode, *mode)); })};
#undef QS_ENTRY
    return all.contains(symbol) ? all.at(symbol) : nullptr;
}

/// The real driver may crash on one.
void requireAlive(CUstream stream) {
    if (streamOf(stream).destroyed)
        std::abort();
}

} // namespace

Context& context() {
    static auto* const only = [] {
        tracer().findEntryPoint = findEntryPoint;
        if (const char* tap = std::getenv("CUDA_INJECTION64_PATH"))
            SystemLibrary(tap).find<int (*)()>("InitializeInjection")();
        return new Context;
    }();
    return *only;
}

CUresult streamCreate(CUstream* stream, unsigned flags) {
    return traced("cuStreamCreate", cuStreamCreate_params{stream, flags}, [&](auto) {
        *stream = reinterpret_cast<CUstream>(&gpu().addStream(flags != CU_STREAM_NON_BLOCKING));
    });
}

CUresult streamDestroy(CUstream stream) {
    return traced("cuStreamDestroy_v2", cuStreamDestroy_v2_params{stream},
                  [&](auto) { streamOf(stream).destroyed = true; });
}

CUresult streamQuery(CUstream stream) {
    requireAlive(stream);
    return traced("cuStreamQuery", cuStreamQuery_params{stream},
                  [&](auto) { return readyAfter(gpu().freeAt(streamOf(stream)), streamOf(stream).capturing); });
}

CUresult streamSynchronize(CUstream stream) {
    return traced("cuStreamSynchronize", cuStreamSynchronize_params{stream},
                  [&](auto) { gpu().waitUntil(gpu().freeAt(streamOf(stream)), context().sleeps()); });
}

CUresult streamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
    return traced("cuStreamWaitEvent", cuStreamWaitEvent_params{stream, event, flags},
                  [&](auto) { gpu().holdUntil(streamOf(stream), event->doneAt); });
}

CUresult eventCreate(CUevent* event, unsigned flags) {
    return give(event, new CUevent_st{(flags & CU_EVENT_BLOCKING_SYNC) != 0, (flags & CU_EVENT_DISABLE_TIMING) == 0});
}

CUresult eventRecord(CUevent event, CUstream stream) {
    requireAlive(stream);
    return traced("cuEventRecord", cuEventRecord_params{event, stream}, [&](auto) {
        if (event->isTimed)
            gpu().takePlace(streamOf(stream));
        event->doneAt = std::max(gpu().freeAt(streamOf(stream)), monotonicNow());
    });
}

CUresult eventQuery(CUevent event) {
    return traced("cuEventQuery", cuEventQuery_params{event}, [&](auto) { return readyAfter(event->doneAt, false); });
}

CUresult hostAlloc(void** memory, std::size_t bytes, unsigned /*flags*/) {
    context().pinned.insert(*memory = std::calloc(bytes, 1));
    return CUDA_SUCCESS;
}

} // namespace qs::stand_in
