#pragma once

// Plain text for a terminal or the clipboard.

#include "core/analysis/findings/finding.hpp"

namespace qs {

std::string segmentText(const Run& run, std::size_t index);
/// Of every segment.
std::string figuresText(const Run& run);
std::string outcomeText(const Run& run);
std::string factsText(const Machine& machine);

/// "cuda:0, NVIDIA H100", with a warning in capitals if it is simulated.
std::string deviceTitle(const Machine& machine);

/// Its settings, or the program that was watched.
std::string describeSegment(const Segment& segment);

/// A few short lines on what a recording is of: its GPU, system, work and size.
std::vector<std::string> identityLines(const Run& run);

/// Why a segment ended, where that was not the user's doing. Otherwise empty.
std::string_view endingNote(const Segment& segment);

} // namespace qs
