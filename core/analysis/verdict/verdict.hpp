#pragma once

// The one place where a verdict is made. docs/safety.md gives the rule.

#include "core/analysis/verdict/exposure.hpp"
#include "core/model/report.hpp"

namespace qs {

/// Judges one setting by itself.
Judgement judgeSegment(const Run& run, std::size_t index);

/// Judges one setting as a size to ship. Where the GPU has no watchdog, that of Windows is assumed.
Judgement judgeForShipping(const Run& run, std::size_t index);

/// The one ranking: by verdict, then by caveat, then by how much of the margin is used.
bool isWorse(const Judgement& first, const Judgement& second);

/// Whether a slider only passed through this segment's setting. Such a segment is neither safe nor at risk.
bool wasPassedThrough(const Run& run, std::size_t index);

/// Of the segments from `first` on. Empty if there are none.
std::optional<std::size_t> worstSegment(const Run& run, std::size_t first = 0);

/// The judgement of the worst segment.
Judgement judgeRun(const Run& run);

/// The judgement behind a report of Tune or a check. `run` is the run of the report's focus, or else the last run.
Judgement judgeAnswer(const Report& report, const Run& run);

} // namespace qs
