#pragma once

#include "core/base/time.hpp"

#include <cstdint>
#include <optional>

namespace qs {

struct Distribution {
    Nanos p50{};
    Nanos p99{};
    Nanos max{};
};

/// The largest of some time, and when in the run it was reached.
struct Peak {
    Nanos value{};
    Nanos at{};

    void offer(Nanos candidate, Nanos when) {
        if (candidate > value)
            *this = {candidate, when};
    }
};

/// Stretches of time of one kind.
struct Tally {
    std::uint64_t count = 0;
    Nanos total{};
    Peak longest;

    void add(Span span) {
        ++count;
        total += span.length();
        longest.offer(span.length(), span.begin);
    }
};

/// What one segment measured. docs/measurements.md says how.
struct Figures {
    std::uint64_t launches = 0;
    std::uint64_t done = 0;
    std::uint64_t cut = 0;
    std::uint64_t untimed = 0; ///< Finished, but their stamps cannot be placed in time.
    std::uint64_t maxQueueDepth = 0;
    double itemsDone = 0;
    Nanos gpuBusy{};
    std::optional<double> cpuPercent;
    Peak longestKernel;
    Peak backlog; ///< GPU time submitted and unfinished, as it would have been without the guard's waits.
    std::optional<Distribution> launch;
    std::optional<Distribution> queueWait;
    std::optional<Distribution> gpu;
    std::optional<Distribution> wake;
    Tally waits;
    Tally guardWaits;
    Tally held;
    std::optional<Nanos> clockError;
};

} // namespace qs
