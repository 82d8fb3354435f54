#include "core/tap/steer/steered_process.hpp"

#include "core/tap/captures.hpp"
#include "core/tap/steer/status.hpp"

namespace qs::tap {

SteeredProcess& steeredProcess() {
    static auto* only = new SteeredProcess;
    return *only;
}

Context& SteeredProcess::context(CUcontext handle) {
    return contexts_.try_emplace(handle, handle).first->second;
}

Context* SteeredProcess::findContext(CUcontext handle) {
    const auto found = contexts_.find(handle);
    return found != contexts_.end() ? &found->second : nullptr;
}

CUcontext SteeredProcess::primaryContextOf(CUdevice device) const {
    const auto found = std::ranges::find_if(
        contexts_, [&](const auto& entry) { return entry.second.isPrimary && entry.second.device == device; });
    return found != contexts_.end() ? found->first : nullptr;
}

const std::shared_ptr<KernelCopy>& SteeredProcess::kernel(CUcontext context, CUfunction launched) {
    std::shared_ptr<KernelCopy>& kernel = kernels_[{context, launched}];
    return kernel ? kernel : kernel = std::make_shared<KernelCopy>(context, launched);
}

void SteeredProcess::forgetContext(CUcontext handle) {
    if (!contexts_.contains(handle))
        return;
    forgetCapturesIn(handle);
    forgetModulesIn(handle);
    scheduler.forgetContext(reinterpret_cast<std::uintptr_t>(handle), monotonicNow());
    std::erase_if(kernels_, [&](const auto& kernel) { return kernel.first.context == handle; });
    contexts_.erase(handle);
}

std::vector<std::shared_ptr<KernelCopy>> SteeredProcess::forgetKernels(const void* loadedAs) {
    std::vector<std::shared_ptr<KernelCopy>> unloaded;
    // It is not known which module a kernel without PTX was in, and its handle may be used again.
    std::erase_if(kernels_, [&](const auto& entry) {
        const void* its = entry.second ? entry.second->loadedAs() : nullptr;
        if (its == loadedAs)
            unloaded.push_back(entry.second);
        return its == loadedAs || its == nullptr;
    });
    scheduler.forgetKernels();
    return unloaded;
}

scheduler::StreamFacts SteeredProcess::factsOfStream(const scheduler::Call& call) {
    scheduler::StreamFacts facts{call.context, call.device, 0, call.stream.handle == kLegacyStream};
    if (call.stream.context != 0)
        return facts;
    const OwnCalls own;
    auto* stream = reinterpret_cast<CUstream>(call.stream.handle);
    unsigned flags = 0;
    cuda().StreamGetFlags(stream, &flags);
    cuda().StreamGetPriority(stream, &facts.priority);
    facts.isBlocking = (flags & CU_STREAM_NON_BLOCKING) == 0;
    if (CUcontext its = nullptr; cuda().StreamGetCtx(stream, &its) == CUDA_SUCCESS) {
        facts.context = reinterpret_cast<std::uintptr_t>(its);
        facts.device = context(its).device;
    }
    return facts;
}

scheduler::StreamState SteeredProcess::stateOf(scheduler::StreamId stream, scheduler::ContextId context) {
    using scheduler::StreamState;
    const OwnCallsIn own(reinterpret_cast<CUcontext>(context));
    if (isClosedByCapture(stream.handle))
        return StreamState::Unknown;
    switch (cuda().StreamQuery(reinterpret_cast<CUstream>(stream.handle))) {
    case CUDA_SUCCESS: return StreamState::Idle;
    case CUDA_ERROR_NOT_READY: return StreamState::Busy;
    // These pass, and taking them for the end would drop the rest of a launch.
    case CUDA_ERROR_OUT_OF_MEMORY:
    case CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED:
    case CUDA_ERROR_STREAM_CAPTURE_IMPLICIT: return StreamState::Unknown;
    default: return StreamState::Failed;
    }
}

bool SteeredProcess::isReached(scheduler::EventHandle event, scheduler::ContextId context) {
    const OwnCallsIn own(reinterpret_cast<CUcontext>(context));
    return cuda().EventQuery(reinterpret_cast<CUevent>(event)) != CUDA_ERROR_NOT_READY;
}

void SteeredProcess::releaseEvent(scheduler::EventHandle event, scheduler::ContextId context) {
    if (Context* its = findContext(reinterpret_cast<CUcontext>(context)))
        its->giveBack(reinterpret_cast<CUevent>(event));
}

scheduler::Readiness SteeredProcess::readinessFor(const scheduler::Call& launch) {
    using scheduler::Readiness;
    const auto& call = static_cast<const LaunchingCall&>(launch);
    if (call.kernel->state() != KernelCopy::State::Loaded || (!call.hasPrepared && !call.kernel->hasStack()))
        return Readiness::NotReady;
    // Whatever else is wrong, preparing would not mend it. beginLaunch finds it.
    const std::optional<Residency> residency = Residency::of(*call.kernel, *call.asked);
    if (!residency)
        return Readiness::Ready;
    const PartMemory* memory = context(call.kernel->context).memoryFor(call.itsStream, residency->savedBytes());
    if (memory == nullptr)
        return Readiness::NotReady;
    return memory->askedBytes >= residency->savedBytes() || call.hasPrepared ? Readiness::Ready
                                                                             : Readiness::WantsMemory;
}

PartLauncher* SteeredProcess::beginLaunch(LaunchingCall& call) {
    const auto leaveWhole = [&](Obstacle obstacle) {
        tellLeftWhole(call.kernel->name().c_str(), {obstacle});
        return nullptr;
    };
    const std::optional<Residency> residency = Residency::of(*call.kernel, *call.asked);
    if (!residency || !call.kernel->hasStack() || isClosedByCapture(call.stream.handle))
        return leaveWhole(Obstacle::CopyUnfit);
    PartMemory* memory = context(call.kernel->context).memoryFor(call.itsStream, residency->savedBytes());
    // A block that waits for another and cannot pause could keep that one from ever starting.
    if (memory == nullptr || (call.kernel->polls() && memory->savedBytes < residency->savedBytes()))
        return leaveWhole(Obstacle::NoMemory);
    return &launchers_
                .try_emplace(call.launch, call.launch, call.kernel, *call.asked, *residency, *memory, call.itsStream)
                .first->second;
}

scheduler::PartState SteeredProcess::newestPartOf(scheduler::LaunchId launch) {
    return launcherOf(launch).newestPart();
}

void SteeredProcess::setBudget(scheduler::LaunchId launch, std::optional<Nanos> budget) {
    launcherOf(launch).setBudget(budget);
}

void SteeredProcess::noteEnd(scheduler::LaunchId launch, scheduler::LaunchEnd end) {
    const auto found = launchers_.find(launch);
    if (found == launchers_.end())
        return;
    const KernelCopy& kernel = found->second.kernel();
    found->second.noteEnd(end);
    if (end == scheduler::LaunchEnd::NeverStarted && !std::exchange(driverIgnoresChanges, true))
        noteInactive("This driver ignores what steering changes in a launch, so no kernel can be split.");
    if (end == scheduler::LaunchEnd::NeverStarted)
        tellLeftWhole(kernel.name().c_str(), {Obstacle::Unproved});
    else if (end == scheduler::LaunchEnd::SteppedAside)
        tellLeftWhole(kernel.name().c_str(), {kernel.polls() ? Obstacle::MayWaitForProgram : Obstacle::HeldUp});
}

} // namespace qs::tap
