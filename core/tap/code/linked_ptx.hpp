#pragma once

// The PTX that the program has turned into machine code with the driver's linker.

#include "core/gpu/driver/driver.hpp"

#include <string>

namespace qs::tap {

/// Empty `ptx` stands for any other code, or for an option under which a copy would round differently. A link of more
/// than one input has no PTX: their private variables could share a name.
void noteLinkInput(CUlinkState link, std::string_view ptx);
void noteLinkCompleted(CUlinkState link, std::string_view cubin);
void noteLinkDestroyed(CUlinkState link);

/// Empty unless a recent link made this cubin.
std::string ptxLinkedInto(std::string_view cubin);

} // namespace qs::tap
