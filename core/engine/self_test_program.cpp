#include "core/engine/self_test_program.hpp"

#include "core/base/platform/clock.hpp"
#include "core/base/resource.hpp"
#include "core/gpu/driver/driver.hpp"
#include "core/wire/self_test_program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <span>

namespace qs {

std::string runSelfTestProgram(int ordinal) {
    // So few that every card runs them side by side.
    constexpr unsigned kBlocks = 16;
    constexpr unsigned kThreads = 32;
    const Driver cuda = openInstalledDriver();
    CUdevice device = 0;
    CUcontext context = nullptr;
    cuda.check(cuda.DeviceGet(&device, ordinal), "choosing the GPU");
    cuda.check(cuda.DevicePrimaryCtxRetain(&context, device), "making a context");
    cuda.check(cuda.CtxSetCurrent(context), "making a context");
    CUmodule module = nullptr;
    CUfunction kernel = nullptr;
    cuda.check(cuda.ModuleLoadData(&module, std::string(resource("self-test.ptx")).c_str()), "loading the kernel");
    cuda.check(cuda.ModuleGetFunction(&kernel, module, self_test::kKernel), "loading the kernel");
    void* memory = nullptr;
    CUdeviceptr onDevice = 0;
    cuda.check(cuda.MemHostAlloc(&memory, kBlocks * sizeof(unsigned), CU_MEMHOSTALLOC_DEVICEMAP), "allocating memory");
    cuda.check(cuda.MemHostGetDevicePointer(&onDevice, memory, 0), "allocating memory");
    const std::span counts(static_cast<unsigned*>(memory), kBlocks);
    std::ranges::fill(counts, 0);

    std::uint64_t micros = self_test::kLaunchTime / 1us;
    std::array<void*, 2> arguments{&micros, &onDevice};
    bool isRight = true;
    Nanos longest{};
    Nanos cpu{};
    for (unsigned launch = 1; launch <= self_test::kLaunches; ++launch) {
        const Nanos began = monotonicNow();
        const Nanos cpuBefore = threadCpuTime().value_or(0ns);
        cuda.check(cuda.LaunchKernel(kernel, kBlocks, 1, 1, kThreads, 1, 1, 0, nullptr, arguments.data(), nullptr),
                   "launching the kernel");
        cuda.check(cuda.StreamSynchronize(nullptr), "waiting for the kernel");
        const Nanos took = monotonicNow() - began;
        isRight = isRight && std::ranges::count(counts, launch) == kBlocks;
        longest = std::max(longest, took);
        // Steering compiles during the first launch.
        cpu += launch > 1 ? threadCpuTime().value_or(0ns) - cpuBefore : 0ns;
    }
    return fmt::format("{} {} {}", isRight ? 1 : 0, toMillis(longest), toMillis(cpu) / (self_test::kLaunches - 1));
}

} // namespace qs
