#pragma once

// CuPy, Numba, Triton and PyCUDA compile at run time, and hand the driver only machine code.

#include <string>

namespace qs::tap {

/// Whether one of those is loading code on this thread. It runs no Python.
bool isLoadedByPythonCompiler();

/// The PTX or fatbin behind the cubin that this thread has just loaded, or nothing. It runs resources/tap/find_ptx.py,
/// and so may make any call of CUDA's.
std::string imageFromPython(std::string_view cubin);

} // namespace qs::tap
