#pragma once

#include "core/analysis/figures/time_queue.hpp"
#include "core/model/run.hpp"

namespace qs {

/// Finds the most GPU time that was submitted and unfinished at once. Work that the guard waited out is counted as
/// still unfinished until one of the settings' own waits covers it, so the peak is that of the settings as asked.
class BacklogTracker {
public:
    explicit BacklogTracker(const SegmentPlan& plan);

    /// Counts the work left over from earlier segments. In a live run `soFar` grows as their launches end.
    void inherit(const Inherited& soFar);

    /// Adds the next launch, and returns the unfinished GPU time including it. `end` is empty if it never finished.
    Nanos add(const Launch& launch, Nanos gpuTime, std::optional<Nanos> end, std::uint64_t deepestQueue, Peak& peak);

private:
    void passTime(Nanos time);
    [[nodiscard]] Nanos asAsked(std::uint64_t deepestQueue) const;

    double queueLaunches_;
    TimeQueue ends_;
    Nanos unfinished_{};
    Nanos inherited_{};
    Nanos total_{};
    Nanos longest_{};
    TimeQueue ownWaits_; ///< When each wait returned, and the total GPU time up to the launch that it awaited.
    Nanos covered_{};
    Nanos totalAtGuardWait_{};
    Nanos waitedOut_{};
};

} // namespace qs
