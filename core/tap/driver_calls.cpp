#include "core/tap/call_table.hpp"
#include "core/tap/captures.hpp"
#include "core/tap/code/code_calls.hpp"
#include "core/tap/polling.hpp"
#include "core/tap/sightings.hpp"
#include "core/tap/stacks.hpp"
#include "core/tap/steer/asked_launch.hpp"
#include "core/tap/steer/forecast.hpp"
#include "core/tap/steer/own_calls.hpp"
#include "core/tap/steer/steer.hpp"

#include <bit>

namespace qs::tap {
namespace {

enum class Duty : std::uint8_t { None, Record, BeginCapture, EndCapture, DestroyStream, ReleaseContext };

struct Watched {
    Duty duty = Duty::None;
    CallShape shape{};
    std::uint64_t name = 0;
    bool perThreadStream = false;
    CallRole role{};
    CodeCallHandler followCode = nullptr;
};

/// By callback id. Filled from names, because each CUDA version adds ids.
std::array<Watched, 2048> watched;
Sightings kernelsLaunched;

/// The call that this thread is in.
struct CurrentCall {
    int depth = 0;
    TapEnter asked; ///< As it was before steering changed it.
    bool recorded = false;
    Nanos began{};
    std::optional<Nanos> cpuBefore;
};
thread_local CurrentCall current;

Watched watchedAs(std::string_view name) {
    const bool perThread = name.ends_with("_ptsz") || name.ends_with("_ptds");
    name.remove_suffix(perThread ? 5 : 0);
    Watched what{.perThreadStream = perThread, .role = theTap().orders ? roleOf(name) : CallRole()};
    what.shape.stream = what.role.stream;
    if (const std::optional<CallShape> shape = shapeOf(name)) {
        what.duty = Duty::Record;
        what.shape = *shape;
        what.name = nameFor(name.substr(0, name.rfind("_v")), codeNames);
    } else if (releasesContext(name)) {
        what.duty = Duty::ReleaseContext;
    }
    what.followCode = codeCallHandlerFor(name);
    for (const auto& [start, duty] : {std::pair{"cuStreamBeginCapture", Duty::BeginCapture},
                                      {"cuStreamEndCapture", Duty::EndCapture},
                                      {"cuStreamDestroy", Duty::DestroyStream}}) {
        if (name.starts_with(start)) {
            what.duty = duty;
            what.shape.stream = 0;
        }
    }
    return what;
}

template <class Parameters>
const Parameters& parametersOf(const CUpti_CallbackData& call) {
    return *static_cast<const Parameters*>(call.functionParams);
}

/// All that costs next to nothing to find out.
TapEnter describe(const Watched& what, const CUpti_CallbackData& call) {
    TapEnter enter{.key = callKey(theTap().process, call.correlationId),
                   .name = what.name,

                   .stream = wordAt(call.functionParams, what.shape.stream),
                   .context = call.contextUid,
                   .thread = thisThread(),
                   .call = what.shape.call,
                   .event = wordAt(call.functionParams, what.shape.event)};
    const auto noteShape = [&](const auto& launch) {
        enter.blocks = std::uint64_t{launch.gridDimX} * launch.gridDimY * launch.gridDimZ;
        enter.shape = LaunchShape::of({launch.gridDimX, launch.gridDimY, launch.gridDimZ},
                                      {launch.blockDimX, launch.blockDimY, launch.blockDimZ}, 0, launch.sharedMemBytes);
    };
    if (what.shape.hasConfig) {
        if (const CUlaunchConfig* config = parametersOf<cuLaunchKernelEx_params>(call).config) {
            noteShape(*config);
            enter.stream = reinterpret_cast<std::uintptr_t>(config->hStream);
        }
    } else if (enter.call == TapCall::Launch) {
        // The cooperative launch's parameters begin in the same way.
        noteShape(parametersOf<cuLaunchKernel_params>(call));
    } else if (enter.call == TapCall::NewStream) {
        enter.newStreamFlags = parametersOf<cuStreamCreate_params>(call).Flags;
    }
    if (enter.stream == 0)
        enter.stream = what.perThreadStream ? kPerThreadStream : kLegacyStream;
    return enter;
}

/// A call on a stream that is being captured only adds to a graph.
bool onlyAddsToGraph(const TapEnter& enter) {
    const bool capturable =
        queuesWork(enter.call) || enter.call == TapCall::RecordEvent || enter.call == TapCall::AwaitEvent;
    return capturable && isCaptured(enter.stream);
}

/// What tells this work from other work, which is likely to come from another line.
std::uint64_t hashOfWork(const Watched& what, const CUpti_CallbackData& call) {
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
        enter.work = hashOfWork(what, call);
        if (part <= 1 && kernelsLaunched.count(enter.work) < kTracedLaunches)
            enter.stack = takeStack();
        if (enter.call == TapCall::Launch && (what.shape.isCooperative || what.shape.hasConfig) && enter.stack != 0)
            if (const std::optional<Obstacle> obstacle = AskedLaunch(what.shape, call, nullptr).obstacle())
                noteLaunchForForecast(enter.work, *obstacle);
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
    if (what.shape.call == TapCall::AwaitEvent && result == CUDA_SUCCESS && onlyAddsToGraph(current.asked))
        returned.result = TapReturn::kNotReady;
    tell(returned);
}

/// A hold comes before the call's record, and a wait is slept through inside it.
void enter(const Watched& what, const CUpti_CallbackData& call) {
    const TapEnter& asked = current.asked = describe(what, call);
    const bool isRecordedKind = what.duty == Duty::Record && !isQuery(asked.call);
    if (isRecordedKind || what.duty == Duty::ReleaseContext)
        endPolling();
    const bool steered = what.role.matters() && isSteered();
    const bool isPart = steered && steerBeforeRecord(what.role, what.shape, call, asked);
    if (what.duty == Duty::BeginCapture)
        noteCaptureBegins(asked, call.context);
    else if (what.duty == Duty::ReleaseContext)
        flushGpuWork(false);
    else if (isRecordedKind && isRecorded() && !onlyAddsToGraph(asked))
        onEnter(what, call, asked, isPart ? 1 : 0);
    if (steered && mayHoldThread(asked.call))
        steerAfterRecord();
}

void leave(const Watched& what, const CUpti_CallbackData& call) {
    const bool steered = what.role.matters() && isSteered();
    // Other threads may be waiting for the steered call to end, whatever becomes of its record.
    if (steered)
        steerBeforeReturnIsRecorded(what.role, call, current.asked);
    const std::uint64_t result = *static_cast<const CUresult*>(call.functionReturnValue);
    if (what.duty == Duty::BeginCapture || what.duty == Duty::EndCapture || what.duty == Duty::DestroyStream)
        noteCaptureMayHaveEnded(current.asked, what.duty == Duty::DestroyStream);

    else if (what.duty == Duty::Record && isQuery(what.shape.call))
        noteQuery(current.asked, result);
    else if (std::exchange(current.recorded, false))
        onReturn(what, call, result);
    if (steered)
        steerAfterReturnIsRecorded(call);
    if (what.followCode != nullptr && result == CUDA_SUCCESS && (isSteered() || !theTap().orders))
        what.followCode(call);
}

/// A later part of a launch, which steering launches itself.
void recordPart(const Watched& what, const CUpti_CallbackData& call, const OwnCalls& own) {
    if (call.callbackSite == CUPTI_API_ENTER) {
        const TapEnter asked = describe(what, call);
        own.recordedKey = asked.key;
        onEnter(what, call, asked, own.part());
    } else if (std::exchange(current.recorded, false)) {
        onReturn(what, call, *static_cast<const CUresult*>(call.functionReturnValue));
    }
}

} // namespace

void onDriverCall(CUpti_CallbackId id, const CUpti_CallbackData& call) {
    const Watched& what = watched.at(id);
    if (const OwnCalls* own = OwnCalls::current()) {
        if (own->part() != 0 && what.shape.call == TapCall::Launch && isRecorded())
            recordPart(what, call, *own);
        return;
    }
    // What the driver calls of itself is part of the outer call.
    if (call.callbackSite == CUPTI_API_ENTER) {
        if (current.depth++ == 0)
            enter(what, call);
    } else if (current.depth > 0) {
        if (--current.depth == 0)
            leave(what, call);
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
        if (watched.at(id).duty == Duty::None && !watched.at(id).role.matters() && watched.at(id).followCode == nullptr)
            continue;
        const CUptiResult enabled = cupti.EnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id);
        result = result == CUPTI_SUCCESS ? result : enabled;
    }
    return result;
}

} // namespace qs::tap
