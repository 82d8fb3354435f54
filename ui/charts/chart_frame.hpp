#pragma once

#include "core/store/replay/chart_data.hpp"

#include <QString>

namespace qs::ui {

struct ChartMark {
    Nanos time{};
    QString label;
    bool alarming = false;
};

/// The exposure that a segment's verdict rests on, which a prediction or a slower card can put above all that ran.
struct JudgedExposure {
    Span span;
    Nanos exposure{};
};

/// Everything that one picture of the charts shows, copied out so that drawing holds no lock.
struct ChartFrame {
    ChartData data;
    std::vector<ChartMark> marks;
    std::vector<JudgedExposure> judged;
    QString itemName = "items";
    bool severalKernels = false;
    Watchdog watchdog;
    Span run;
    Nanos startUpEnd{}; ///< When the work on the GPU began, if that is in view.
    bool simulated = false;
    bool hasCpu = true;
    bool hasSensors = false;
    QString problem; ///< Set if the launches could not be read.
};

/// The time that a run covers.
Span spanOf(const Run& run);

/// From the run's summaries. It reads no file.
ChartFrame makeFrame(const Run& run, Span view, int columns);

} // namespace qs::ui
