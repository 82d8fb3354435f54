#pragma once

// The parts of a recording that are JSON, where they are not a model type already.

#include "core/recording/run_parts.hpp"

namespace qs {

struct StoredHeader {
    std::string started;
    std::string programVersion;
    Machine machine;
};

struct StoredState {
    RunState state;
    PartCounts counts;
};

struct StoredSegment {
    SegmentPlan plan;
    std::optional<SegmentClose> close;
    Nanos end{};
};

} // namespace qs
