#pragma once

#include "core/store/replay/stored_run.hpp"

namespace qs {

/// The figures of one NVTX range. Its work is what any thread queued while it was open.
struct RangeFigures {
    std::string name;
    std::uint64_t instances = 0;
    Nanos time{};    ///< The time in which the range was open or its work ran.
    Nanos gpuBusy{}; ///< The time for which the GPU ran the range's own work.
    std::optional<double> cpuPercent;
    std::uint64_t launches = 0;
    std::uint64_t copies = 0; ///< Copies and memsets.
    double bytes = 0;
    Nanos waiting{};
    std::vector<KernelFigures> kernels;

    [[nodiscard]] double perSecond(double amount) const { return time > 0ns ? amount / toSeconds(time) : 0; }
};

/// Throws Error, with the names of the ranges that there are, if the run has none of this name.
RangeFigures figuresOfRange(const StoredRun& stored, const std::string& name);

} // namespace qs
