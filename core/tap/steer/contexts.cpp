#include "core/tap/steer/contexts.hpp"

namespace qs::tap {

bool hasPrimaryContext(CUdevice device) {
    const OwnCalls own;
    unsigned flags = 0;
    int active = 0;
    return cuda().DevicePrimaryCtxGetState(device, &flags, &active) == CUDA_SUCCESS && active != 0;
}

Context::Context(CUcontext context) : handle(context) {
    const OwnCallsIn own(context);
    CUcontext primary = nullptr;
    if (cuda().CtxGetDevice(&device) == CUDA_SUCCESS && hasPrimaryContext(device) &&
        cuda().DevicePrimaryCtxRetain(&primary, device) == CUDA_SUCCESS)
        cuda().DevicePrimaryCtxRelease(device);
    isPrimary = primary == context;
}

CUevent Context::takeEvent() {
    CUevent event = nullptr;
    if (spareEvents_.empty()) {
        const OwnCalls own;
        return cuda().EventCreate(&event, CU_EVENT_DISABLE_TIMING) == CUDA_SUCCESS ? event : nullptr;
    }
    event = spareEvents_.back();
    spareEvents_.pop_back();
    return event;
}

PartMemory* Context::memoryFor(const void* stream, std::uint64_t savedBytes) {
    PartMemory* best = nullptr;
    for (const std::unique_ptr<PartMemory>& each : memory) {
        const auto isBetter = [&] {
            return best->savedBytes < savedBytes
                       ? each->savedBytes >= best->savedBytes
                       : each->savedBytes >= savedBytes && each->savedBytes < best->savedBytes;
        };
        if (each->canServe(stream) && (best == nullptr || isBetter()))
            best = each.get();
    }
    return best;
}

std::list<std::unique_ptr<PartMemory>> Context::takeIdleMemory(bool onlyWornOut) {
    std::list<std::unique_ptr<PartMemory>> idle;
    for (auto next = memory.begin(); next != memory.end();)
        if (const auto each = next++; (*each)->statusesInUse.none() && (!onlyWornOut || (*each)->isWornOut()))
            idle.splice(idle.end(), memory, each);
    return idle;
}

void Context::beginWait(unsigned schedule) {
    const OwnCalls own;
    if (waits_++ == 0) {
        cuda().CtxGetFlags(&programsFlags_);
        // The driver reports the flag for mapped memory, which is always on, and does not take it back.
        programsFlags_ &= ~static_cast<unsigned>(CU_CTX_MAP_HOST);
    }
    if (cuda().CtxSetFlags != nullptr)
        cuda().CtxSetFlags((programsFlags_ & ~static_cast<unsigned>(CU_CTX_SCHED_MASK)) | schedule);
}

void Context::endWait() {
    if (const OwnCalls own; --waits_ == 0 && cuda().CtxSetFlags != nullptr)
        cuda().CtxSetFlags(programsFlags_);
}

} // namespace qs::tap
