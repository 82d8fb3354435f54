#pragma once

// CUDA 11's runtime loads modules by a private call, which has no callback. Their fatbins are found instead through
// the wrappers that nvcc's host code registers, which lie in the data of the program's files.

#include <string>

namespace qs::tap {

/// The program got this module from a call that has a callback.
void noteModuleSeen(const void* module);
/// The program has asked this module for a function.
void noteModuleUsed(const void* module);
void noteModuleUnloaded(const void* module);

bool wasLoadedUnseen(const void* module);
bool anyWasLoadedUnseen();

/// The fatbin that has this kernel. Empty unless exactly one has it, since it is not known which of several runs.
std::string registeredFatbinWith(const std::string& kernel);

} // namespace qs::tap
