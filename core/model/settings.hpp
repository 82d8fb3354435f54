#pragma once

#include "core/base/time.hpp"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

namespace qs {

/// The work in one launch: the GPU time that it should take, or a count of items.
using Chunk = std::variant<Nanos, std::uint64_t>;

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

/// What one segment runs. core/settings/setting_table.cpp names, explains and bounds each field.
struct Settings {
    std::string workload = "compute";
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
    std::optional<Nanos> limit;
    bool unguarded = false;
    std::optional<std::uint64_t> launches;
    std::optional<Nanos> duration;

    bool operator==(const Settings&) const = default;
};

} // namespace qs
