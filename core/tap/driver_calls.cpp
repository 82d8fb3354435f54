#include "core/base/platform/system_library.hpp"
#include "core/tap/call_table.hpp"
#include "core/tap/polling.hpp"
#include "core/tap/sightings.hpp"
#include "core/tap/stacks.hpp"
#include "core/tap/steer/own_calls.hpp"
#include "core/tap/steer/proof.hpp"
#include "core/tap/steer/steer.hpp"

#include <bit>

namespace qs::tap {
namespace {

enum class Duty : std::uint8_t { None, Record, BeginCapture, EndCapture, ReleaseContext };

struct Watched {
    Duty duty = Duty::None;
    CallShape shape{};
    std::uint64_t name = 0;
    bool perThreadStream = false;
    SteeringDuty steering = SteeringDuty::None;
};

/// By callback id. Filled from names, because each CUDA version adds ids.
std::array<Watched, 2048> watched;
std::atomic<int> openCaptures = 0;
Sightings launched;

/// The call that this thread is in.
struct OpenCall {
    int depth = 0;
    int depthInPart = 0;
    bool recorded = false;
    Nanos began{};
    std::optional<Nanos> cpuBefore;
};
thread_local OpenCall current;

Watched watchedAs(std::string_view name) {
    const bool perThread = name.ends_with("_ptsz") || name.ends_with("_ptds");
    name.remove_suffix(perThread ? 5 : 0);
    if (name.starts_with("cuStreamBeginCapture"))
        return {Duty::BeginCapture};
    if (name.starts_with("cuStreamEndCapture"))
        return {Duty::EndCapture};
    if (releasesContext(name))
        return {Duty::ReleaseContext};
    const std::optional<CallShape> shape = shapeOf(name);
    if (!shape)
        return {};
    return {Duty::Record, *shape, nameFor(name.substr(0, name.rfind("_v")), codeNames), perThread};
}

template <class Parameters>
const Parameters& parametersOf(const CUpti_CallbackData& call) {
    return *static_cast<const Parameters*>(call.functionParams);
}

/// All that costs next to nothing to find out.
TapEnter describe(const Watched& what, const CUpti_CallbackData& call) {
    TapEnter enter{.key = callKey(theTap().process, call.correlationId),
                   .name = what.name,
                   .subject = wordAt(call.functionParams, what.shape.event),
                   .stream = wordAt(call.functionParams, what.shape.stream),
                   .context = call.contextUid,
                   .thread = thisThread(),
                   .call = what.shape.call};
    const auto blocksIn = [](const auto& grid) { return std::uint64_t{grid.gridDimX} * grid.gridDimY * grid.gridDimZ; };
    if (what.shape.hasConfig) {
        if (const CUlaunchConfig* config = parametersOf<cuLaunchKernelEx_params>(call).config) {
            enter.amount = blocksIn(*config);
            enter.stream = reinterpret_cast<std::uintptr_t>(config->hStream);
        }
    } else if (enter.call == TapCall::Launch) {
        // The cooperative launch's parameters begin in the same way.
        enter.amount = blocksIn(parametersOf<cuLaunchKernel_params>(call));
    } else if (enter.call == TapCall::NewStream) {
        enter.amount = parametersOf<cuStreamCreate_params>(call).Flags;
    }
    if (enter.stream == 0)
        enter.stream = what.perThreadStream ? kPerThreadStream : kLegacyStream;
    return enter;
}

/// A call on a stream that is being captured only adds to a graph.
bool isCaptured(const TapEnter& enter) {
    const bool capturable =
        queuesWork(enter.call) || enter.call == TapCall::RecordEvent || enter.call == TapCall::AwaitEvent;
    if (openCaptures.load(std::memory_order_relaxed) == 0 || !capturable || enter.stream == kLegacyStream)
        return false;
    static const auto query =
        SystemLibrary(SystemLibrary::Name::Cuda).find<decltype(&cuStreamIsCapturing)>("cuStreamIsCapturing");
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    return query(reinterpret_cast<CUstream>(enter.stream), &status) == CUDA_SUCCESS &&
           status != CU_STREAM_CAPTURE_STATUS_NONE;
}

/// What tells this work from other work, which is likely to come from another line.
std::uint64_t subjectOf(const Watched& what, const CUpti_CallbackData& call) {
    if (what.shape.call == TapCall::Launch)
        return kernelNameFor(call.symbolName);
    std::array<std::uint64_t, 2> traits{what.name, 0};
    if (what.shape.call == TapCall::Graph)
        traits[1] = reinterpret_cast<std::uintptr_t>(parametersOf<cuGraphLaunch_params>(call).hGraph);
    else if (what.shape.call == TapCall::AsyncCopy) // Most have their size just before their stream.
        traits[1] = std::bit_width(wordAt(call.functionParams, what.shape.stream - sizeof(std::uint64_t)));
    return hashOf(bytesOf(traits));
}

void onEnter(const Watched& what, const CUpti_CallbackData& call, TapEnter enter, std::uint32_t part) {
    enter.part = part;
    const bool isOrdinaryGraph = what.shape.graphFlags != nullptr && (what.shape.graphFlags(call.functionParams) &
                                                                      CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) == 0;
    current.recorded = !isOrdinaryGraph;
    if (!current.recorded)
        return;
    if (queuesWork(enter.call)) {
        // The very first launch is often a warm-up, from a line of its own.
        constexpr unsigned kTracedLaunches = 2;
        enter.subject = subjectOf(what, call);
        if (part <= 1 && launched.count(enter.subject) < kTracedLaunches)
            enter.stack = takeStack();
    }
    current.cpuBefore = mayHoldThread(enter.call) ? threadCpuTime() : std::nullopt;
    enter.time = current.began = monotonicNow();
    tell(enter);
}

void onReturn(const Watched& what, const CUpti_CallbackData& call, std::uint64_t result) {
    constexpr Nanos kSlowLaunch = 100us;
    TapReturn returned{.key = callKey(theTap().process, call.correlationId), .time = monotonicNow(), .result = result};
    if (const std::optional<Nanos> cpu = current.cpuBefore ? threadCpuTime() : std::nullopt)
        returned.cpu = *cpu - *current.cpuBefore;
    const Nanos length = returned.time - current.began;
    // A failure counts as a millisecond, so that the first ones get a stack and a flood of them does not.
    if (result != CUDA_SUCCESS)
        returned.stack = stackIfSlow(std::max<Nanos>(length, 1ms));
    else if (mayHoldThread(what.shape.call) || (queuesWork(what.shape.call) && length >= kSlowLaunch))
        returned.stack = stackIfSlow(length);
    if (what.shape.call == TapCall::NewStream && result == CUDA_SUCCESS)
        returned.created = reinterpret_cast<std::uintptr_t>(*parametersOf<cuStreamCreate_params>(call).phStream);
    // This is how a second stream joins a capture.
    if (what.shape.call == TapCall::AwaitEvent && result == CUDA_SUCCESS && isCaptured(describe(what, call)))
        returned.result = TapReturn::kNotReady;
    tell(returned);
}

/// Parts are launched before the call is recorded, and a wait is slept through inside it.
void enter(const Watched& what, const CUpti_CallbackData& call, const OwnCalls* own) {
    std::uint32_t part = own != nullptr ? own->part() : 0;
    if (!isQuery(what.shape.call))
        endPolling();
    const TapEnter asked = describe(what, call);
    const bool captured = isCaptured(asked);
    const bool steered = own == nullptr && isSteered();
    if (steered)
        part = steerBeforeRecord(what.shape, call, asked, captured);
    // The last part has a grid of its own.
    if (!isQuery(what.shape.call) && !captured && isRecorded())
        onEnter(what, call, part > 0 ? describe(what, call) : asked, part);
    if (steered && mayHoldThread(what.shape.call))
        steerAfterRecord(what.shape, call, asked);
}

void record(const Watched& what, const CUpti_CallbackData& call, const OwnCalls* own) {
    // What the driver calls of itself is part of the outer call. A part is a call of its own.
    int& depth = own != nullptr ? current.depthInPart : current.depth;
    if (call.callbackSite == CUPTI_API_ENTER) {
        if (depth++ == 0)
            enter(what, call, own);
        return;
    }
    if (depth == 0)
        return;
    if (--depth > 0)
        return;
    const std::uint64_t result = *static_cast<const CUresult*>(call.functionReturnValue);
    // Other threads may be waiting for the steered call to end, whatever becomes of its record.
    if (own == nullptr && isSteered())
        steerBeforeReturn(what.shape.call, result == CUDA_SUCCESS);
    if (isQuery(what.shape.call))
        noteQuery(describe(what, call), result);
    else if (std::exchange(current.recorded, false))
        onReturn(what, call, result);
}

} // namespace

bool isRecorded() {
    return theTap().records && !isProving();
}

bool anyCaptureIsOpen() {
    return openCaptures.load() > 0;
}

void onDriverCall(CUpti_CallbackId id, const CUpti_CallbackData& call) {
    const OwnCalls* own = OwnCalls::current();
    if (own != nullptr && own->part() == 0)
        return;
    const Watched& what = watched.at(id);
    const bool entering = call.callbackSite == CUPTI_API_ENTER;
    if (what.duty == Duty::BeginCapture && entering)
        ++openCaptures;
    if (what.steering != SteeringDuty::None && current.depth == 0 && isSteered()) {
        if (entering)
            steerBeforeDuty(what.steering, call, describe({}, call));
        else if (*static_cast<const CUresult*>(call.functionReturnValue) == CUDA_SUCCESS)
            steerAfterDuty(what.steering, call);
    }
    if (what.duty == Duty::Record) {
        record(what, call, own);
    } else if (what.duty == Duty::BeginCapture || what.duty == Duty::EndCapture) {
        // A capture that an error has spoilt ends too. Counting too many keeps waits from sleeping, and no more.
        const CUresult result = entering ? CUDA_SUCCESS : *static_cast<const CUresult*>(call.functionReturnValue);
        const bool ended = result == CUDA_SUCCESS || result == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
        if (!entering && (what.duty == Duty::BeginCapture ? result != CUDA_SUCCESS : ended))
            --openCaptures;
    } else if (what.duty == Duty::ReleaseContext && entering) {
        endPolling();
        flushGpuWork(false);
    }
}

CUptiResult watchDriverCalls(CUpti_SubscriberHandle subscriber) {
    const Cupti& cupti = theTap().cupti;
    // One call that CUPTI will not report is no reason to give up: its work still counts.
    CUptiResult result = CUPTI_ERROR_NOT_COMPATIBLE;
    for (CUpti_CallbackId id = 1; id < watched.size(); ++id) {
        const char* name = nullptr;
        if (cupti.GetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &name) != CUPTI_SUCCESS || name == nullptr)
            continue;
        watched.at(id) = watchedAs(name);
        watched.at(id).steering = theTap().orders ? steeringDutyOf(name) : SteeringDuty::None;
        if (watched.at(id).duty == Duty::None && watched.at(id).steering == SteeringDuty::None)
            continue;
        const CUptiResult enabled = cupti.EnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
        result = result == CUPTI_SUCCESS ? result : enabled;
    }
    return result;
}

} // namespace qs::tap
