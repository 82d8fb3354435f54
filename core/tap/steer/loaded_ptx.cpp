#include "core/tap/steer/loaded_ptx.hpp"

#include "core/tap/code/nvidias_libraries.hpp"
#include "core/tap/code/registered_fatbins.hpp"

namespace qs::tap {
namespace {

struct Loads {
    std::mutex mutex;
    std::map<const void*, std::pair<std::shared_ptr<LoadedPtx>, CUcontext>> modules;
    std::map<const void*, std::shared_ptr<LoadedPtx>> libraries;
};

Loads& loads() {
    static auto* all = new Loads;
    return *all;
}

bool isKernelOf(const void* library, const char* name, CUfunction launched, CUfunction function) {
    CUkernel kernel = nullptr;
    if (cuda().LibraryGetKernel(&kernel, static_cast<CUlibrary>(const_cast<void*>(library)), name) != CUDA_SUCCESS)
        return false;
    if (launched != function)
        return reinterpret_cast<CUfunction>(kernel) == launched;
    CUfunction its = nullptr;
    return cuda().KernelGetFunction(&its, kernel) == CUDA_SUCCESS && its == function;
}

FoundKernel withPtxOfModule(FoundKernel found) {
    const std::scoped_lock lock(loads().mutex);
    if (const auto module = loads().modules.find(found.module); module != loads().modules.end())
        found.ptx = module->second.first;
    found.loadedAs = found.module;
    return found;
}

} // namespace

const LoadedPtx::Parsed* LoadedPtx::sourceOf(CUfunction function) {
    const auto card = static_cast<unsigned>(10 * cardAttribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
                                            cardAttribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR));
    const auto builtFrom = static_cast<unsigned>(attributeOf(function, CU_FUNC_ATTRIBUTE_PTX_VERSION));
    const std::scoped_lock lock(mutex_);
    const auto [entry, isNew] = parsed_.try_emplace({card, builtFrom});
    if (std::optional<ShippedPtx::Source> source = isNew ? shipped_.sourceOf(card, builtFrom) : std::nullopt)
        entry->second.emplace(std::move(*source));
    return entry->second ? &*entry->second : nullptr;
}

void noteLoaded(const void* handle, CUcontext context, std::string_view image) {
    noteUnloaded(handle);
    ShippedPtx shipped(image);
    if (shipped.empty())
        return;
    auto ptx = std::make_shared<LoadedPtx>(std::move(shipped), isCalledByNvidiasLibrary());
    const std::scoped_lock lock(loads().mutex);
    if (context != nullptr)
        loads().modules[handle] = {std::move(ptx), context};
    else
        loads().libraries[handle] = std::move(ptx);
}

void forgetModulesIn(CUcontext context) {
    const std::scoped_lock lock(loads().mutex);
    std::erase_if(loads().modules, [&](const auto& module) { return module.second.second == context; });
}

void noteUnloaded(const void* handle) {
    const std::scoped_lock lock(loads().mutex);
    loads().modules.erase(handle);
    loads().libraries.erase(handle);
}

FoundKernel findKernel(CUfunction launched, const char* name) {
    const OwnCalls own;
    FoundKernel found{.function = launched};
    if (cuda().FuncGetModule(&found.module, launched) != CUDA_SUCCESS &&
        (cuda().KernelGetFunction(&found.function, reinterpret_cast<CUkernel>(launched)) != CUDA_SUCCESS ||
         cuda().FuncGetModule(&found.module, found.function) != CUDA_SUCCESS))
        return {};
    found = withPtxOfModule(found);
    if (found.ptx)
        return found;
    std::unique_lock lock(loads().mutex);
    // Older drivers cannot say which library a kernel is from, and several may have one of its name.
    const auto libraries = loads().libraries;
    lock.unlock();
    for (const auto& [library, ptx] : libraries)
        if (isKernelOf(library, name, launched, found.function))
            return {found.function, found.module, ptx, library};
    if (CUcontext context = nullptr; wasLoadedUnseen(found.module) && cuda().CtxGetCurrent(&context) == CUDA_SUCCESS)
        noteLoaded(found.module, context, registeredFatbinWith(name));
    return withPtxOfModule(found);
}

} // namespace qs::tap
