#include "core/base/platform/system_library.hpp"

#include "core/base/platform/modules_windows.hpp"

#include <algorithm>

namespace qs {
namespace {

std::vector<std::filesystem::path> filesIn(const std::filesystem::path& folder) {
    std::error_code ignored;
    return {std::filesystem::directory_iterator(folder, ignored), {}};
}

} // namespace

SystemLibrary::SystemLibrary(Name name)
    : handle_(LoadLibraryExW(name == Name::Cuda ? L"nvcuda.dll" : L"nvml.dll", nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32)) {
}

SystemLibrary::SystemLibrary(const std::filesystem::path& path)
    : handle_(LoadLibraryExW(std::filesystem::absolute(path).make_preferred().c_str(), nullptr,
                             LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_SYSTEM32)) {
    loadError_ = handle_ == nullptr ? GetLastError() : 0;
}

void* SystemLibrary::address(const char* symbol) const {
    return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), symbol));
}

std::filesystem::path toolkitFolder() {
    const wchar_t* folder = _wgetenv(L"CUDA_PATH");
    return folder != nullptr ? folder : L"";
}

std::vector<std::filesystem::path> loadedModules() {
    std::vector<std::filesystem::path> paths;
    for (HMODULE module : moduleHandles())
        paths.push_back(pathOf(module));
    return paths;
}

void* findLoadedSymbol(const char* symbol) {
    for (HMODULE module : moduleHandles())
        if (const FARPROC found = GetProcAddress(module, symbol))
            return reinterpret_cast<void*>(found);
    return nullptr;
}

bool isToolkitLibrary(const std::filesystem::path& path, ToolkitLibrary library, int major) {
    const std::wstring name = path.filename().wstring();
    if (library == ToolkitLibrary::Nvrtc)
        return name == L"nvrtc64_" + std::to_wstring(major) + L"0_0.dll";
    if (library == ToolkitLibrary::Runtime)
        return name == L"cudart64_" + std::to_wstring(major) + L".dll";
    // CUPTI's file is named by date, not by CUDA's version. cupti64_2025.3 came with CUDA 13.
    return name.starts_with(L"cupti64_") && name.ends_with(L".dll") && (name >= L"cupti64_2025.3") == (major >= 13);
}

std::vector<std::filesystem::path> toolkitCandidates(ToolkitLibrary library, int major) {
    std::vector<std::filesystem::path> candidates;
    std::vector<std::filesystem::path> folders;
    if (const wchar_t* folder = _wgetenv(L"QUEUESCOPE_LIBRARY_DIR"))
        folders.emplace_back(folder);
    for (const std::filesystem::path& module : loadedModules()) {
        if (isToolkitLibrary(module, library, major))
            candidates.push_back(module);
        if (module.filename().wstring().starts_with(L"cudart64_"))
            for (const char* folder : {".", "../../cuda_cupti/bin"}) // The second is where pip puts it for CUDA 12.
                folders.push_back((module.parent_path() / folder).lexically_normal());
    }
    HMODULE self = nullptr;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT,
                       reinterpret_cast<LPCWSTR>(&toolkitFolder), &self);
    folders.push_back(pathOf(nullptr).parent_path());
    folders.push_back(pathOf(self).parent_path());
    folders.push_back(pathOf(self).parent_path() / "cupti");
    if (!toolkitFolder().empty())
        for (const char* folder : {"bin", "bin/x64", "extras/CUPTI/lib64"})
            folders.push_back(toolkitFolder() / folder);

    for (const std::filesystem::path& folder : folders)
        for (const std::filesystem::path& file : filesIn(folder))
            if (isToolkitLibrary(file, library, major))
                candidates.push_back(file);
    return candidates;
}

void preloadCompanions(const std::filesystem::path& library) {
    for (const std::filesystem::path& file : filesIn(library.parent_path()))
        if (file.filename().wstring().starts_with(L"nvrtc-builtins64_") && file.extension() == L".dll")
            static_cast<void>(SystemLibrary(file));
}

SystemLibrary loadWithRuntime(const std::filesystem::path& library) {
    const wchar_t* ours = _wgetenv(L"QUEUESCOPE_LIBRARY_DIR");
    if (const SystemLibrary loaded(library); loaded.loadError() != ERROR_MOD_NOT_FOUND || ours == nullptr)
        return loaded;
    std::vector<std::filesystem::path> folders = filesIn(ours);
    folders.emplace_back(ours);
    for (const std::filesystem::path& folder : folders)
        if (std::error_code ignored; std::filesystem::exists(folder / kKitMarker, ignored))
            for (const char* name : {"vcruntime140.dll", "vcruntime140_1.dll", "msvcp140.dll"})
                static_cast<void>(SystemLibrary(folder / name));
    return SystemLibrary(library);
}

std::filesystem::path inPlainLetters(const std::filesystem::path& path) {
    if (std::ranges::all_of(path.native(), [](wchar_t letter) { return letter < 128; }))
        return path;
    std::wstring folder(32768, L'\0');
    folder.resize(GetShortPathNameW(path.parent_path().c_str(), folder.data(), static_cast<DWORD>(folder.size())));
    return folder.empty() ? path : folder / path.filename();
}

} // namespace qs
