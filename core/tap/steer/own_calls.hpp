#pragma once

// Steering calls the driver from inside CUPTI's callbacks, which those calls can enter again.

#include "core/gpu/driver/driver.hpp"

#include <cstdint>

#define QS_STEERING_ENTRY_POINTS(X)                                                                                    \
    X(CtxGetCurrent, 4000)                                                                                             \
    X(CtxGetDevice, 2000)                                                                                              \
    X(CtxGetFlags, 7000)                                                                                               \
    X(CtxGetLimit, 3010)                                                                                               \
    X(CtxSetCurrent, 4000)                                                                                             \
    X(CtxSetLimit, 3010)                                                                                               \
    X(DeviceGetAttribute, 2000)                                                                                        \
    X(DevicePrimaryCtxGetState, 7000)                                                                                  \
    X(DevicePrimaryCtxRelease, 11000)                                                                                  \
    X(DevicePrimaryCtxRetain, 7000)                                                                                    \
    X(EventCreate, 2000)                                                                                               \
    X(EventDestroy, 4000)                                                                                              \
    X(EventQuery, 2000)                                                                                                \
    X(EventRecord, 2000)                                                                                               \
    X(FuncGetAttribute, 2020)                                                                                          \
    X(FuncGetModule, 11000)                                                                                            \
    X(FuncSetAttribute, 9000)                                                                                          \
    X(KernelGetFunction, 12000)                                                                                        \
    X(LaunchKernel, 4000)                                                                                              \
    X(LibraryGetKernel, 12000)                                                                                         \
    X(LinkAddData, 6050)                                                                                               \
    X(LinkComplete, 5050)                                                                                              \
    X(LinkCreate, 6050)                                                                                                \
    X(LinkDestroy, 5050)                                                                                               \
    X(MemAlloc, 3020)                                                                                                  \
    X(MemFree, 3020)                                                                                                   \
    X(MemFreeHost, 2000)                                                                                               \
    X(MemGetInfo, 3020)                                                                                                \
    X(MemHostAlloc, 2020)                                                                                              \
    X(MemHostGetDevicePointer, 3020)                                                                                   \
    X(MemcpyDtoDAsync, 3020)                                                                                           \
    X(MemsetD8Async, 3020)                                                                                             \
    X(ModuleGetFunction, 2000)                                                                                         \
    X(ModuleGetGlobal, 3020)                                                                                           \
    X(ModuleLoadData, 2000)                                                                                            \
    X(ModuleUnload, 2000)                                                                                              \
    X(MemcpyHtoDAsync, 3020)                                                                                           \
    X(OccupancyMaxActiveBlocksPerMultiprocessor, 6050)                                                                 \
    X(PointerGetAttribute, 4000)                                                                                       \
    X(StreamCreate, 2000)                                                                                              \
    X(StreamDestroy, 4000)                                                                                             \
    X(StreamGetCtx, 9020)                                                                                              \
    X(StreamGetFlags, 5050)                                                                                            \
    X(StreamGetPriority, 5050)                                                                                         \
    X(StreamQuery, 2000)                                                                                               \
    X(StreamSynchronize, 2000)                                                                                         \
    X(ThreadExchangeStreamCaptureMode, 10010)

namespace qs::tap {

struct SteeringDriver {
// NOLINTNEXTLINE(bugprone-macro-parentheses): a member name takes none
#define QS_MEMBER(name, version) PFN_cu##name##_v##version name = nullptr;
    QS_STEERING_ENTRY_POINTS(QS_MEMBER)
#undef QS_MEMBER
    PFN_cuCtxSetFlags_v12010 CtxSetFlags = nullptr; ///< Null before CUDA 12.1.
    bool isWhole = true;
};

const SteeringDriver& cuda();

/// Null if the driver lacks it.
void* entryPoint(const char* symbol, int version);

/// While one lives, this thread's calls are not steered, and cannot spoil a capture that any thread has open.
class OwnCalls {
public:
    /// The calls are not recorded, except for the launch of part number `part` of a split launch.
    explicit OwnCalls(std::uint32_t part = 0);
    ~OwnCalls();
    OwnCalls(const OwnCalls&) = delete;
    OwnCalls& operator=(const OwnCalls&) = delete;

    /// The innermost, or null.
    static const OwnCalls* current();
    [[nodiscard]] std::uint32_t part() const { return part_; }

    mutable std::uint64_t recordedKey = 0; ///< Of the part's call, once that has been recorded.

private:
    const OwnCalls* outer_;
    std::uint32_t part_;
    CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

/// An OwnCalls that also makes a context current on this thread while it lives.
class OwnCallsIn : public OwnCalls {
public:
    explicit OwnCallsIn(CUcontext context, std::uint32_t part = 0);
    ~OwnCallsIn();
    OwnCallsIn(const OwnCallsIn&) = delete;
    OwnCallsIn& operator=(const OwnCallsIn&) = delete;

private:
    CUcontext context_;
    CUcontext before_ = nullptr;
};

/// A stream of the current context that waits for no other, for setting things up.
class OwnStream {
public:
    OwnStream() { cuda().StreamCreate(&stream_, CU_STREAM_NON_BLOCKING); }
    ~OwnStream();
    OwnStream(const OwnStream&) = delete;
    OwnStream& operator=(const OwnStream&) = delete;

    /// Gives whether `queue(stream)` succeeded, and then its work too.
    [[nodiscard]] bool run(const auto& queue) const {
        return stream_ != nullptr && queue(stream_) == CUDA_SUCCESS &&
               cuda().StreamSynchronize(stream_) == CUDA_SUCCESS;
    }

private:
    CUstream stream_ = nullptr;
};

// These give 0 where the driver fails.
int attributeOf(CUfunction function, CUfunction_attribute attribute);
/// Of the current context's card.
int cardAttribute(CUdevice_attribute attribute);

} // namespace qs::tap
