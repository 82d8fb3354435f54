#pragma once

#include "core/model/report.hpp"
#include "core/model/run.hpp"

namespace qs {

struct Judgement {
    Verdict verdict = Verdict::CannotTell;
    std::string sentence;
    bool withCaveat = false; ///< Safe, but with a warning in its sentence that a green light would hide.
};

/// The most that the watchdog could count as one stretch. For a refused chunk, the prediction.
std::optional<Peak> exposureOf(const Segment& segment);

/// The most work that the settings, as asked, leave unfinished at once.
Peak backlogOf(const Segment& segment);

/// Whether the run may have ended before the worst that its settings lead to.
bool missedItsWorst(const Segment& segment);

/// A short run may have missed the costliest chunks, so these two count their prediction as well as what was measured.
Nanos worstChunkOf(const Segment& segment);
Nanos worstExposureOf(const Segment& segment, const Watchdog& watchdog);

/// "At risk", if that worst exposure is too close to the limit.
std::optional<Judgement> predictedRisk(const Segment& segment);

/// Exposure must stay under this to be safe.
std::optional<Nanos> safeExposure(const Watchdog& watchdog);

/// Judges one setting by itself.
Judgement judgeSegment(const Run& run, std::size_t index);

/// The judgement of the worst segment.
Judgement judgeRun(const Run& run);

} // namespace qs
