#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

namespace qs {

/// A library of NVIDIA's. It stays loaded until the process ends, because its threads may still run.
class SystemLibrary {
public:
    enum class Name { Cuda, Nvml };

    /// On Windows only the system folder is searched, so that a DLL beside a download cannot stand in.
    explicit SystemLibrary(Name name);
    /// One of toolkitCandidates.
    explicit SystemLibrary(const std::filesystem::path& path);

    [[nodiscard]] bool isLoaded() const { return handle_ != nullptr; }
    /// The system's error code for a failed load, where the system has such codes.
    [[nodiscard]] std::uint32_t loadError() const { return loadError_; }

    /// Null where the library or the symbol is missing.
    template <class Function>
    Function find(const char* symbol) const {
        return handle_ != nullptr ? reinterpret_cast<Function>(address(symbol)) : nullptr;
    }

private:
    void* address(const char* symbol) const;

    void* handle_;
    std::uint32_t loadError_ = 0;
};

std::vector<std::filesystem::path> loadedModules();

/// From whichever loaded module exports it, or null.
void* findLoadedSymbol(const char* symbol);

enum class ToolkitLibrary { Cupti, Nvrtc, Runtime };

/// CUDA 13's libraries refuse cards before Turing, and what they make needs a driver of their own age.
inline bool suitsCuda13(int architecture, int driverVersion) {
    return architecture >= 75 && driverVersion >= 13000;
}

std::filesystem::path toolkitFolder();

/// Whether the file's name is that of this library of CUDA 12 or 13.
bool isToolkitLibrary(const std::filesystem::path& path, ToolkitLibrary library, int major);

/// Where that library may be, best first: already in this process, in QUEUESCOPE_LIBRARY_DIR, beside the process's
/// CUDA runtime, among those that come with QueueScope, or in a toolkit.
std::vector<std::filesystem::path> toolkitCandidates(ToolkitLibrary library, int major);

/// Loads what the library at this path will later ask for by its bare name, which Windows would not find beside it.
void preloadCompanions(const std::filesystem::path& library);

/// What makes a folder a client kit.
inline constexpr const char* kKitMarker = "queuescope-kit.txt";

/// On Windows, if the PC lacks the Visual C++ runtime that the library needs, takes it from a client kit that has it.
SystemLibrary loadWithRuntime(const std::filesystem::path& library);

/// A form of the path that a program which reads its environment as ANSI text can open.
std::filesystem::path inPlainLetters(const std::filesystem::path& path);

} // namespace qs
