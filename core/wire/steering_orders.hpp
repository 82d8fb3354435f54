#pragma once

#include "core/model/settings/steering.hpp"

#include <cstdint>

namespace qs {

/// In a steered program's environment: SteeringOrders::text().
inline constexpr const char* kTapSteeringVariable = "QUEUESCOPE_TAP_STEERING";

/// The controls as the tap follows them. They fit one word, so that it reads them whole and without a lock.
struct Controls {
    Nanos chunk = Steering::kOff;
    Nanos queued = Steering::kOff;
    SteeredSync sync = SteeredSync::Keep;
    std::uint32_t sharePercent = Steering::kWholeShare;

    static Controls of(const Steering& steering, const Watchdog& watchdog);
    static Controls fromWord(std::uint64_t word);
    /// Never 0.
    [[nodiscard]] std::uint64_t word() const;
};

/// What a steered program starts with. Only the controls can change while it runs.
struct SteeringOrders {
    Controls controls;
    Nanos limit{};         ///< The watchdog's, or that of Windows where there is none.
    Nanos longestBudget{}; ///< The longest that a part may be given, whatever its grid.

    static SteeringOrders of(const Steering& steering, const Watchdog& watchdog);
    /// Empty for text that is no such thing.
    static std::optional<SteeringOrders> fromText(const std::string& text);
    [[nodiscard]] std::string text() const;
};

} // namespace qs
