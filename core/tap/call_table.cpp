#include "core/tap/call_table.hpp"

#include "core/tap/tap.hpp"

#include <algorithm>
#include <array>
#include <cstddef>

namespace qs::tap {
namespace {

struct Entry {
    std::string_view name;
    CallShape shape;
};

std::uint64_t flagsGiven(const void* parameters) {
    return static_cast<const cuGraphInstantiateWithFlags_params*>(parameters)->flags;
}

std::uint64_t flagsInParameters(const void* parameters) {
    const auto* given = static_cast<const cuGraphInstantiateWithParams_params*>(parameters)->instantiateParams;
    return given != nullptr ? given->flags : 0;
}

HiddenWait always(const void* /*parameters*/) {
    return {.always = true};
}

HiddenWait ifAnything(const void* parameters) {
    return {.always = static_cast<const cuMemFree_v2_params*>(parameters)->dptr != 0};
}

HiddenWait ifLarge(const void* parameters) {
    return {.always = static_cast<const cuMemcpyHtoD_v2_params*>(parameters)->ByteCount > kMostInlineUpload};
}

/// The destination is the first parameter.
HiddenWait ifToPageable(const void* parameters) {
    return {.ifPageable = wordAt(parameters, 0)};
}

template <class Parameters>
HiddenWait ifToHost(const void* parameters) {
    const auto* copy = static_cast<const Parameters*>(parameters)->pCopy;
    return {.always = copy != nullptr && copy->dstMemoryType == CU_MEMORYTYPE_HOST};
}

// NOLINTBEGIN(bugprone-macro-parentheses): they paste names
#define QS_STREAM(name, call)                                                                                          \
    Entry {                                                                                                            \
        #name, {                                                                                                       \
            TapCall::call, offsetof(name##_params, hStream)                                                            \
        }                                                                                                              \
    }
#define QS_STREAM_AS(name, call, member)                                                                               \
    Entry {                                                                                                            \
        #name, {                                                                                                       \
            TapCall::call, offsetof(name##_params, member)                                                             \
        }                                                                                                              \
    }
#define QS_SIZED(name, kind, size, wait)                                                                               \
    Entry {                                                                                                            \
        #name, {                                                                                                       \
            .call = TapCall::kind, .stream = offsetof(name##_params, hStream), .bytes = offsetof(name##_params, size), \
            .hiddenWait = wait                                                                                         \
        }                                                                                                              \
    }
#define QS_EVENT(name, call)                                                                                           \
    Entry {                                                                                                            \
        #name, {                                                                                                       \
            TapCall::call, CallShape::kAbsent, offsetof(name##_params, hEvent)                                         \
        }                                                                                                              \
    }
#define QS_BOTH(name, call)                                                                                            \
    Entry {                                                                                                            \
        #name, {                                                                                                       \
            TapCall::call, offsetof(name##_params, hStream), offsetof(name##_params, hEvent)                           \
        }                                                                                                              \
    }
// NOLINTEND(bugprone-macro-parentheses)

constexpr std::size_t kCopiedBytes = offsetof(cuMemcpy_params, ByteCount);

/// Calls whose parameters are read. A version that is not listed is left alone, since they may lie elsewhere in it.
constexpr std::array kWithParameters{
    QS_STREAM(cuLaunchKernel, Launch),
    Entry{"cuLaunchCooperativeKernel",
          {.call = TapCall::Launch,
           .stream = offsetof(cuLaunchCooperativeKernel_params, hStream),
           .isCooperative = true}},
    Entry{"cuLaunchKernelEx", {.call = TapCall::Launch, .hasConfig = true}},
    QS_STREAM(cuGraphLaunch, Graph),
    QS_SIZED(cuMemcpyAsync, AsyncCopy, ByteCount, ifToPageable),
    QS_SIZED(cuMemcpyHtoDAsync_v2, AsyncCopy, ByteCount, nullptr),
    QS_SIZED(cuMemcpyDtoHAsync_v2, AsyncCopy, ByteCount, ifToPageable),
    QS_SIZED(cuMemcpyDtoDAsync_v2, AsyncCopy, ByteCount, nullptr),
    QS_SIZED(cuMemcpyHtoAAsync_v2, AsyncCopy, ByteCount, nullptr),
    QS_SIZED(cuMemcpyAtoHAsync_v2, AsyncCopy, ByteCount, ifToPageable),
    QS_STREAM(cuMemcpy2DAsync_v2, AsyncCopy),
    QS_STREAM(cuMemcpy3DAsync_v2, AsyncCopy),
    QS_SIZED(cuMemcpyPeerAsync, AsyncCopy, ByteCount, nullptr),
    QS_STREAM(cuMemcpy3DPeerAsync, AsyncCopy),
    // CUDA 12.8 and 13 have these, and each toolkit's headers only its own pair. The stream is the last parameter.
    Entry{"cuMemcpyBatchAsync", {TapCall::AsyncCopy, 8 * sizeof(void*)}},
    Entry{"cuMemcpy3DBatchAsync", {TapCall::AsyncCopy, 4 * sizeof(void*)}},
    Entry{"cuMemcpyBatchAsync_v2", {TapCall::AsyncCopy, 7 * sizeof(void*)}},
    Entry{"cuMemcpy3DBatchAsync_v2", {TapCall::AsyncCopy, 3 * sizeof(void*)}},
    QS_SIZED(cuMemsetD8Async, Memset, N, nullptr),
    QS_SIZED(cuMemsetD16Async, Memset, N, nullptr),
    QS_SIZED(cuMemsetD32Async, Memset, N, nullptr),
    QS_STREAM(cuMemsetD2D8Async, Memset),
    QS_STREAM(cuMemsetD2D16Async, Memset),
    QS_STREAM(cuMemsetD2D32Async, Memset),
    Entry{"cuMemcpy", {.call = TapCall::Copy, .bytes = kCopiedBytes, .hiddenWait = ifToPageable}},
    Entry{"cuMemcpyDtoH_v2", {.call = TapCall::Copy, .bytes = kCopiedBytes, .hiddenWait = always}},
    Entry{"cuMemcpyAtoH_v2", {.call = TapCall::Copy, .hiddenWait = always}},
    Entry{"cuMemcpyHtoD_v2", {.call = TapCall::Copy, .bytes = kCopiedBytes, .hiddenWait = ifLarge}},
    Entry{"cuMemcpy2D_v2", {.call = TapCall::Copy, .hiddenWait = ifToHost<cuMemcpy2D_v2_params>}},
    Entry{"cuMemcpy2DUnaligned_v2", {.call = TapCall::Copy, .hiddenWait = ifToHost<cuMemcpy2DUnaligned_v2_params>}},
    Entry{"cuMemcpy3D_v2", {.call = TapCall::Copy, .hiddenWait = ifToHost<cuMemcpy3D_v2_params>}},
    Entry{"cuMemFree_v2", {.call = TapCall::MayWait, .hiddenWait = ifAnything}},
    QS_STREAM(cuLaunchHostFunc, HostFunction),
    QS_STREAM(cuStreamAddCallback, HostFunction),
    QS_STREAM(cuMemPrefetchAsync, Barrier),
    QS_STREAM(cuMemPrefetchAsync_v2, Barrier),
    QS_STREAM_AS(cuStreamWaitValue32_v2, Barrier, stream),
    QS_STREAM_AS(cuStreamWaitValue64_v2, Barrier, stream),
    QS_STREAM_AS(cuStreamBatchMemOp_v2, Barrier, stream),
    QS_STREAM_AS(cuWaitExternalSemaphoresAsync, Barrier, stream),
    QS_STREAM(cuGraphicsMapResources, Barrier),
    QS_STREAM(cuStreamSynchronize, StreamWait),
    QS_EVENT(cuEventSynchronize, EventWait),
    QS_STREAM(cuStreamQuery, StreamPoll),
    QS_EVENT(cuEventQuery, EventPoll),
    QS_BOTH(cuEventRecord, RecordEvent),
    QS_BOTH(cuEventRecordWithFlags, RecordEvent),
    QS_BOTH(cuStreamWaitEvent, AwaitEvent),
    Entry{"cuGraphInstantiateWithFlags", {.call = TapCall::HiddenGraph, .graphFlags = flagsGiven}},
    Entry{"cuGraphInstantiateWithParams", {.call = TapCall::HiddenGraph, .graphFlags = flagsInParameters}},
    Entry{"cuStreamCreate", {TapCall::NewStream}},
    Entry{"cuStreamCreateWithPriority", {TapCall::NewStream}},
};

#undef QS_STREAM
#undef QS_STREAM_AS
#undef QS_SIZED
#undef QS_EVENT
#undef QS_BOTH

/// By how their names begin. None of the async ones.
constexpr std::array kWithoutParameters{
    Entry{"cuCtxSynchronize", {TapCall::DeviceWait}},
    Entry{"cuMemcpy", {TapCall::Copy}},
    Entry{"cuMemset", {TapCall::Memset}},
    Entry{"cuMemFree", {TapCall::MayWait}},
    Entry{"cuMemHostUnregister", {TapCall::MayWait}},
    Entry{"cuArrayDestroy", {TapCall::MayWait}},
    Entry{"cuModuleLoad", {TapCall::MayWait}},
    Entry{"cuModuleUnload", {TapCall::MayWait}},
    Entry{"cuMemAlloc", {TapCall::Allocation}},
    Entry{"cuMemHostAlloc", {TapCall::Allocation}},
    Entry{"cuMemHostRegister", {TapCall::Allocation}},
    Entry{"cuGraphConditionalHandleCreate", {TapCall::HiddenGraph}},
};

} // namespace

bool releasesContext(std::string_view name) {
    return name.starts_with("cuCtxDestroy") || name.starts_with("cuDevicePrimaryCtxRelease") ||
           name.starts_with("cuDevicePrimaryCtxReset");
}

std::optional<CallShape> shapeOf(std::string_view name) {
    if (const auto* entry = std::ranges::find(kWithParameters, name, &Entry::name); entry != kWithParameters.end())
        return entry->shape;
    if (name.find("Async") != std::string_view::npos)
        return std::nullopt;
    for (const Entry& entry : kWithoutParameters)
        if (name.starts_with(entry.name))
            return entry.shape;
    return std::nullopt;
}

} // namespace qs::tap
