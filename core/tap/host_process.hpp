#pragma once

// What the tap needs of the process that it is a guest in.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace qs::tap {

/// Captures the calling thread's return addresses, the innermost first, and returns how many.
std::size_t captureReturnAddresses(std::span<void*> addresses);

struct CodePlace {
    std::string module; ///< Its path.
    std::uint64_t offset = 0;
};

/// Empty for code that no file holds.
std::optional<CodePlace> placeOf(void* address);

/// Initialised data of a loaded file that can hold pointers.
struct DataSection {
    std::string module; ///< The file's path.
    const void* start = nullptr;
    std::size_t bytes = 0;
};

std::vector<DataSection> dataSections();

/// A copy, or nothing unless all of it can be read. No address makes this crash.
std::string readOwnMemory(const void* address, std::size_t bytes);

/// The handler runs while the process's other threads are still alive.
void runBeforeExit(void (*handler)());
void runInForkedChild(void (*handler)());
/// Keeps the tap from being unloaded under its own thread.
void stayLoaded();

std::string utf8Of(std::wstring_view text);

/// Empty if the variable is not set.
std::filesystem::path pathInEnvironment(const char* name);

/// Whether this thread is inside a DLL's entry point on Windows. No other thread can start or end meanwhile.
bool holdsLoaderLock();

} // namespace qs::tap
