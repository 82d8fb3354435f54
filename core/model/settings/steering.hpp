#pragma once

#include "core/base/named_enum.hpp"
#include "core/model/machine.hpp"

namespace qs {

/// How a steered program waits for the GPU.
enum class SteeredSync : std::uint8_t { Keep, Spin, Yield, Blocking, Poll, Predictive };
constexpr auto enumNames(SteeredSync) {
    return std::to_array<std::string_view>({"keep", "spin", "yield", "blocking", "poll", "predictive"});
}

/// The four controls of a steered program. An empty time gets its default from on().
struct Steering {
    static constexpr Nanos kOff{};
    static constexpr Nanos kLongest = 10s;
    static constexpr std::uint32_t kWholeShare = 100;
    /// With less than the whole share, neither a part nor the queued work is longer than this.
    static constexpr Nanos kLongestWithShare = 8ms;

    std::optional<Nanos> chunk{};
    SteeredSync sync = SteeredSync::Predictive;
    std::optional<Nanos> queued{};
    std::uint32_t sharePercent = kWholeShare; ///< The share of time for which the GPU may be busy.

    /// How many of a queue's slots steering lets a program fill.
    static constexpr unsigned slotsOf(unsigned queueLaunches) { return queueLaunches / 2; }

    /// What a part on the whole grid spends on the blocks that it does not run. As measured on an H100.
    static Nanos timeToPassOver(std::uint64_t blocks) { return fromSeconds(1e-9 * static_cast<double>(blocks)); }

    /// The longest chunk allowed. It is well under the margin, because a part runs a little past its deadline and,
    /// where all queued work counts against one timeout, also waits behind other work.
    static Nanos longestChunk(const Watchdog& watchdog) { return watchdog.margin() / (watchdog.countsPiles() ? 4 : 2); }

    /// A copy with both times filled in, and the chunk cut down to what this watchdog's margin allows. Where there is
    /// no watchdog, the defaults are those for Windows.
    [[nodiscard]] Steering on(const Watchdog& watchdog) const {
        // A longer limit is no reason for parts that make the desktop stutter.
        const Nanos usual = std::min<Nanos>(watchdog.margin() / 5, 100ms);
        Steering filled{chunk.value_or(usual), sync, queued.value_or(2 * usual), sharePercent};
        if (watchdog.limit)
            filled.chunk = std::min(*filled.chunk, longestChunk(watchdog));
        return filled;
    }

    bool operator==(const Steering&) const = default;
};

} // namespace qs
