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

/// One point for each setting, from its longest segment, in rising chunk size. Only segments of the same work as
/// segment `inView` count, and none in which a program chose its own launches.
std::vector<TradeOffPoint> tradeOffOf(const Run& run, std::size_t inView);

/// Empty where the settings name no time.
std::optional<Nanos> askedChunk(const Settings& settings);

/// Whether the segment ran long enough to give steady rates. One that a slider only passed through did not.
bool hasSteadyRates(const Segment& segment);

} // namespace qs
