#pragma once

#include "core/model/figures.hpp"

#include <map>

namespace qs {

/// Totals for each kernel, and whether its cost per item rises.
class KernelTracker {
public:
    void add(std::uint32_t kernel, std::uint64_t items, Nanos start, Nanos gpuTime);
    /// The worst first.
    [[nodiscard]] std::vector<KernelFigures> figures() const;

private:
    /// A running least-squares fit of log cost against time.
    struct Trend {
        double count = 0, meanX = 0, meanY = 0, xx = 0, xy = 0, yy = 0, firstX = 0, lastX = 0;
    };
    struct Entry {
        KernelFigures figures;
        Trend trend;
    };

    std::map<std::uint32_t, Entry> kernels_;
};

} // namespace qs
