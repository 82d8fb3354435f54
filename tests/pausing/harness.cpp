#include "tests/pausing/harness.hpp"

#include "core/base/error.hpp"
#include "core/base/platform/clock.hpp"

#include <fmt/core.h>

namespace qs::test {
namespace {

const Driver& gpu() {
    return *unguardedGpu();
}

Owned<CUmodule> loadModule(const std::string& image) {
    CUmodule module = nullptr;
    gpu().check(gpu().ModuleLoadData(&module, image.c_str()), "loading a module");
    return {module, gpu().ModuleUnload};
}

CUfunction functionIn(CUmodule module, const std::string& name) {
    CUfunction function = nullptr;
    gpu().check(gpu().ModuleGetFunction(&function, module, name.c_str()), ("finding " + name).c_str());
    return function;
}

std::pair<CUdeviceptr, std::size_t> variableIn(CUmodule module, const std::string& name) {
    std::pair<CUdeviceptr, std::size_t> found;
    gpu().check(gpu().ModuleGetGlobal(&found.first, &found.second, module, name.c_str()), ("finding " + name).c_str());
    return found;
}

Nanos launchAndWait(CUfunction function, KernelLaunch& launch) {
    const Nanos start = monotonicNow();
    gpu().check(gpu().LaunchKernel(function, launch.grid[0], launch.grid[1], launch.grid[2], launch.block[0],
                                   launch.block[1], launch.block[2], launch.dynamicShared, nullptr,
                                   launch.arguments.data(), nullptr),
                "launching");
    gpu().check(gpu().CtxSynchronize(), "running a kernel");
    return monotonicNow() - start;
}

void allowShared(CUfunction function, const KernelLaunch& launch) {
    gpu().check(gpu().FuncSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                       static_cast<int>(launch.dynamicShared)),
                "allowing shared memory");
}

void allowStackFor(CUfunction copy) {
    const auto limit = [] {
        std::size_t bytes = 0;
        gpu().check(gpu().CtxGetLimit(&bytes, CU_LIMIT_STACK_SIZE), "reading the stack's size");
        return bytes;
    };
    static const std::size_t originals = limit();
    const std::size_t needed =
        2 * originals + static_cast<std::size_t>(attributeOf(copy, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES));
    if (needed > limit())
        gpu().check(gpu().CtxSetLimit(CU_LIMIT_STACK_SIZE, needed), "allowing more stack");
}

/// All launches share these, as they would in a steered program.
struct PartMemory {
    PartMemory() { control.clear(); }

    DeviceBuffer control{gpu(), sizeof(ptx::PartControl)};
    MappedBuffer<ptx::PartStatus> status{gpu(), 1};
    std::uint32_t lastPart = 0;
};

} // namespace

const Driver* unguardedGpu() {
    static CUcontext context = nullptr;
    static const std::optional<Driver> driver = []() -> std::optional<Driver> {
        try {
            const Driver opened = openInstalledDriver();
            opened.check(opened.DevicePrimaryCtxRetain(&context, 0), "opening the GPU");
            return opened.attribute(CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT, 0) == 0 ? std::optional(opened)
                                                                                     : std::nullopt;
        } catch (const Error&) {
            return std::nullopt;
        }
    }();
    thread_local const bool isCurrent = driver && driver->CtxSetCurrent(context) == CUDA_SUCCESS;
    return isCurrent ? &*driver : nullptr;
}

std::string gpuArchitecture() {
    return fmt::format("sm_{}{}", gpu().attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0),
                       gpu().attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 0));
}

int attributeOf(CUfunction function, CUfunction_attribute attribute) {
    int value = 0;
    gpu().check(gpu().FuncGetAttribute(&value, attribute, function), "asking about a kernel");
    return value;
}

OriginalModule::OriginalModule(std::string ptx, const std::string& machineCode)
    : ptx_(std::move(ptx)), index_(ptx_), module_(loadModule(machineCode)) {}

CUfunction OriginalModule::function(const std::string& name) const {
    return functionIn(module_.get(), name);
}

std::pair<CUdeviceptr, std::size_t> OriginalModule::variable(const std::string& name) const {
    return variableIn(module_.get(), name);
}

Nanos OriginalModule::run(const std::string& kernel, KernelLaunch launch) const {
    allowShared(function(kernel), launch);
    return launchAndWait(function(kernel), launch);
}

ptx::PausableCopy OriginalModule::copyOf(const std::string& kernel, ptx::CopyOptions options) const {
    options.mostRegisters = ptx::registersAtSameOccupancy(
        static_cast<unsigned>(attributeOf(function(kernel), CU_FUNC_ATTRIBUTE_NUM_REGS)),
        static_cast<unsigned>(gpu().attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR, 0)));
    return ptx::pausableCopyOf(index_, kernel, options);
}

LoadedCopy::LoadedCopy(const OriginalModule& original, const std::string& kernel, ptx::PausableCopy copy,
                       const std::string& image)
    : original_(original), copy_(std::move(copy)), module_(loadModule(image)),
      function_(functionIn(module_.get(), kernel)) {
    if (copy_.mayRecurse)
        allowStackFor(function_);
    std::vector<std::uint64_t> values;
    for (const ptx::Link& link : copy_.links) {
        const CUdeviceptr address = original.variable(link.variable).first;
        values.push_back(link.pointerAt ? downloaded<std::uint64_t>(address + *link.pointerAt, 1).front() : address);
    }
    if (!values.empty())
        upload(variableIn(module_.get(), std::string(ptx::kLinkTable)).first, values);
}

PausedRun LoadedCopy::run(KernelLaunch launch, const Pausing& pausing) const {
    static PartMemory& memory = *new PartMemory;
    allowShared(function_, launch);
    const unsigned threads = launch.block[0] * launch.block[1] * launch.block[2];
    const std::uint64_t blocks = ptx::blocksIn(launch.grid);
    int each = 0;
    gpu().check(gpu().OccupancyMaxActiveBlocksPerMultiprocessor(&each, function_, static_cast<int>(threads),
                                                                launch.dynamicShared),
                "counting resident blocks");
    const auto fit = static_cast<unsigned>(each * gpu().attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 0));
    const auto held = static_cast<unsigned>(std::min<std::uint64_t>(fit, blocks));
    const unsigned slots = pausing.slots.value_or(held + held / 4);
    const unsigned warps = (threads + ptx::SavedLayout::kLanes - 1) / ptx::SavedLayout::kLanes;

    PausedRun run{.savedBytes = copy_.saved ? 2 * copy_.saved->blockBytes(warps, launch.dynamicShared) * slots : 0};
    const DeviceBuffer saved(gpu(), run.savedBytes + 1);
    // Whatever a copy forgets to save comes back as this, and not as a lucky zero.
    gpu().check(gpu().MemsetD8(saved.address(), 0x5A, run.savedBytes), "filling memory");
    gpu().check(gpu().CtxSynchronize(), "filling memory");
    ptx::Part part{.control = memory.control.onDevice<ptx::PartControl>(),
                   .status = memory.status.onDevice(),
                   .saved = saved.onDevice<char>(),
                   .slots = static_cast<std::uint16_t>(slots),
                   .resident = static_cast<std::uint16_t>(held),
                   .grid = ptx::placeOf(launch.grid)};
    launch.arguments.push_back(&part);

    const Nanos start = monotonicNow();
    for (const std::string& name : copy_.constants) {
        const auto [from, bytes] = original_.variable(name);
        gpu().check(gpu().MemcpyDtoDAsync(variableIn(module_.get(), name).first, from, bytes, nullptr),
                    "copying constants");
    }
    volatile ptx::PartStatus& status = *memory.status.onHost();
    status.firstWave = std::min(pausing.firstWave.value_or(held), held);
    const ptx::Grid whole = launch.grid;
    do {
        if (run.parts.size() == pausing.mostParts || memory.lastPart == ptx::kLastPartNumber) {
            memory.control.clear();
            memory.lastPart = 0;
            status.unfinished = 0;
            throw std::runtime_error("The copy does not come to an end.");
        }
        if (copy_.takesWindows && !run.parts.empty()) {
            const ptx::GridWindow window = ptx::nextWindowOn(
                whole, {status.firstUnfinished, status.finishedBlocks + status.pausedBlocks, status.startedBlocks},
                status.firstWave, pausing.spareWaves);
            launch.grid = window.launched;
            part.origin = window.origin;
        }
        part.number = ++memory.lastPart;
        status.budgetNanos = static_cast<std::uint64_t>(pausing.budget().count());
        run.parts.push_back(launchAndWait(function_, launch));
    } while (status.unfinished == part.number);
    run.total = monotonicNow() - start;
    return run;
}

} // namespace qs::test
