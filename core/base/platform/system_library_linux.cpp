#include "core/base/platform/system_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <cstdlib>

namespace qs {
namespace {

std::string fileNameOf(ToolkitLibrary library, int major) {
    constexpr std::array kStems{"libcupti.so.", "libnvrtc.so.", "libcudart.so."};
    return kStems.at(static_cast<std::size_t>(library)) + std::to_string(major);
}

} // namespace

SystemLibrary::SystemLibrary(Name name) : SystemLibrary(name == Name::Cuda ? "libcuda.so.1" : "libnvidia-ml.so.1") {}

SystemLibrary::SystemLibrary(const std::filesystem::path& path)
    : handle_(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) {}

void* SystemLibrary::address(const char* symbol) const {
    return dlsym(handle_, symbol);
}

std::filesystem::path toolkitFolder() {
    for (const char* variable : {"CUDA_PATH", "CUDA_HOME"})
        if (const char* folder = std::getenv(variable))
            return folder;
    return "/usr/local/cuda";
}

std::vector<std::filesystem::path> loadedModules() {
    using Paths = std::vector<std::filesystem::path>;
    Paths loaded;
    dl_iterate_phdr([](dl_phdr_info* info, std::size_t,
                       void* list) { return static_cast<Paths*>(list)->emplace_back(info->dlpi_name), 0; },
                    &loaded);
    return loaded;
}

void* findLoadedSymbol(const char* symbol) {
    return dlsym(RTLD_DEFAULT, symbol);
}

bool isToolkitLibrary(const std::filesystem::path& path, ToolkitLibrary library, int major) {
    return path.filename() == fileNameOf(library, major);
}

std::vector<std::filesystem::path> toolkitCandidates(ToolkitLibrary library, int major) {
    const std::string name = fileNameOf(library, major);
    const std::vector<std::filesystem::path> loaded = loadedModules();
    std::vector<std::filesystem::path> candidates;
    for (const std::filesystem::path& path : loaded)
        if (path.filename() == name)
            candidates.push_back(path);
    if (const char* folder = std::getenv("QUEUESCOPE_LIBRARY_DIR"))
        candidates.push_back(folder / std::filesystem::path(name));
    for (const std::filesystem::path& path : loaded)
        if (path.filename().string().starts_with("libcudart.so"))
            for (const char* folder : {".", "../../cuda_cupti/lib"}) // The second is where pip puts it for CUDA 12.
                candidates.push_back(path.parent_path() / folder / name);
    if (Dl_info self{}; dladdr(reinterpret_cast<void*>(&toolkitFolder), &self) != 0)
        for (const char* folder : {".", "cupti"})
            candidates.push_back(std::filesystem::path(self.dli_fname).parent_path() / folder / name);
    for (const char* folder : {"lib64", "lib", "extras/CUPTI/lib64"})
        candidates.push_back(toolkitFolder() / folder / name);
    candidates.emplace_back(name);
    return candidates;
}

void preloadCompanions(const std::filesystem::path& /*library*/) {}

std::filesystem::path inPlainLetters(const std::filesystem::path& path) {
    return path;
}

SystemLibrary loadWithRuntime(const std::filesystem::path& library) {
    return SystemLibrary(library);
}

} // namespace qs
