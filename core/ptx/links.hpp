#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace qs::ptx {

/// The copy's table of links, one 64-bit value each. Whoever loads the copy fills it from the original's module.
inline constexpr std::string_view kLinkTable = "queuescope_links";

struct Link {
    std::string variable; ///< In the original's module.
    /// If this is set, the value is the function pointer that the variable holds at this offset, and must be read
    /// before the program could change it. Otherwise it is the variable's address.
    std::optional<std::uint64_t> pointerAt{};

    bool operator==(const Link&) const = default;
};

} // namespace qs::ptx
