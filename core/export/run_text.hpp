#pragma once

// Plain text for a terminal or the clipboard.

#include "core/model/run.hpp"

namespace qs {

std::string runText(const Run& run);
std::string factsText(const Machine& machine);

/// "cuda:0, NVIDIA H100", with a warning in capitals if it is simulated.
std::string deviceTitle(const Machine& machine);

/// Why a segment ended, where that was not the user's doing. Otherwise empty.
std::string_view endingNote(const Segment& segment);

} // namespace qs
