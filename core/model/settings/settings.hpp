#pragma once

#include "core/model/settings/steering.hpp"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

namespace qs {

/// The pacer sizes each launch to take about this long.
struct Adaptive {
    static constexpr Nanos kShortest = 10us;
    static constexpr Nanos kUsual = 10ms;
    static constexpr Nanos kLongest = 1s;

    Nanos target{};

    bool operator==(const Adaptive&) const = default;
};

/// The work in one launch: the GPU time that it should take, or a count of items.
using Chunk = std::variant<Nanos, std::uint64_t, Adaptive>;

/// Empty for a chunk in items.
inline std::optional<Nanos> targetTime(const Chunk& chunk) {
    if (const auto* adaptive = std::get_if<Adaptive>(&chunk))
        return adaptive->target;
    return std::holds_alternative<Nanos>(chunk) ? std::optional(std::get<Nanos>(chunk)) : std::nullopt;
}

/// Twists on the launch loop that only experiments and Tune ask for.
enum class Variant {
    None,
    Spread,         ///< The launches sample the whole range of items evenly.
    WideArguments,  ///< The timer, with 4000 bytes of arguments.
    PlainEvent,     ///< Waits are on an event without the blocking flag.
    NullEventQuery, ///< cuEventQuery(0) after each launch.
    FirstOfSeveral, ///< One stream's kernel is short, and a wait ends with the first stream.
};
constexpr auto enumNames(Variant) {
    return std::to_array<std::string_view>(
        {"none", "spread", "wide-arguments", "plain-event", "null-event-query", "first-of-several"});
}

enum class Flush { None, Stream, Event };
constexpr auto enumNames(Flush) {
    return std::to_array<std::string_view>({"none", "stream", "event"});
}

enum class Memory { Device, Managed };
constexpr auto enumNames(Memory) {
    return std::to_array<std::string_view>({"device", "managed"});
}

inline constexpr Nanos kLongestChunk = 10s;
inline constexpr Nanos kLongestRun = 2h;
inline constexpr std::uint64_t kMostLaunches = 50'000'000;
inline constexpr std::uint64_t kMostItems = 1'000'000'000'000;
inline constexpr std::uint32_t kMostStreams = 16;

/// What one segment runs. core/model/settings/setting_table.cpp names, explains and bounds each field.
struct Settings {
    std::string workload = "compute";
    std::string kernel{}; ///< A description's path, which replaces the workload. A recording has only its base name.
    Chunk chunk = Nanos(2ms);
    std::string sync = "auto";
    std::optional<std::uint64_t> syncEvery = 1; ///< Empty: never.
    std::uint32_t ahead = 0;
    std::uint32_t streams = 1;
    Flush flush = Flush::None;
    Nanos pause{};
    bool graph = false;
    std::uint32_t cpuLoad = 0;
    Memory memory = Memory::Device;
    std::optional<Nanos> limit{};
    bool assumePreemption = false;
    bool unguarded = false;
    std::optional<std::uint64_t> launches{};
    std::optional<Nanos> duration{};
    Variant variant = Variant::None;
    std::optional<Nanos> beside{};      ///< The chunk that a second process is running meanwhile.
    std::optional<Steering> steering{}; ///< Set for a steered program, to which only this and question() apply.

    [[nodiscard]] Question question() const { return {limit, assumePreemption}; }
    [[nodiscard]] bool adaptive() const { return std::holds_alternative<Adaptive>(chunk); }
    bool operator==(const Settings&) const = default;
};

} // namespace qs
