#pragma once

#include "core/model/run.hpp"

namespace qs {

/// A launch that is shorter fits into one frame of the desktop, with room.
inline constexpr Nanos kSmoothChunk = 8ms;

/// What one setting gave.
struct TradeOffPoint {
    Settings settings;
    Nanos chunk{}; ///< As it was asked for, or else as it was measured.
    std::optional<double> itemsPerSecond;
    std::optional<double> cpuPercent;
    Nanos exposure{};
    Verdict verdict = Verdict::CannotTell;
    bool onCurve = false; ///< It differs from the segment in view only in its chunk.
};

/// Each setting once, by its longest try, in rising size. Only those of the same work as the segment in view, and none
/// where a program chose its own launches.
std::vector<TradeOffPoint> tradeOffOf(const Run& run, std::size_t inView);

/// Empty where the settings name no time.
std::optional<Nanos> askedChunk(const Settings& settings);

/// A slider that only passes through a setting gives it too little time for them.
bool hasSteadyRates(const Segment& segment);

} // namespace qs
