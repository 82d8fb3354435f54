#include "core/tap/steer/bookkeeping.hpp"

#include "core/tap/captures.hpp"
#include "core/tap/steer/steered_call.hpp"

namespace qs::tap {
namespace {

template <class Value>
Value firstParameter(const CUpti_CallbackData& data) {
    return *static_cast<const Value*>(data.functionParams);
}

/// Gives up steering's own memory if the program's allocation could otherwise fail.
void makeRoomFor(std::uint64_t bytes, CUcontext handle, const TapEnter& call) {
    // The driver gives out memory in pages of this size.
    constexpr std::uint64_t kPageBytes = 2 << 20;
    SteeredProcess& process = steeredProcess();
    const std::uint64_t needed = bytes + kPageBytes;
    {
        const Lock lock = process.lock();
        Context* context = process.findContext(handle);
        if (context == nullptr || context->memory.empty())
            return;
        // Asking is slow, so it is done only once half of what was free may have gone.
        if (context->likelyFreeBytes / 2 < needed)
            context->likelyFreeBytes = freeDeviceMemory();
        const bool fits = needed <= context->likelyFreeBytes;
        context->likelyFreeBytes -= std::min(2 * needed, context->likelyFreeBytes);
        // Freeing waits for the GPU, which would spoil a capture and could wait for ever.
        if (fits || anyCaptureIsOpen() || process.scheduler.anyMayWait(context->device))
            return;
    }
    std::list<std::unique_ptr<PartMemory>> idle;
    SteeredCall::afterTurn(scheduler::CallKind::ProcessWide, call, handle, [&](Lock&) {
        Context& context = process.context(handle);
        if (!process.scheduler.anyMayWait(context.device))
            idle = context.takeIdleMemory(false);
    });
    std::ranges::for_each(idle, &PartMemory::free);
}

/// The context that this thread's call may be destroying.
thread_local CUcontext endingContext = nullptr;

/// Null if the call destroys none. It wants the lock.
CUcontext contextEndedBy(const CallRole& role, const CUpti_CallbackData& data) {
    if (role.bookkeeping == Bookkeeping::DestroyContext)
        return firstParameter<CUcontext>(data);
    if (role.bookkeeping != Bookkeeping::DestroyGreenContext)
        return steeredProcess().primaryContextOf(firstParameter<CUdevice>(data));
    const OwnCalls own;
    const auto convert = reinterpret_cast<PFN_cuCtxFromGreenCtx_v12040>(entryPoint("cuCtxFromGreenCtx", 12040));
    CUcontext context = nullptr;
    return convert != nullptr && convert(&context, firstParameter<CUgreenCtx>(data)) == CUDA_SUCCESS ? context
                                                                                                     : nullptr;
}

void finishEnding(const CallRole& role, const CUpti_CallbackData& data, bool succeeded) {
    // Only the last release destroys a primary context.
    const bool isGone = succeeded && (role.bookkeeping != Bookkeeping::ReleasePrimaryContext ||
                                      !hasPrimaryContext(firstParameter<CUdevice>(data)));
    CUcontext context = std::exchange(endingContext, nullptr);
    const Lock lock = steeredProcess().lock();
    steeredProcess().scheduler.finishEnding(reinterpret_cast<std::uintptr_t>(context));
    if (isGone)
        steeredProcess().forgetContext(context);
}

void forgetCode(const void* handle) {
    noteUnloaded(handle);
    Lock lock = steeredProcess().lock();
    const std::vector<std::shared_ptr<KernelCopy>> kernels = steeredProcess().forgetKernels(handle);
    lock.unlock();
    std::ranges::for_each(kernels, &KernelCopy::unload);
}

} // namespace

void keepBooksBefore(const CallRole& role, const CUpti_CallbackData& data, const TapEnter& call) {
    if (role.bookkeeping == Bookkeeping::Allocate) {
        makeRoomFor(role.bytesAllocated(data.functionParams), data.context, call);
    } else if (role.mayEndContext()) {
        const Lock lock = steeredProcess().lock();
        CUcontext context = contextEndedBy(role, data);
        steeredProcess().scheduler.beginEnding(reinterpret_cast<std::uintptr_t>(context));
        endingContext = context;
    }
}

void keepBooksAfter(const CallRole& role, const CUpti_CallbackData& data, bool succeeded) {
    if (role.mayEndContext())
        finishEnding(role, data, succeeded);
    else if (succeeded && role.bookkeeping == Bookkeeping::Unload)
        forgetCode(firstParameter<const void*>(data));
}

} // namespace qs::tap
