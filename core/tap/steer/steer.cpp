#include "core/tap/steer/steer.hpp"

#include "core/tap/steer/contexts.hpp"
#include "core/tap/steer/hidden_twins.hpp"
#include "core/tap/steer/loads.hpp"
#include "core/tap/steer/splitter.hpp"
#include "core/tap/steer/waits.hpp"
#include "core/tap/steer/work.hpp"

namespace qs::tap {
namespace {

struct OpenWait {
    TapEnter call;
    Nanos began{};
    Nanos expected{};
};
thread_local std::optional<OpenWait> openWait;

} // namespace

bool isSteered() {
    return theTap().orders && theTap().process == theTap().tracedProcess && cuda().isWhole;
}

std::uint32_t steerBeforeRecord(const CallShape& shape, const CUpti_CallbackData& data, const TapEnter& call,
                                bool captured) {
    if (!captured && data.context != nullptr)
        noteLaterWork(call);
    if (isQuery(call.call))
        sleepBeforeQuery(call);
    else if (captured && call.call == TapCall::Launch)
        noteCapturedLaunch(data);
    else if (!captured && queuesWork(call.call) && data.context != nullptr)
        return beforeWork(shape, data, call);
    return 0;
}

void steerAfterRecord(const CallShape& shape, const CUpti_CallbackData& data, const TapEnter& call) {
    const bool onlyQueues = call.call == TapCall::AsyncCopy && shape.hiddenWait == nullptr;
    if (onlyQueues || data.context == nullptr)
        return;
    const Nanos began = monotonicNow();
    openWait = {call, began, sleepBeforeWait(shape, data, call)};
}

void steerBeforeReturn(TapCall call, bool succeeded) {
    if (queuesWork(call))
        afterWork(succeeded);
    if (!mayHoldThread(call))
        return;
    if (const std::optional<OpenWait> wait = std::exchange(openWait, std::nullopt))
        afterWait(wait->call, monotonicNow() - wait->began, wait->expected);
}

SteeringDuty steeringDutyOf(std::string_view name) {
    if (name == "cuLibraryLoadData" || name == "cuModuleLoadData" || name == "cuModuleLoadDataEx" ||
        name == "cuModuleLoadFatBinary")
        return SteeringDuty::Load;
    if (name == "cuLibraryUnload" || name == "cuModuleUnload")
        return SteeringDuty::Unload;
    if (name.starts_with("cuStreamDestroy"))
        return SteeringDuty::DestroyStream;
    if (name.starts_with("cuStreamBeginCapture"))
        return SteeringDuty::BeginCapture;
    if (name.starts_with("cuStreamAttachMemAsync"))
        return SteeringDuty::AttachMemory;
    if (listsKernels(name))
        return SteeringDuty::ListKernels;
    return releasesContext(name) ? SteeringDuty::ReleaseContext : SteeringDuty::None;
}

void steerBeforeDuty(SteeringDuty duty, const CUpti_CallbackData& data, TapEnter call) {
    switch (duty) {
    case SteeringDuty::Load: beforeLoad(data, call); break;
    case SteeringDuty::Unload: withEachFlight([](InFlight& flight) { flight.costs.clear(); }); break;
    case SteeringDuty::DestroyStream:
        call.stream = wordAt(data.functionParams, 0);
        if (call.stream > kPerThreadStream)
            withEachFlight([&](InFlight& flight) { flight.forgetLane(call); });
        break;
    // Taking each lock waits for any query of that stream to end.
    case SteeringDuty::BeginCapture: withEachFlight([](InFlight& /*flight*/) {}); break;
    case SteeringDuty::AttachMemory: keepPartsInTheirStream(); break;
    default: break;
    }
}

void steerAfterDuty(SteeringDuty duty, const CUpti_CallbackData& data) {
    if (duty == SteeringDuty::ListKernels)
        hideTwins(data);
    if (duty != SteeringDuty::ReleaseContext)
        return;
    // Each of these calls has one parameter.
    const std::string_view name = data.functionName;
    if (name.starts_with("cuCtxDestroy"))
        forgetContext(*static_cast<const CUcontext*>(data.functionParams));
    else if (name.starts_with("cuDevicePrimaryCtxReset"))
        forgetPrimaryContext(*static_cast<const CUdevice*>(data.functionParams));
    else
        forgetUnlessActive(*static_cast<const CUdevice*>(data.functionParams));
}

} // namespace qs::tap
