#pragma once

#include "core/engine/loop/ledger.hpp"
#include "core/engine/sizing/budget.hpp"

namespace qs {

/// An idle card lowers its clocks. It is assumed to keep them up for kStaysWarm, and to need kWarmUp to raise them.
inline constexpr Nanos kStaysWarm = 100ms;
inline constexpr Nanos kWarmUp = 80ms;

/// Times single launches outside any segment, announcing each new size first. Every launching method throws
/// Interrupted if mail arrives, and DeadlinePassed.
class Prober {
public:
    struct Interrupted {};
    struct DeadlinePassed {};

    Prober(Gpu& gpu, Work& work, Budget budget);

    /// `predicted` is empty for the very first launch.
    Nanos tryNewSize(std::uint64_t first, std::uint64_t items, std::optional<Nanos> predicted);
    Nanos repeat(std::uint64_t first, std::uint64_t items);
    /// Repeats the last launch for long enough to warm the card.
    void warmUp();
    /// Calls `measure` again if the card's clock changed meanwhile. Returns that clock in MHz, or 0 if it is unknown.
    double atSteadyClock(const std::function<void()>& measure);

private:
    void announce(std::uint64_t items);

    Gpu& gpu_;
    Work& work_;
    Budget budget_;
    Ledger ledger_;
    std::uint64_t launches_ = 0;
    std::uint64_t lastFirst_ = 0;
    std::uint64_t lastItems_ = 0;
    std::optional<Nanos> lastPredicted_;
    Nanos announcedAt_{};
    Nanos nextSample_{};
};

} // namespace qs
