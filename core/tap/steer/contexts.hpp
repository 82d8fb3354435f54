#pragma once

#include "core/tap/steer/part_memory.hpp"

#include <list>
#include <optional>

namespace qs::tap {

/// Steering's resources in one of the program's contexts. They end with the context. Hold steering's lock to use them.
class Context {
public:
    explicit Context(CUcontext context);

    /// Null if there is none to be had.
    CUevent takeEvent();
    void giveBack(CUevent event) { spareEvents_.push_back(event); }

    /// The smallest that has room for these bytes, or else the largest. Null if none can serve the stream.
    PartMemory* memoryFor(const void* stream, std::uint64_t savedBytes);
    /// Removes and returns the PartMemory that no launch is using.
    std::list<std::unique_ptr<PartMemory>> takeIdleMemory(bool onlyWornOut);

    /// Makes the driver wait in this way, such as CU_CTX_SCHED_BLOCKING_SYNC, until each call has been matched by one
    /// of `endWait`. The context must be current.
    void beginWait(unsigned schedule);
    void endWait();

    CUcontext handle;
    CUdevice device = 0;
    bool isPrimary = false;
    std::list<std::unique_ptr<PartMemory>> memory;
    /// What was free at the last look, less what the program has asked for since.
    std::uint64_t likelyFreeBytes = 0;

private:
    std::vector<CUevent> spareEvents_;
    unsigned waits_ = 0;
    unsigned programsFlags_ = 0;
};

bool hasPrimaryContext(CUdevice device);

} // namespace qs::tap
