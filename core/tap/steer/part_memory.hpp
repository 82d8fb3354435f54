#pragma once

#include "core/ptx/runtime/protocol.hpp"
#include "core/tap/steer/own_calls.hpp"

#include <bitset>
#include <memory>

namespace qs::tap {

/// What the parts of a launch share: their control block, room for the blocks that pause, and a status for the host.
///
/// It serves one stream at a time. A launch that has stepped aside may still be queued when the next begins, and its
/// budget must stay as it is, so there are several statuses.
struct PartMemory {
    static constexpr std::size_t kStatuses = 16;

    /// In the current context, with as much of `savedBytes` as the GPU can spare. This can wait for all work on the
    /// GPU. Null if there is no memory.
    static std::unique_ptr<PartMemory> allocate(std::uint64_t savedBytes);
    /// Freeing can also wait for all work on the GPU. Memory that is not freed ends with its context.
    void free() const;

    [[nodiscard]] bool canServe(const void* itsStream) const;
    /// Part numbers never repeat, so memory that has used up half of them serves no new launch.
    [[nodiscard]] bool isWornOut() const { return lastPart > ptx::kLastPartNumber / 2; }
    [[nodiscard]] CUdeviceptr saved() const { return control + sizeof(ptx::PartControl); }

    CUdeviceptr control = 0;
    std::uint64_t savedBytes = 0;
    std::uint64_t askedBytes = 0; ///< Asking again for no more than this would gain nothing.
    ptx::PartStatus* statuses = nullptr;
    CUdeviceptr statusesOnDevice = 0;

    const void* stream = nullptr;
    std::bitset<kStatuses> statusesInUse;
    std::uint32_t lastPart = 0;
};

/// In the current context.
std::uint64_t freeDeviceMemory();

} // namespace qs::tap
