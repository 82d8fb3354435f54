#pragma once

#include "core/store/replay/recording.hpp"

namespace qs {

/// The verdict, each finding, a few figures, and the code of the first cure. With `details`, also all else that the
/// file holds but single launches.
std::string recordingText(const Recording& recording, bool details);

} // namespace qs
