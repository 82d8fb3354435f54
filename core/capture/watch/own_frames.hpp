#pragma once

#include "core/capture/watch/debug_info.hpp"

namespace qs {

/// Its module and file are whole paths, which are never stored. A frame of Python's has no module.
struct ResolvedFrame {
    SourcePlace place;
    std::string module{};
    std::uint64_t offset = 0;
};

/// The file name in a Windows or Linux path, whichever system this runs on.
std::string_view lastPartOf(std::string_view path);

/// Whether the module is the driver, the tap, or a library of NVIDIA, PyTorch or the system.
bool isLibraryModule(std::string_view path);

/// The frames of the program's own code, from its call site outwards. `kernel` is what the call launched, if anything.
std::vector<ResolvedFrame> ownFrames(std::vector<ResolvedFrame> frames, std::string_view kernel);

} // namespace qs
