#include "core/tap/steer/part_memory.hpp"

#include <algorithm>

namespace qs::tap {

std::uint64_t freeDeviceMemory() {
    const OwnCalls own;
    std::size_t free = 0;
    std::size_t total = 0;
    cuda().MemGetInfo(&free, &total);
    return free;
}

std::unique_ptr<PartMemory> PartMemory::allocate(std::uint64_t savedBytes) {
    // The driver needs memory too, for code and for threads' stacks, and makes no call that steering could make room
    // for.
    constexpr std::uint64_t kShareOfFree = 8;
    const OwnCalls own;
    auto memory = std::make_unique<PartMemory>();
    memory->askedBytes = savedBytes;
    memory->savedBytes = std::min(savedBytes, freeDeviceMemory() / kShareOfFree);
    void* statuses = nullptr;
    const bool isAllocated =
        cuda().MemAlloc(&memory->control, sizeof(ptx::PartControl) + memory->savedBytes) == CUDA_SUCCESS &&
        cuda().MemHostAlloc(&statuses, kStatuses * sizeof(ptx::PartStatus), CU_MEMHOSTALLOC_DEVICEMAP) == CUDA_SUCCESS;
    memory->statuses = static_cast<ptx::PartStatus*>(statuses);
    const auto clear = [&](CUstream stream) {
        return cuda().MemsetD8Async(memory->control, 0, sizeof(ptx::PartControl), stream);
    };
    if (isAllocated && cuda().MemHostGetDevicePointer(&memory->statusesOnDevice, statuses, 0) == CUDA_SUCCESS &&
        OwnStream().run(clear))
        return memory;
    memory->free();
    return nullptr;
}

void PartMemory::free() const {
    const OwnCalls own;
    if (control != 0)
        cuda().MemFree(control);
    if (statuses != nullptr)
        cuda().MemFreeHost(statuses);
}

bool PartMemory::canServe(const void* itsStream) const {
    return !isWornOut() && (statusesInUse.none() || (stream == itsStream && !statusesInUse.all()));
}

} // namespace qs::tap
