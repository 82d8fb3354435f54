#pragma once

#include "core/base/time.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace qs {

enum class FactSource { Measured, Read, Assumed, Unknown };
constexpr auto enumNames(FactSource) {
    return std::to_array<std::string_view>({"measured", "read", "assumed", "unknown"});
}

struct Fact {
    std::string id;
    std::string label;
    std::string value; ///< Empty when the source is Unknown.
    FactSource source = FactSource::Unknown;
};

inline constexpr Nanos kWindowsLimit = 2s;

struct Watchdog {
    std::optional<Nanos> limit;      ///< Empty: this GPU has no watchdog.
    std::optional<Nanos> configured; ///< The registry's TdrDelay, where it is set.
    bool batched = false;            ///< Several launches may count as one stretch.
    bool battery = false;

    /// The watchdog as a user's --limit makes it: never longer, and with batching assumed.
    [[nodiscard]] Watchdog loweredTo(std::optional<Nanos> asked) const {
        return asked ? Watchdog{std::min(*asked, limit.value_or(*asked)), configured, true, battery} : *this;
    }

    /// This watchdog, or where there is none, a Windows one.
    [[nodiscard]] Watchdog orWindows() const { return limit ? *this : loweredTo(kWindowsLimit); }

    /// Unplugging a laptop can slow its GPU thirtyfold, so a PC with a battery needs the wider margin.
    [[nodiscard]] int marginDivisor() const { return battery ? 40 : 4; }
    /// Advice stays this many times under the margin, since a laptop's clock may drop only after it was given.
    [[nodiscard]] int headroom() const { return battery ? 8 : 1; }
};

struct DeviceEntry {
    std::string id;
    std::string name;
};

struct Machine {
    DeviceEntry device;
    bool simulated = false;
    unsigned cores = 0;
    Watchdog watchdog;
    std::vector<DeviceEntry> gpus;
    std::vector<Fact> facts;
};

} // namespace qs
