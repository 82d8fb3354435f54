#pragma once

#include "core/tap/tap.hpp"

namespace qs::tap {

/// The program is about to load code from memory. May change the image to one whose kernels have twins.
void beforeLoad(const CUpti_CallbackData& data, const TapEnter& call);

} // namespace qs::tap
