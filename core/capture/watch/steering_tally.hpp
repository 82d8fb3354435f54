#pragma once

#include "core/capture/watch/tap_tables.hpp"

namespace qs {

/// Keeps a run's SteeringLog from what the taps say. Each `take` throws DamagedData.
class SteeringTally {
public:
    explicit SteeringTally(TapTables& tables) : tables_(tables) {}

    /// `time` is how long the part ran.
    void take(const TapPart& part, Nanos time, EventSink& sink);
    void take(const TapLeftWhole& left, EventSink& sink);
    void take(const TapForecast& told, EventSink& sink);

private:
    SteeredKernel& entryFor(std::uint64_t name, EventSink& sink);
    [[nodiscard]] std::string wordOf(std::uint64_t hash) const;

    TapTables& tables_;
    std::unordered_map<std::uint32_t, std::size_t> places_;
    std::unordered_map<std::uint64_t, Nanos> timesSoFar_; ///< Of the launches that have parts to come.
};

} // namespace qs
