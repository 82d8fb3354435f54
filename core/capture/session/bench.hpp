#pragma once

#include "core/model/report.hpp"
#include "core/model/run.hpp"

namespace qs {

/// One setting's measurement.
struct Trial {
    Segment segment; ///< Without its traces. If the guard ramped up again, this is the last segment.
    Focus focus;     ///< The trial's worst segment.
    /// The guard added waits or ramped up again, or records were lost. Only the worst times count then.
    bool disturbed = false;

    [[nodiscard]] bool refused() const { return segment.endedBy(SegmentEnding::Refused); }
    [[nodiscard]] const Figures& figures() const { return segment.figures; }
    /// In items of mean cost, so that trials on different parts of uneven work can be compared.
    [[nodiscard]] double throughput() const { return segment.close->workDone / toSeconds(segment.span().length()); }
};

/// Where settings are tried, one after another.
class Bench {
public:
    virtual ~Bench() = default;

    virtual Trial measure(const Settings& settings) = 0;
    /// Starts an engine if none is running.
    virtual const Machine& machine() = 0;
    /// The run that holds the latest trials.
    [[nodiscard]] virtual const Run& recorded() const = 0;
    /// `share` is of the current stage.
    virtual void progress(double share, std::string doing) = 0;

    /// Measures again for as long as a clock drop spoils the trial, unless the drop seems to have come to stay.
    Trial measureSteadily(const Settings& settings);
    /// How long the trials took that were thrown away.
    [[nodiscard]] Nanos timeSpoiled() const { return spoiled_; }

protected:
    /// The trial that the segments from `first` on make up.
    static Trial trialFrom(const Run& run, std::size_t runIndex, std::size_t first);

private:
    Nanos spoiled_{};
    Nanos spoiledInARow_{};
};

} // namespace qs
