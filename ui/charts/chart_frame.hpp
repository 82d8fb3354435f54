#pragma once

#include "core/analysis/chart_data.hpp"

#include <QString>

namespace qs::ui {

struct ChartMark {
    Nanos time{};
    QString label;
    bool alarming = false;
};

/// Everything that one picture of the charts shows, copied out so that drawing holds no lock.
struct ChartFrame {
    ChartData data;
    std::vector<ChartMark> marks;
    std::vector<std::string> kernels;
    Watchdog watchdog;
    Span run;
    bool simulated = false;
    bool hasSensors = false;
    QString problem; ///< Set if the launches could not be read.
};

/// The time that a run covers.
Span spanOf(const Run& run);

ChartFrame makeFrame(const StoredRun& stored, Span view, int columns, bool readLaunches);

} // namespace qs::ui
