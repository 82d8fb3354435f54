#include "core/tap/steer/host_listener.hpp"

#include "core/tap/call_table.hpp"

namespace qs::tap {
namespace {

/// Empty past the last, and before CUDA 12.4.
std::optional<std::size_t> sizeOfParameter(CUfunction kernel, std::size_t index) {
    // The handle is a module's function or a library's kernel, and only one of these takes it.
    for (const char* name : {"cuFuncGetParamInfo", "cuKernelGetParamInfo"}) {
        const auto describe = reinterpret_cast<PFN_cuFuncGetParamInfo_v12040>(entryPoint(name, 12040));
        std::size_t offset = 0;
        if (std::size_t size = 0; describe != nullptr && describe(kernel, index, &offset, &size) == CUDA_SUCCESS)
            return size;
    }
    return std::nullopt;
}

bool isPinned(CUdeviceptr address) {
    unsigned type = 0;
    return cuda().PointerGetAttribute(&type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address) == CUDA_SUCCESS &&
           type == CU_MEMORYTYPE_HOST;
}

} // namespace

bool mayListenToHost(const cuLaunchKernel_params& launch) {
    if (launch.gridDimX != 1 || launch.gridDimY != 1 || launch.gridDimZ != 1 || launch.kernelParams == nullptr)
        return false;
    const OwnCalls own;
    for (std::size_t index = 0; const std::optional<std::size_t> size = sizeOfParameter(launch.f, index); ++index) {
        if (size == sizeof(CUdeviceptr) && isPinned(wordAt(launch.kernelParams[index], 0)))
            return true;
    }
    return false;
}

} // namespace qs::tap
