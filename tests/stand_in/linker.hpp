#pragma once

// The stand-in's linker. Its machine code is an ELF header, and then the text of the PTX.

#include <cuda.h>

#include <cstddef>

namespace qs::stand_in {

inline constexpr std::size_t kElfHeaderBytes = 64;

CUresult linkCreate(unsigned count, CUjit_option* options, void** values, CUlinkState* link);
CUresult linkAddData(CUlinkState link, CUjitInputType type, void* data, std::size_t size, const char* name,
                     unsigned count, CUjit_option* options, void** values);
CUresult linkComplete(CUlinkState link, void** cubin, std::size_t* size);
CUresult linkDestroy(CUlinkState link);

} // namespace qs::stand_in
