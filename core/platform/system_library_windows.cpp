#include "core/platform/system_library.hpp"

#include <windows.h>

namespace qs {

SystemLibrary::SystemLibrary(Name name)
    : handle_(LoadLibraryExW(name == Name::Cuda ? L"nvcuda.dll" : L"nvml.dll", nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32)) {
}

void* SystemLibrary::address(const char* symbol) const {
    return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), symbol));
}

} // namespace qs
