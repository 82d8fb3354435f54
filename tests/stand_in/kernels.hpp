#pragma once

// The stand-in's modules and launches. No code runs. A kernel's arguments are, as far as it has them:
//
//     the microseconds that a block takes; counts, of which each block adds one to its own; and the first block that
//     takes 25 times as long.
//
// A twin's blocks are those that core/gpu/ptx/twins.hpp promises, so only a real GPU shows that its PTX keeps that.

#include <cuda.h>

#include <string>

namespace qs::stand_in {

inline constexpr int kMultiprocessors = 8;
inline constexpr int kBlocksOnEach = 2;

/// Loads the image as a library on its first use, as the runtime does. With no image, a kernel of one argument.
CUfunction kernelIn(const void* image, const std::string& name);

CUresult moduleLoadData(CUmodule* module, const void* image);
CUresult moduleGetFunction(CUfunction* function, CUmodule module, const char* name);
CUresult moduleGetFunctionCount(unsigned* count, CUmodule module);
CUresult moduleEnumerateFunctions(CUfunction* functions, unsigned count, CUmodule module);
CUresult functionGetModule(CUmodule* module, CUfunction function);
CUresult kernelGetFunction(CUfunction* function, CUkernel kernel);
CUresult functionGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function);
CUresult functionGetParameter(CUfunction function, std::size_t index, std::size_t* offset, std::size_t* size);
CUresult functionSetAttribute(CUfunction function, CUfunction_attribute attribute, int value);
const char* symbolOf(CUfunction function);

CUresult launchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                      unsigned blockY, unsigned blockZ, unsigned shared, CUstream stream, void** arguments,
                      void** extra);
CUresult launchKernelEx(const CUlaunchConfig* config, CUfunction function, void** arguments, void** extra);
CUresult launchCooperative(const CUlaunchConfig& config, CUfunction function, void** arguments);

} // namespace qs::stand_in
