#pragma once

#include <cuda.h>
#include <cudaTypedefs.h>

#include <functional>
#include <stdexcept>
#include <string>

// Each entry point with the version of its signature. Several have more than one, so each is asked for by version.
#define QS_DRIVER_ENTRY_POINTS(X)                                                                                      \
    X(Init, 2000)                                                                                                      \
    X(DriverGetVersion, 2020)                                                                                          \
    X(GetErrorName, 6000)                                                                                              \
    X(DeviceGetCount, 2000)                                                                                            \
    X(DeviceGet, 2000)                                                                                                 \
    X(DeviceGetName, 2000)                                                                                             \
    X(DeviceGetAttribute, 2000)                                                                                        \
    X(DeviceGetPCIBusId, 4010)                                                                                         \
    X(DeviceGetLuid, 10000)                                                                                            \
    X(DevicePrimaryCtxRetain, 7000)                                                                                    \
    X(DevicePrimaryCtxRelease, 11000)                                                                                  \
    X(DevicePrimaryCtxSetFlags, 11000)                                                                                 \
    X(CtxSetCurrent, 4000)                                                                                             \
    X(CtxGetFlags, 7000)                                                                                               \
    X(CtxSynchronize, 2000)                                                                                            \
    X(ModuleLoadData, 2000)                                                                                            \
    X(ModuleLoadDataEx, 2010)                                                                                          \
    X(ModuleUnload, 2000)                                                                                              \
    X(ModuleGetFunction, 2000)                                                                                         \
    X(OccupancyMaxActiveBlocksPerMultiprocessor, 6050)                                                                 \
    X(MemAlloc, 3020)                                                                                                  \
    X(MemAllocManaged, 6000)                                                                                           \
    X(MemFree, 3020)                                                                                                   \
    X(MemHostAlloc, 2020)                                                                                              \
    X(MemHostGetDevicePointer, 3020)                                                                                   \
    X(MemFreeHost, 2000)                                                                                               \
    X(MemsetD8, 3020)                                                                                                  \
    X(MemcpyHtoD, 3020)                                                                                                \
    X(FuncSetAttribute, 9000)                                                                                          \
    X(MemcpyDtoH, 3020)                                                                                                \
    X(StreamCreate, 2000)                                                                                              \
    X(StreamDestroy, 4000)                                                                                             \
    X(StreamQuery, 2000)                                                                                               \
    X(StreamSynchronize, 2000)                                                                                         \
    X(StreamBeginCapture, 10010)                                                                                       \
    X(StreamEndCapture, 10000)                                                                                         \
    X(EventCreate, 2000)                                                                                               \
    X(EventDestroy, 4000)                                                                                              \
    X(EventRecord, 2000)                                                                                               \
    X(EventQuery, 2000)                                                                                                \
    X(EventSynchronize, 2000)                                                                                          \
    X(LaunchKernel, 4000)                                                                                              \
    X(LaunchHostFunc, 10000)                                                                                           \
    X(GraphInstantiateWithFlags, 11040)                                                                                \
    X(GraphUpload, 11010)                                                                                              \
    X(GraphLaunch, 10000)                                                                                              \
    X(GraphExecDestroy, 10000)                                                                                         \
    X(GraphDestroy, 10000)

// Null in a driver that is too old for them. The simulator lacks some too.
#define QS_OPTIONAL_ENTRY_POINTS(X)                                                                                    \
    X(CtxGetLimit, 3010)                                                                                               \
    X(CtxSetLimit, 3010)                                                                                               \
    X(FuncGetAttribute, 2020)                                                                                          \
    X(MemcpyDtoDAsync, 3020)                                                                                           \
    X(ModuleGetGlobal, 3020)                                                                                           \
    X(TexObjectCreate, 5000)                                                                                           \
    X(FuncGetName, 12030)                                                                                              \
    X(FuncGetParamInfo, 12040)                                                                                         \
    X(ModuleGetFunctionCount, 12040)                                                                                   \
    X(ModuleEnumerateFunctions, 12040)

namespace qs {

class CudaError : public std::runtime_error {
public:
    CudaError(const std::string& message, CUresult result) : std::runtime_error(message), result_(result) {}

    [[nodiscard]] CUresult result() const { return result_; }

private:
    CUresult result_;
};

/// The table of CUDA entry points, filled from the real driver or from the simulator.
struct Driver {
// NOLINTNEXTLINE(bugprone-macro-parentheses): a member name takes none
#define QS_MEMBER(name, version) PFN_cu##name##_v##version name = nullptr;
    QS_DRIVER_ENTRY_POINTS(QS_MEMBER)
#undef QS_MEMBER
// NOLINTNEXTLINE(bugprone-macro-parentheses): a member name takes none
#define QS_MEMBER(name, version) decltype(&cu##name) name = nullptr;
    QS_OPTIONAL_ENTRY_POINTS(QS_MEMBER)
#undef QS_MEMBER

    /// Throws CudaError, saying what the engine was `doing`.
    void check(CUresult result, const char* doing) const {
        if (result != CUDA_SUCCESS)
            fail(result, doing);
    }

    /// For the answer to a query: whether the work has finished. Throws CudaError.
    bool ready(CUresult result) const {
        if (result != CUDA_ERROR_NOT_READY)
            check(result, "asking whether work had finished");
        return result == CUDA_SUCCESS;
    }

    [[nodiscard]] int attribute(CUdevice_attribute attribute, CUdevice device) const;
    [[nodiscard]] std::string errorName(CUresult result) const;

private:
    [[noreturn]] void fail(CUresult result, const char* doing) const;
};

using EntryPointFinder = std::function<void*(const char* symbol, int version)>;

/// Fills the table and initialises CUDA. Throws Error with ExitCode::NoGpu.
Driver openDriver(const EntryPointFinder& find);

/// The same for the NVIDIA driver on this PC.
Driver openInstalledDriver();

} // namespace qs
