#pragma once

#include <string_view>

namespace qs::tap {

/// Whether the file at this path is one of NVIDIA's libraries of kernels, such as cuBLAS.
bool isNvidiasLibrary(std::string_view path);

/// Whether this thread is inside one.
bool isCalledByNvidiasLibrary();

} // namespace qs::tap
