// As much of CUPTI as the tap uses. Like the real one, it makes a record when work is queued, gives it times only
// after the work has ended, keeps a buffer while any record in it has none, and reads a buffer only up to that record.
//
// STAND_IN_CUPTI=refuses-late gives up at the first launch, and STAND_IN_CUPTI=hoards never gives a buffer back.
// CUPTI does not promise that a callback can change anything. With ignores-changes a launch's parameters stay as they
// were, and with keeps-results a call's result does. With loads-early, a library is loaded with no context.
// With own-clock it refuses the tap's clock, and with halves-times its times are wrong.

#include "tests/stand_in/tracer.hpp"

#pragma GCC visibility push(default)
#include "core/base/platform/clock.hpp"
#include "core/tap/cupti_header.hpp"
#pragma GCC visibility pop

#include <algorithm>
#include <cstring>
#include <deque>
#include <list>
#include <mutex>

namespace qs::stand_in {
namespace {

/// A callback's id is its place here.
constexpr std::array<std::string_view, 36> kCalls{"",
                                                  "cuLaunchKernel",
                                                  "cuGraphLaunch",
                                                  "cuMemcpyHtoD_v2",
                                                  "cuMemcpyDtoH_v2",
                                                  "cuMemcpyDtoD_v2",
                                                  "cuMemcpyHtoDAsync_v2",
                                                  "cuMemcpyDtoHAsync_v2",
                                                  "cuMemcpyDtoDAsync_v2",
                                                  "cuMemsetD8Async",
                                                  "cuLaunchHostFunc",
                                                  "cuCtxSynchronize",
                                                  "cuStreamSynchronize",
                                                  "cuEventSynchronize",
                                                  "cuStreamQuery",
                                                  "cuEventQuery",
                                                  "cuEventRecord",
                                                  "cuStreamWaitEvent",
                                                  "cuStreamCreate",
                                                  "cuStreamBeginCapture_v2",
                                                  "cuStreamEndCapture",
                                                  "cuMemAlloc_v2",
                                                  "cuMemFree_v2",
                                                  "cuLaunchKernelEx",
                                                  "cuLaunchCooperativeKernel",
                                                  "cuLibraryLoadData",
                                                  "cuModuleLoadData",
                                                  "cuModuleLoad",
                                                  "cuModuleGetFunction",
                                                  "cuLinkCreate_v2",
                                                  "cuLinkAddData_v2",
                                                  "cuLinkComplete",
                                                  "cuLinkDestroy",
                                                  "cuStreamDestroy_v2",
                                                  "cuStreamAttachMemAsync",
                                                  "cuDevicePrimaryCtxRelease_v2"};

struct Untimed {
    std::uint8_t* start; ///< Its end follows.
    std::shared_ptr<Times> ran;
};

struct Buffer {
    std::uint8_t* bytes = nullptr;
    std::size_t size = 0;
    std::size_t used = 0;
    std::deque<Untimed> untimed{};
};

struct State {
    std::string_view fault = std::getenv("STAND_IN_CUPTI") != nullptr ? std::getenv("STAND_IN_CUPTI") : "";
    CUpti_CallbackFunc callback = nullptr;
    std::array<bool, kCalls.size()> enabled{};
    bool wantsFatalErrors = false;
    CUpti_BuffersCallbackRequestFunc request = nullptr;
    CUpti_BuffersCallbackCompleteFunc complete = nullptr;
    std::vector<CUpti_ActivityKind> kinds;

    std::mutex mutex;
    std::list<Buffer> buffers;
    std::size_t dropped = 0;
};

State& state() {
    static auto* only = new State;
    return *only;
}

Nanos clockOffset() {
    return state().fault == "own-clock" ? 500'000h : 0h;
}

void detach() {
    tracer().call = nullptr;
    tracer().queued = nullptr;
}

void onCall(Call& call, bool entering) {
    const auto id = static_cast<CUpti_CallbackId>(std::ranges::find(kCalls, call.name) - kCalls.begin());
    if (state().fault == "refuses-late" && call.symbol != nullptr) {
        CUpti_StateData refusal{};
        refusal.notification.result = CUPTI_ERROR_INVALID_DEVICE;
        if (state().wantsFatalErrors)
            state().callback(nullptr, CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR, &refusal);
        detach();
        return;
    }
    if (!state().enabled.at(id))
        return;
    std::array<std::uint64_t, 16> copy{};
    const bool copied = state().fault == "ignores-changes" && call.symbol != nullptr;
    const bool isEarly = state().fault == "loads-early" && kCalls.at(id) == "cuLibraryLoadData";
    CUresult result = call.result;
    std::uint64_t shared = 0;
    const CUpti_CallbackData data{
        .callbackSite = entering ? CUPTI_API_ENTER : CUPTI_API_EXIT,
        .functionName = call.name,
        .functionParams = copied ? std::memcpy(copy.data(), call.parameters, call.parameterBytes) : call.parameters,
        .functionReturnValue = &result,
        .symbolName = call.symbol,
        .context = isEarly ? nullptr : reinterpret_cast<CUcontext>(&tracer()),
        .contextUid = 1,
        .correlationData = &shared,
        .correlationId = call.correlation};
    state().callback(nullptr, CUPTI_CB_DOMAIN_DRIVER_API, id, &data);
    if (state().fault != "keeps-results")
        call.result = result;
}

template <class Record>
void append(CUpti_ActivityKind kind, Record record, const Work& work) {
    if (std::ranges::count(state().kinds, kind) == 0)
        return;
    record.kind = kind;
    record.correlationId = work.correlation;
    record.streamId = work.stream;
    record.graphId = work.graph;
    const std::scoped_lock lock(state().mutex);
    std::list<Buffer>& buffers = state().buffers;
    if (buffers.empty() || buffers.back().used + sizeof record > buffers.back().size) {
        Buffer fresh;
        std::size_t mostRecords = 0;
        state().request(&fresh.bytes, &fresh.size, &mostRecords);
        if (fresh.bytes == nullptr) {
            ++state().dropped;
            return;
        }
        buffers.push_back(std::move(fresh));
    }
    Buffer& buffer = buffers.back();
    std::memcpy(buffer.bytes + buffer.used, &record, sizeof record);
    buffer.untimed.push_back({buffer.bytes + buffer.used + offsetof(Record, start), work.ran});
    buffer.used += sizeof record;
}

void onQueued(const Work& work) {
    if (work.kind == OperationKind::Kernel) {
        append(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
               CUpti_ActivityKernel9{
                   .gridX = static_cast<std::int32_t>(work.size), .gridY = 1, .gridZ = 1, .name = work.symbol},
               work);
    } else if (work.kind == OperationKind::Memset) {
        append(CUPTI_ACTIVITY_KIND_MEMSET, CUpti_ActivityMemset4{.bytes = work.size}, work);
    } else if (work.kind == OperationKind::Copy) {
        const auto host = work.pageable ? CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE : CUPTI_ACTIVITY_MEMORY_KIND_PINNED;
        const bool up = work.direction == Direction::ToDevice;
        const bool down = work.direction == Direction::ToHost;
        CUpti_ActivityMemcpy6 copy{.copyKind = CUPTI_ACTIVITY_MEMCPY_KIND_DTOD, .bytes = work.size};
        if (up || down)
            copy.copyKind = up ? CUPTI_ACTIVITY_MEMCPY_KIND_HTOD : CUPTI_ACTIVITY_MEMCPY_KIND_DTOH;
        copy.srcKind = up ? host : CUPTI_ACTIVITY_MEMORY_KIND_DEVICE;
        copy.dstKind = down ? host : CUPTI_ACTIVITY_MEMORY_KIND_DEVICE;
        append(CUPTI_ACTIVITY_KIND_MEMCPY, copy, work);
    }
}

bool hasTimes(const CUpti_Activity& record) {
    static_assert(offsetof(CUpti_ActivityKernel9, start) == offsetof(CUpti_ActivityMemcpy6, start) &&
                  offsetof(CUpti_ActivityKernel9, start) == offsetof(CUpti_ActivityMemset4, start));
    return reinterpret_cast<const CUpti_ActivityMemset4&>(record).start != 0;
}

std::size_t sizeOf(const CUpti_Activity& record) {
    if (record.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
        return sizeof(CUpti_ActivityKernel9);
    return record.kind == CUPTI_ACTIVITY_KIND_MEMSET ? sizeof(CUpti_ActivityMemset4) : sizeof(CUpti_ActivityMemcpy6);
}

} // namespace
} // namespace qs::stand_in

using namespace qs;
using namespace qs::stand_in;

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle* /*subscriber*/, CUpti_CallbackFunc callback, void* /*data*/) {
    if (tracer().call != nullptr)
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    state().callback = callback;
    tracer().call = onCall;
    tracer().queued = onQueued;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle /*subscriber*/) {
    detach();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(std::uint32_t enable, CUpti_SubscriberHandle /*subscriber*/,
                                CUpti_CallbackDomain domain, CUpti_CallbackId id) {
    (domain == CUPTI_CB_DOMAIN_STATE ? state().wantsFatalErrors : state().enabled.at(id)) = enable != 0;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain /*domain*/, std::uint32_t id, const char** name) {
    if (id >= kCalls.size())
        return CUPTI_ERROR_INVALID_PARAMETER;
    *name = kCalls.at(id).data();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc /*clock*/) {
    return state().fault == "own-clock" ? CUPTI_ERROR_NOT_SUPPORTED : CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(std::uint64_t* timestamp) {
    *timestamp = static_cast<std::uint64_t>((monotonicNow() + clockOffset()).count());
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc request,
                                           CUpti_BuffersCallbackCompleteFunc complete) {
    state().request = request;
    state().complete = complete;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
    state().kinds.push_back(kind);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
    std::erase(state().kinds, kind);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(std::uint32_t flag) {
    if (tracer().catchUp != nullptr)
        tracer().catchUp();
    std::list<Buffer> done;
    {
        const std::scoped_lock lock(state().mutex);
        for (auto buffer = state().buffers.begin(); buffer != state().buffers.end();) {
            std::erase_if(buffer->untimed, [&](const Untimed& record) {
                const bool isKnown = record.ran->isKnown;
                if (isKnown) {
                    const Span ran = record.ran->span;
                    const Nanos start = ran.begin + clockOffset();
                    const Span told{start, start + ran.length() / (state().fault == "halves-times" ? 2 : 1)};
                    std::memcpy(record.start, &told, sizeof told);
                }
                return isKnown;
            });
            const bool goes =
                (buffer->untimed.empty() || flag == CUPTI_ACTIVITY_FLAG_FLUSH_FORCED) && state().fault != "hoards";
            if (const auto each = buffer++; goes)
                done.splice(done.end(), state().buffers, each);
        }
    }
    for (const Buffer& buffer : done)
        state().complete(nullptr, 0, buffer.bytes, buffer.size, buffer.used);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(std::uint8_t* buffer, std::size_t validBytes, CUpti_Activity** record) {
    std::uint8_t* next = *record == nullptr ? buffer : reinterpret_cast<std::uint8_t*>(*record) + sizeOf(**record);
    if (next >= buffer + validBytes)
        return CUPTI_ERROR_MAX_LIMIT_REACHED;
    *record = reinterpret_cast<CUpti_Activity*>(next);
    return (*record)->kind != CUPTI_ACTIVITY_KIND_INVALID && hasTimes(**record) ? CUPTI_SUCCESS
                                                                                : CUPTI_ERROR_INVALID_KIND;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext /*context*/, std::uint32_t /*stream*/, std::size_t* dropped) {
    const std::scoped_lock lock(state().mutex);
    *dropped = std::exchange(state().dropped, 0);
    return CUPTI_SUCCESS;
}
