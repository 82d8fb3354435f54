#include "core/platform/system_library.hpp"

#include <dlfcn.h>

namespace qs {

SystemLibrary::SystemLibrary(Name name)
    : handle_(dlopen(name == Name::Cuda ? "libcuda.so.1" : "libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL)) {}

void* SystemLibrary::address(const char* symbol) const {
    return dlsym(handle_, symbol);
}

} // namespace qs
