#pragma once

// The stand-in's modules and launches. No code runs. A kernel's arguments are, as far as it has them:
//
//     the microseconds that a block takes; counts, of which each block adds one to its own; and the first block that
//     takes 25 times as long.
//
// `awaitHost` ends as soon as its first count has the highest value, and its blocks' counts follow that one. A pausable
// copy behaves as core/ptx/runtime/protocol.hpp promises, so only a real GPU shows that its PTX does.

#include "core/base/time.hpp"

#include <cuda.h>

#include <string>

namespace qs::stand_in {

inline constexpr int kMultiprocessors = 8;
inline constexpr int kBlocksOnEach = 2;
inline constexpr int kMostThreads = 1024;

/// How far a launch has come. A pausable one keeps this where its control block would be.
struct LaunchProgress {
    Nanos time{};
    std::uint64_t blocks = 0;
};

/// Loads the image as a library on its first use, as the runtime does. With no image, a kernel of one argument.
CUfunction kernelIn(const void* image, const std::string& name);

CUresult libraryGetKernel(CUkernel* kernel, CUlibrary library, const char* name);
CUresult moduleLoad(CUmodule* module, const char* path);
CUresult moduleLoadData(CUmodule* module, const void* image);
CUresult moduleGetFunction(CUfunction* function, CUmodule module, const char* name);
CUresult functionGetModule(CUmodule* module, CUfunction function);
CUresult kernelGetFunction(CUfunction* function, CUkernel kernel);
CUresult functionGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function);
CUresult functionSetAttribute(CUfunction function, CUfunction_attribute attribute, int value);
const char* symbolOf(CUfunction function);

CUresult launchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX,
                      unsigned blockY, unsigned blockZ, unsigned shared, CUstream stream, void** arguments,
                      void** extra);
CUresult launchKernelEx(const CUlaunchConfig* config, CUfunction function, void** arguments, void** extra);
CUresult launchCooperative(const CUlaunchConfig& config, CUfunction function, void** arguments);

} // namespace qs::stand_in
