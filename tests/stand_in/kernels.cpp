#include "tests/stand_in/kernels.hpp"

#include "core/ptx/image/fatbin.hpp"
#include "core/ptx/runtime/protocol.hpp"
#include "tests/stand_in/linker.hpp"
#include "tests/stand_in/traced_calls.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <map>

struct CUfunc_st {
    std::string name;
    std::size_t arguments = 1;
    CUmodule module = nullptr;
    CUfunction function = nullptr; ///< Of a library's kernel, which is no function itself.
    std::atomic<int> mostShared = 48 << 10;
    bool isCopy = false;
    int virtualArchitecture = 0;
};

struct CUmod_st {
    std::map<std::string, CUfunc_st> functions;
    std::map<std::string, CUfunc_st> kernels; ///< Of a library.
};

namespace qs::stand_in {
namespace {

constexpr std::uint64_t kWave = std::uint64_t{kMultiprocessors} * kBlocksOnEach;

std::string ptxIn(const void* image) {
    const auto* bytes = static_cast<const char*>(image);
    if (bytes[0] == '\xB1') // nvcc's wrapper.
        return ptxIn(static_cast<const void* const*>(image)[1]);
    if (bytes[0] == '\177')
        return bytes + kElfHeaderBytes;
    if (!isFatbin({bytes, kFatbinHeaderBytes}))
        return bytes;
    for (const FatbinEntry& entry : fatbinEntries({bytes, fatbinSize({bytes, kFatbinHeaderBytes})}))
        if (entry.kind == FatbinEntry::Kind::Ptx)
            return entry.unpacked().value();
    return "";
}

CUresult load(CUmodule* module, const void* image) {
    const std::string ptx = ptxIn(image);
    const bool isCopy = ptx.find("queuescope_part") != std::string::npos;
    if (isCopy && hasFault("refuses-copies"))
        return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    *module = new CUmod_st;
    const std::string_view keyword = ".entry ";
    for (auto at = ptx.find(keyword); at != std::string::npos; at = ptx.find(keyword, at)) {
        at += keyword.size();
        const std::string name = ptx.substr(at, ptx.find('(', at) - at);
        const std::string list = ptx.substr(at, ptx.find(')', at) - at);
        CUfunc_st& function = (*module)->functions[name];
        CUfunc_st& kernel = (*module)->kernels[name];
        kernel.name = function.name = name;
        kernel.arguments = function.arguments = 1 + static_cast<std::size_t>(std::ranges::count(list, ','));
        kernel.function = &function;
        function.module = *module;
        function.isCopy = isCopy;
        function.virtualArchitecture = std::stoi(ptx.substr(ptx.find(".target sm_") + std::strlen(".target sm_")));
    }
    return CUDA_SUCCESS;
}

/// All of a kernel's own are eight bytes long.
std::vector<const void*> argumentsOf(const cuLaunchKernel_params& launch) {
    std::vector<const void*> arguments;
    for (std::size_t index = 0; index < launch.f->arguments; ++index)
        arguments.push_back(launch.extra != nullptr ? static_cast<const char*>(launch.extra[1]) + 8 * index
                                                    : launch.kernelParams[index]);
    return arguments;
}

/// What a launch does, whether whole or in parts.
struct KernelRun {
    KernelRun(const cuLaunchKernel_params& launch, std::uint64_t itsBlocks)
        : blocks(itsBlocks), launchedBlocks(itsBlocks), awaitsHost(launch.f->name == "awaitHost") {
        std::vector<const void*> arguments = argumentsOf(launch);
        if (launch.f->isCopy) {
            std::memcpy(&part.emplace(), arguments.back(), sizeof(ptx::Part));
            arguments.pop_back();
            const auto [grid, origin] = std::pair(part->grid, part->origin);
            blocks = std::uint64_t{grid.x} * grid.y * grid.z;
            firstLaunched = (std::uint64_t{origin.z} * grid.y + origin.y) * grid.x + origin.x;
        }
        std::array<std::uint64_t, 3> values{0, 0, UINT64_MAX};
        for (std::size_t index = 0; index < arguments.size(); ++index)
            std::memcpy(&values.at(index), arguments[index], sizeof(std::uint64_t));
        blockTime = 1us * values[0];
        counts = reinterpret_cast<unsigned*>(values[1]);
        firstHeavy = values[2];
    }

    /// Until so many of its blocks have ended.
    [[nodiscard]] Nanos timeFor(std::uint64_t count) const {
        constexpr std::uint64_t kHeavier = 25;
        const std::uint64_t heavy = count - std::min(count, firstHeavy);
        const std::uint64_t waves = (count + (kHeavier - 1) * heavy + kWave - 1) / kWave;
        return blockTime * std::max(waves, heavy > 0 ? kHeavier : 1) + 1us;
    }
    [[nodiscard]] std::uint64_t endOfLaunched() const { return firstLaunched + launchedBlocks; }
    [[nodiscard]] bool isReleased() const { return awaitsHost && std::atomic_ref(*counts) == ~0U; }
    LaunchProgress& progress() { return part ? *reinterpret_cast<LaunchProgress*>(part->control) : ownProgress; }

    Nanos start() {
        // Shorter parts would only make the tests slow.
        constexpr Nanos kShortestPart = 1ms;
        const Nanos left = std::max(timeFor(endOfLaunched()) - progress().time, 0ns);
        if (!part)
            return left;
        ptx::PartStatus& status = *part->status;
        std::atomic_ref(status.finishedBlocks) = progress().blocks;
        std::atomic_ref(status.pausedBlocks) = progress().time > 0ns ? std::min(kWave, blocks - progress().blocks) : 0;
        std::atomic_ref(status.firstUnfinished) = progress().blocks;
        std::atomic_ref(status.started) = part->number;
        const std::uint64_t budget = std::atomic_ref(status.budgetNanos);
        if (budget != ptx::kNoDeadline)
            return std::min(left, std::max(Nanos(budget), kShortestPart));
        if (endOfLaunched() < blocks)
            return std::min(left, kShortestPart);
        std::atomic_ref(status.unbounded) = part->number;
        return left;
    }

    void end(Span ran) {
        LaunchProgress& done = progress();
        done.time = isReleased() ? timeFor(endOfLaunched()) : done.time + ran.length();
        for (; done.blocks < endOfLaunched() && timeFor(done.blocks + 1) <= done.time; ++done.blocks)
            if (counts != nullptr && done.blocks >= firstLaunched)
                std::atomic_ref(counts[done.blocks + (awaitsHost ? 1 : 0)]) +=
                    part && hasFault("repeats-blocks") ? 2 : 1;
        if (done.blocks == blocks) {
            done = {};
            return;
        }
        std::atomic_ref(part.value().status->startedBlocks) = std::min(done.blocks + kWave, blocks);
        std::atomic_ref(part->status->unfinished) = part->number;
    }

    std::uint64_t blocks;
    std::uint64_t launchedBlocks;
    std::uint64_t firstLaunched = 0;
    bool awaitsHost;
    Nanos blockTime{};
    unsigned* counts = nullptr;
    std::uint64_t firstHeavy = 0;
    std::optional<ptx::Part> part;
    LaunchProgress ownProgress;
};

CUresult run(const cuLaunchKernel_params& launch, std::uint32_t correlation) {
    static std::atomic<unsigned> partsAsked = 0;
    const std::uint64_t blocks = std::uint64_t{launch.gridDimX} * launch.gridDimY * launch.gridDimZ;
    const CUfunc_st& function = launch.f->function != nullptr ? *launch.f->function : *launch.f;
    if (blocks == 0 || launch.gridDimY > UINT16_MAX || launch.blockDimX > kMostThreads ||
        std::cmp_greater(launch.sharedMemBytes, function.mostShared.load()))
        return CUDA_ERROR_INVALID_VALUE;
    if (function.isCopy && hasFault("fails-parts") && partsAsked++ % 3 == 0)
        return CUDA_ERROR_OUT_OF_MEMORY;
    const auto kernel = std::make_shared<KernelRun>(launch, blocks);
    Submission submission{{.size = blocks, .symbol = symbolOf(launch.f)},
                          {.start = [kernel] { return kernel->start(); },
                           .end = [kernel](Span ran) { kernel->end(ran); },
                           .fillsGpu = blocks >= kWave && !kernel->awaitsHost}};
    if (kernel->awaitsHost)
        submission.operation.isReleased = [kernel] { return kernel->isReleased(); };
    gpu().queue(streamOf(launch.hStream), {&submission, 1}, correlation);
    return CUDA_SUCCESS;
}

cuLaunchKernel_params plain(const CUlaunchConfig& config, CUfunction function, void** arguments, void** extra) {
    return {function,
            config.gridDimX,
            config.gridDimY,
            config.gridDimZ,
            config.blockDimX,
            config.blockDimY,
            config.blockDimZ,
            config.sharedMemBytes,
            config.hStream,
            arguments,
            extra};
}

} // namespace

CUfunction kernelIn(const void* image, const std::string& name) {
    static auto* const mutex = new std::mutex;
    static auto* const libraries = new std::map<const void*, CUmodule>;
    static auto* const kernels = new std::map<std::string, CUfunc_st>;
    const std::scoped_lock lock(*mutex);
    if (image == nullptr) {
        const auto [kernel, isNew] = kernels->try_emplace(name);
        if (isNew)
            kernel->second.name = name;
        return &kernel->second;
    }
    CUmodule& library = (*libraries)[image];
    if (CUfunction function = nullptr; hasFault("cuda-11")) { // Its load has no callback.
        if (library == nullptr)
            load(&library, image);
        moduleGetFunction(&function, library, name.c_str());
        return function;
    }
    if (cuLibraryLoadData_params parameters{reinterpret_cast<CUlibrary*>(&library), image}; library == nullptr)
        traced("cuLibraryLoadData", parameters, [&](auto) { return load(&library, image); });
    return &library->kernels.at(name);
}

CUresult libraryGetKernel(CUkernel* kernel, CUlibrary library, const char* name) {
    std::map<std::string, CUfunc_st>& kernels = reinterpret_cast<CUmodule>(library)->kernels;
    *kernel = kernels.contains(name) ? reinterpret_cast<CUkernel>(&kernels.at(name)) : nullptr;
    return *kernel != nullptr ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

CUresult moduleLoadData(CUmodule* module, const void* image) {
    return traced("cuModuleLoadData", cuModuleLoadData_params{module, image}, [&](auto) {
        gpu().waitFor(gpu().allWork(), true);
        return load(module, image);
    });
}

CUresult moduleLoad(CUmodule* module, const char* path) {
    return traced("cuModuleLoad", cuModuleLoad_params{module, path}, [&](auto) {
        std::ifstream file(path, std::ios::binary);
        return load(module, std::string(std::istreambuf_iterator<char>(file), {}).c_str());
    });
}

CUresult moduleGetFunction(CUfunction* function, CUmodule module, const char* name) {
    return traced("cuModuleGetFunction", cuModuleGetFunction_params{function, module, name}, [&](auto) {
        const auto found = module->functions.find(name);
        if (found == module->functions.end())
            return CUDA_ERROR_NOT_FOUND;
        *function = &found->second;
        return CUDA_SUCCESS;
    });
}

CUresult functionGetModule(CUmodule* module, CUfunction function) {
    *module = function->module;
    return *module != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult kernelGetFunction(CUfunction* function, CUkernel kernel) {
    *function = reinterpret_cast<CUfunction>(kernel)->function;
    return *function != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_HANDLE;
}

CUresult functionGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
    *value = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? kMostThreads : 0;
    if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
        *value = function->mostShared;
    if (attribute == CU_FUNC_ATTRIBUTE_PTX_VERSION)
        *value = function->virtualArchitecture;
    return CUDA_SUCCESS;
}

CUresult functionSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
    if (attribute == CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)
        (function->function != nullptr ? function->function : function)->mostShared = value;
    return CUDA_SUCCESS;
}

const char* symbolOf(CUfunction function) {
    return function->name.c_str();
}

CUresult launchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                      unsigned blockY, unsigned blockZ, unsigned shared, CUstream stream, void** arguments,
                      void** extra) {
    cuLaunchKernel_params launch{function, gridX,  gridY,  gridZ,     blockX, blockY,
                                 blockZ,   shared, stream, arguments, extra};
    return traced(
        "cuLaunchKernel", launch, [&](std::uint32_t id) { return run(launch, id); }, symbolOf(function));
}

CUresult launchKernelEx(const CUlaunchConfig* config, CUfunction function, void** arguments, void** extra) {
    cuLaunchKernelEx_params launch{config, function, arguments, extra};
    return traced(
        "cuLaunchKernelEx", launch,
        [&](std::uint32_t id) { return run(plain(*launch.config, launch.f, launch.kernelParams, launch.extra), id); },
        symbolOf(function));
}

CUresult launchCooperative(const CUlaunchConfig& config, CUfunction function, void** arguments) {
    cuLaunchKernel_params launch = plain(config, function, arguments, nullptr);
    return traced(
        "cuLaunchCooperativeKernel", launch, [&](std::uint32_t id) { return run(launch, id); }, symbolOf(function));
}

} // namespace qs::stand_in
