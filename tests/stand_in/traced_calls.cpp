#include "tests/stand_in/traced_calls.hpp"

#include "tests/stand_in/kernels.hpp"
#include "tests/stand_in/linker.hpp"

#include <cudaTypedefs.h>

#include <map>

#ifndef _WIN32
#include <sys/prctl.h>
#endif

namespace qs::stand_in {
namespace {

thread_local CUstreamCaptureMode captureMode = CU_STREAM_CAPTURE_MODE_GLOBAL;

CUresult readyAfter(const ModelOperations& work, bool isCapturing) {
    if (isCapturing || (context().captures > 0 && captureMode != CU_STREAM_CAPTURE_MODE_RELAXED)) {
        context().captureSpoilt = true;
        return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    }
    if (hasFault("slow-queries"))
        for (const Nanos until = threadCpuTime().value() + 10ms; threadCpuTime() < until;) {
        }
    return gpu().haveEnded(work) ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

template <class Value, class Given>
CUresult give(Value* to, Given value) {
    *to = static_cast<Value>(value);
    return CUDA_SUCCESS;
}

CUresult deviceAttribute(int* value, CUdevice_attribute attribute, CUdevice /*device*/) {
    if (attribute == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)
        return give(value, kMultiprocessors);
    if (attribute == CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR)
        return give(value, kBlocksOnEach * kMostThreads);
    return give(value, attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 9 : 0);
}

CUresult currentContext(CUcontext* current) {
    return give(current, reinterpret_cast<CUcontext>(&tracer()));
}

/// No byte of it is used, but for a pausable launch's progress.
struct Allocation {
    LaunchProgress progress;
    std::size_t bytes = 0;
};

CUresult allocate(CUdeviceptr* address, std::size_t bytes) {
    return traced("cuMemAlloc_v2", cuMemAlloc_v2_params{address, bytes}, [&](auto) {
        if (bytes > context().freeBytes || hasFault("no-memory"))
            return CUDA_ERROR_OUT_OF_MEMORY;
        context().freeBytes -= bytes;
        return give(address, reinterpret_cast<std::uintptr_t>(new Allocation{.bytes = bytes}));
    });
}

CUresult release(CUdeviceptr address) {
    gpu().waitFor(gpu().allWork(), true);
    const std::unique_ptr<Allocation> allocation(reinterpret_cast<Allocation*>(address));
    context().freeBytes += allocation->bytes;
    return CUDA_SUCCESS;
}

CUresult pointerAttribute(void* type, CUpointer_attribute /*attribute*/, CUdeviceptr pointer) {
    const auto* address = reinterpret_cast<const void*>(pointer);
    *static_cast<unsigned*>(type) = address == &context() ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST;
    return address == &context() || context().isPinned(address) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

void* findEntryPoint(const char* symbol) {
    const auto nothing = [](auto...) { return CUDA_SUCCESS; };
// The cast checks the signature.
#define QS_ENTRY(name, version, ...)                                                                                   \
    { "cu" #name, reinterpret_cast<void*>(static_cast<PFN_cu##name##_v##version>(__VA_ARGS__)) }
    const std::map<std::string_view, void*> all{
        QS_ENTRY(Init, 2000, nothing),
        QS_ENTRY(DeviceGet, 2000, [](CUdevice* device, int ordinal) { return give(device, ordinal); }),
        QS_ENTRY(CtxGetCurrent, 4000, currentContext),
        QS_ENTRY(DevicePrimaryCtxGetState, 7000, [](auto, auto, int* active) { return give(active, 1); }),
        QS_ENTRY(DevicePrimaryCtxRelease, 11000,
                 [](CUdevice device) { return traced("cuDevicePrimaryCtxRelease_v2", device, [](auto) {}); }),
        QS_ENTRY(DevicePrimaryCtxRetain, 7000, [](CUcontext* retained, auto) { return currentContext(retained); }),
        QS_ENTRY(CtxGetDevice, 2000, [](auto* device) { return give(device, 0); }),
        QS_ENTRY(CtxGetFlags, 7000, [](auto* flags) { return give(flags, context().flags.load()); }),
        QS_ENTRY(CtxSetCurrent, 4000, nothing),
        QS_ENTRY(CtxSetFlags, 12010, [](unsigned flags) { return context().flags = flags, CUDA_SUCCESS; }),
        QS_ENTRY(CtxGetLimit, 3010, nothing),
        QS_ENTRY(CtxSetLimit, 3010, nothing),
        QS_ENTRY(DeviceGetAttribute, 2000, deviceAttribute),
        QS_ENTRY(EventCreate, 2000, eventCreate),
        QS_ENTRY(EventDestroy, 4000, [](CUevent event) { return delete event, CUDA_SUCCESS; }),
        QS_ENTRY(EventQuery, 2000, eventQuery),
        QS_ENTRY(EventRecord, 2000, eventRecord),
        QS_ENTRY(FuncGetAttribute, 2020, functionGetAttribute),
        QS_ENTRY(FuncGetModule, 11000, functionGetModule),
        QS_ENTRY(FuncSetAttribute, 9000, functionSetAttribute),
        QS_ENTRY(KernelGetFunction, 12000, kernelGetFunction),
        QS_ENTRY(LaunchKernel, 4000, launchKernel),
        QS_ENTRY(LibraryGetKernel, 12000, libraryGetKernel),
        QS_ENTRY(LinkAddData, 6050, linkAddData),
        QS_ENTRY(LinkComplete, 5050, linkComplete),
        QS_ENTRY(LinkCreate, 6050, linkCreate),
        QS_ENTRY(LinkDestroy, 5050, linkDestroy),
        QS_ENTRY(MemAlloc, 3020, allocate),
        QS_ENTRY(MemFree, 3020, release),
        QS_ENTRY(MemGetInfo, 3020, [](auto* free, auto) { return give(free, context().freeBytes.load()); }),
        QS_ENTRY(MemcpyDtoDAsync, 3020, nothing),
        QS_ENTRY(MemcpyHtoDAsync, 3020, nothing),
        QS_ENTRY(MemsetD8Async, 3020, nothing),
        QS_ENTRY(ModuleGetGlobal, 3020, nothing),
        QS_ENTRY(StreamGetCtx, 9020, [](auto, CUcontext* its) { return currentContext(its); }),
        QS_ENTRY(StreamGetPriority, 5050, nothing),
        QS_ENTRY(MemFreeHost, 2000, nothing),
        QS_ENTRY(MemHostAlloc, 2020, hostAlloc),
        QS_ENTRY(MemHostGetDevicePointer, 3020,
                 [](auto* to, void* from, auto) { return give(to, reinterpret_cast<std::uintptr_t>(from)); }),
        QS_ENTRY(ModuleGetFunction, 2000, moduleGetFunction),
        QS_ENTRY(ModuleLoad, 2000, moduleLoad),
        QS_ENTRY(ModuleLoadData, 2000, moduleLoadData),
        QS_ENTRY(ModuleUnload, 2000, nothing),
        QS_ENTRY(OccupancyMaxActiveBlocksPerMultiprocessor, 6050,
                 [](int* blocks, auto...) { return give(blocks, kBlocksOnEach); }),
        QS_ENTRY(PointerGetAttribute, 4000, pointerAttribute),
        QS_ENTRY(StreamCreate, 2000, streamCreate),
        QS_ENTRY(StreamDestroy, 4000, streamDestroy),
        QS_ENTRY(StreamGetFlags, 5050,
                 [](CUstream stream, auto* flags) { return give(flags, !streamOf(stream).model->isBlocking); }),
        QS_ENTRY(StreamQuery, 2000, streamQuery),
        QS_ENTRY(StreamSynchronize, 2000, streamSynchronize),
        QS_ENTRY(ThreadExchangeStreamCaptureMode, 10010,
                 [](auto* mode) { return give(mode, std::exchange(captureMode, *mode)); })};
#undef QS_ENTRY
    return all.contains(symbol) ? all.at(symbol) : nullptr;
}

/// For this thread and those that it starts. Windows' are so already.
void makeSleepsCoarse() {
#ifndef _WIN32
    prctl(PR_SET_TIMERSLACK, Nanos(500us).count());
#endif
}

/// The real driver may crash on one.
void requireAlive(CUstream stream) {
    if (streamOf(stream).destroyed)
        std::abort();
}

} // namespace

Context& context() {
    static auto* const only = [] {
        if (hasFault("like-windows"))
            makeSleepsCoarse();
        tracer().findEntryPoint = findEntryPoint;
        tracer().catchUp = [] { gpu().catchUp(); };
        const char* tap = std::getenv("CUDA_INJECTION64_PATH");
        if (const auto start = tap != nullptr ? SystemLibrary(tap).find<int (*)()>("InitializeInjection") : nullptr)
            start();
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
                  [&](auto) { return readyAfter(gpu().inFrontOf(streamOf(stream)), streamOf(stream).capturing); });
}

CUresult streamSynchronize(CUstream stream) {
    return traced("cuStreamSynchronize", cuStreamSynchronize_params{stream},
                  [&](auto) { gpu().waitFor(gpu().inFrontOf(streamOf(stream)), context().sleeps()); });
}

CUresult streamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
    return traced("cuStreamWaitEvent", cuStreamWaitEvent_params{stream, event, flags},
                  [&](auto) { gpu().mark(streamOf(stream), false, event->position()); });
}

CUresult eventCreate(CUevent* event, unsigned flags) {
    return give(event, new CUevent_st{(flags & CU_EVENT_BLOCKING_SYNC) != 0, (flags & CU_EVENT_DISABLE_TIMING) == 0});
}

CUresult eventRecord(CUevent event, CUstream stream) {
    requireAlive(stream);
    return traced("cuEventRecord", cuEventRecord_params{event, stream}, [&](auto) {
        ModelOperations recorded = gpu().mark(streamOf(stream), event->isTimed);
        const std::scoped_lock lock(event->mutex);
        event->recorded = std::move(recorded);
    });
}

CUresult eventQuery(CUevent event) {
    return traced("cuEventQuery", cuEventQuery_params{event},
                  [&](auto) { return readyAfter(event->position(), false); });
}

CUresult hostAlloc(void** memory, std::size_t bytes, unsigned /*flags*/) {
    const std::scoped_lock lock(context().pinning);
    context().pinned.insert(*memory = std::calloc(bytes, 1));
    return CUDA_SUCCESS;
}

} // namespace qs::stand_in
