#pragma once

// Steering calls the driver from inside CUPTI's callbacks, which those calls can enter again.

#include "core/gpu/driver/driver.hpp"

#include <cstdint>

#define QS_STEERING_ENTRY_POINTS(X)                                                                                    \
    X(CtxGetCurrent, 4000)                                                                                             \
    X(CtxGetDevice, 2000)                                                                                              \
    X(CtxGetFlags, 7000)                                                                                               \
    X(CtxSetCurrent, 4000)                                                                                             \
    X(DeviceGet, 2000)                                                                                                 \
    X(DeviceGetAttribute, 2000)                                                                                        \
    X(DeviceGetCount, 2000)                                                                                            \
    X(DevicePrimaryCtxGetState, 7000)                                                                                  \
    X(DevicePrimaryCtxRelease, 11000)                                                                                  \
    X(DevicePrimaryCtxRetain, 7000)                                                                                    \
    X(EventCreate, 2000)                                                                                               \
    X(EventElapsedTime, 2000)                                                                                          \
    X(EventQuery, 2000)                                                                                                \
    X(EventRecord, 2000)                                                                                               \
    X(FuncGetAttribute, 2020)                                                                                          \
    X(FuncGetModule, 11000)                                                                                            \
    X(FuncSetAttribute, 9000)                                                                                          \
    X(KernelGetFunction, 12000)                                                                                        \
    X(LaunchKernel, 4000)                                                                                              \
    X(MemFreeHost, 2000)                                                                                               \
    X(MemHostAlloc, 2020)                                                                                              \
    X(MemHostGetDevicePointer, 3020)                                                                                   \
    X(ModuleGetFunction, 2000)                                                                                         \
    X(ModuleLoadData, 2000)                                                                                            \
    X(ModuleUnload, 2000)                                                                                              \
    X(OccupancyMaxActiveBlocksPerMultiprocessor, 6050)                                                                 \
    X(PointerGetAttribute, 4000)                                                                                       \
    X(StreamCreate, 2000)                                                                                              \
    X(StreamDestroy, 4000)                                                                                             \
    X(StreamGetFlags, 5050)                                                                                            \
    X(StreamQuery, 2000)                                                                                               \
    X(StreamSynchronize, 2000)                                                                                         \
    X(StreamWaitEvent, 3020)                                                                                           \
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
void* entryPoint(const char* symbol, int version, CUdriverProcAddress_flags flags = CU_GET_PROC_ADDRESS_LEGACY_STREAM);

/// While one lives, this thread's calls are not steered, and cannot spoil a capture that any thread has open.
class OwnCalls {
public:
    /// They are recorded only as this part of a split launch.
    explicit OwnCalls(std::uint32_t part = 0);
    ~OwnCalls();
    OwnCalls(const OwnCalls&) = delete;
    OwnCalls& operator=(const OwnCalls&) = delete;

    /// The innermost, or null.
    static const OwnCalls* current();
    [[nodiscard]] std::uint32_t part() const { return part_; }

private:
    const OwnCalls* outer_;
    std::uint32_t part_;
    CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

} // namespace qs::tap
