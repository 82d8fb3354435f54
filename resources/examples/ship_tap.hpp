#pragma once

// All that a product needs in order to ship QueueScope's tap. docs/shipping.md goes through it.

#include <queuescope/status.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

/// Call this before the first CUDA call. The tap is in the folder "queuescope", beside the program.
inline void loadTapWithCuda() {
#ifdef _WIN32
    std::wstring path(32768, L'\0');
    const auto room = static_cast<DWORD>(path.size());
    path.resize(GetModuleFileNameW(nullptr, path.data(), room));
    const std::filesystem::path folder = std::filesystem::path(path).parent_path() / "queuescope";
    // The driver may read the variable as ANSI text, which a folder's short name always is.
    path.resize(room);
    path.resize(GetShortPathNameW(folder.c_str(), path.data(), room));
    _wputenv_s(L"CUDA_INJECTION64_PATH", (path + L"\\queuescope-tap.dll").c_str());
#else
    const std::filesystem::path folder = std::filesystem::read_symlink("/proc/self/exe").parent_path() / "queuescope";
    setenv("CUDA_INJECTION64_PATH", (folder / "queuescope-tap.so").c_str(), 1);
#endif
}

/// Gives whether the program is being steered.
inline bool logSteering(const std::filesystem::path& log) {
    std::string json;
    std::size_t size = 1;
    QueueScopeState state = QUEUESCOPE_NOT_LOADED;
    while (size > json.size()) {
        json.resize(size);
        state = queuescope_status(json.data(), &size);
    }
    std::ofstream(log) << json.c_str();
    return state >= QUEUESCOPE_ACTIVE_WITH_DEFAULTS;
}
