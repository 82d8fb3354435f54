#include "tests/stand_in/kernels.hpp"

#include "core/ptx/image/fatbin.hpp"
#include "tests/stand_in/traced_calls.hpp"

#include <algorithm>
#include <cstring>
#include <map>

struct CUfunc_st {
    std::string name;
    std::size_t arguments = 1;
    CUmodule module = nullptr;
    CUfunction function = nullptr; ///< Of a library's kernel, which is no function itself.
    int mostShared = 48 << 10;
};

struct CUmod_st {
    std::map<std::string, CUfunc_st> functions;
};

namespace qs::stand_in {
namespace {

constexpr int kMostThreads = 1024;
constexpr std::uint64_t kWave = std::uint64_t{kMultiprocessors} * kBlocksOnEach;

std::string ptxIn(const void* image) {
    const auto* bytes = static_cast<const char*>(image);
    if (bytes[0] == '\xB1') // nvcc's wrapper.
        return ptxIn(static_cast<const void* const*>(image)[1]);
    if (!isFatbin({bytes, kFatbinHeaderBytes}))
        return bytes;
    for (const FatbinEntry& entry : fatbinEntries({bytes, fatbinSize({bytes, kFatbinHeaderBytes})}))
        if (entry.kind == FatbinEntry::Kind::Ptx)
            return entry.unpacked().value();
    return "";
}

CUresult load(CUmodule* module, const void* image) {
    const std::string ptx = ptxIn(image);
    const bool isProgramsTwin =
        ptx.find("_queuescope_part") != std::string::npos && ptx.find("_proof") == std::string::npos;
    if (isProgramsTwin && std::getenv("STAND_IN_REFUSES_TWINS") != nullptr)
        return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    *module = new CUmod_st;
    const std::string_view keyword = ".entry ";
    for (auto at = ptx.find(keyword); at != std::string::npos; at = ptx.find(keyword, at)) {
        at += keyword.size();
        const std::string name = ptx.substr(at, ptx.find('(', at) - at);
        const std::string list = ptx.substr(at, ptx.find(')', at) - at);
        (*module)->functions[name] = {name, 1 + static_cast<std::size_t>(std::ranges::count(list, ',')), *module};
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

/// Returns the time that it takes.
Nanos runBlocks(const cuLaunchKernel_params& launch, std::uint64_t blocks) {
    constexpr std::uint64_t kHeavier = 25;
    std::vector<const void*> arguments = argumentsOf(launch);
    std::array<std::uint32_t, 5> part{0, 1, static_cast<std::uint32_t>(blocks), 1, 1};
    if (launch.f->name.ends_with("_queuescope_part")) {
        std::memcpy(part.data(), arguments.back(), sizeof part);
        arguments.pop_back();
    }
    std::array<std::uint64_t, 3> values{0, 0, UINT64_MAX};
    const std::size_t first = launch.f->name.starts_with("queuescope_proof") ? 1 : 0;
    for (std::size_t index = 0; index < arguments.size(); ++index)
        std::memcpy(&values.at(first + index), arguments[index], sizeof(std::uint64_t));

    const auto [micros, counts, firstHeavy] = values;
    std::uint64_t heavy = 0;
    for (std::uint64_t index = 0; counts != 0 && index < blocks; ++index) {
        const std::uint64_t block = (part[0] + index) * part[1] % (std::uint64_t{part[2]} * part[3] * part[4]);
        ++std::atomic_ref(reinterpret_cast<unsigned*>(counts)[block]);
        heavy += block >= firstHeavy ? 1 : 0;
    }
    const std::uint64_t waves = (blocks + (kHeavier - 1) * heavy + kWave - 1) / kWave;
    return 1us * (micros * std::max(waves, heavy > 0 ? kHeavier : 1) + 1);
}

CUresult run(const cuLaunchKernel_params& launch, std::uint32_t correlation) {
    const std::uint64_t blocks = std::uint64_t{launch.gridDimX} * launch.gridDimY * launch.gridDimZ;
    const CUfunc_st& function = launch.f->function != nullptr ? *launch.f->function : *launch.f;
    if (blocks == 0 || launch.gridDimY > UINT16_MAX || launch.blockDimX > kMostThreads ||
        std::cmp_greater(launch.sharedMemBytes, function.mostShared))
        return CUDA_ERROR_INVALID_VALUE;
    const Work work{
        .time = runBlocks(launch, blocks), .size = blocks, .symbol = symbolOf(launch.f), .fillsGpu = blocks >= kWave};
    gpu().queue(streamOf(launch.hStream), {&work, 1}, correlation);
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
    const auto [kernel, isNew] = kernels->try_emplace(name, CUfunc_st{name});
    if (!isNew || image == nullptr)
        return &kernel->second;
    CUmodule& library = (*libraries)[image];
    if (cuLibraryLoadData_params parameters{.code = image}; library == nullptr)
        traced("cuLibraryLoadData", parameters, [&](auto) { return load(&library, parameters.code); });
    CUfunc_st& function = library->functions.at(name);
    return &(kernel->second = {.name = name, .arguments = function.arguments, .function = &function});
}

CUresult moduleLoadData(CUmodule* module, const void* image) {
    cuModuleLoadData_params parameters{module, image};
    return traced("cuModuleLoadData", parameters, [&](auto) {
        gpu().waitUntil(gpu().idleAt(), true);
        return load(module, parameters.image);
    });
}

CUresult moduleGetFunction(CUfunction* function, CUmodule module, const char* name) {
    const auto found = module->functions.find(name);
    if (found == module->functions.end())
        return CUDA_ERROR_NOT_FOUND;
    *function = &found->second;
    return CUDA_SUCCESS;
}

CUresult moduleGetFunctionCount(unsigned* count, CUmodule module) {
    return traced("cuModuleGetFunctionCount", cuModuleGetFunctionCount_params{count, module},
                  [&](auto) { *count = static_cast<unsigned>(module->functions.size()); });
}

CUresult moduleEnumerateFunctions(CUfunction* functions, unsigned count, CUmodule module) {
    return traced("cuModuleEnumerateFunctions", cuModuleEnumerateFunctions_params{functions, count, module}, [&](auto) {
        auto entry = module->functions.rbegin();
        for (unsigned index = 0; index < count && entry != module->functions.rend(); ++index, ++entry)
            functions[index] = &entry->second;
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
    return CUDA_SUCCESS;
}

CUresult functionGetParameter(CUfunction function, std::size_t index, std::size_t* offset, std::size_t* size) {
    *size = sizeof(std::uint64_t);
    *offset = index * *size;
    return index < function->arguments ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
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
