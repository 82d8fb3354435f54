#pragma once

#include "core/base/time.hpp"

#include <cstdint>
#include <string>
#include <string_view>

namespace qs {

/// Reads "2ms", "2 ms", "0.5s", "0,5s", "200us" or "200µs". Throws Error.
Nanos parseDuration(std::string_view text);

/// Whether the text looks like a count, and not like a duration.
bool looksLikeCount(std::string_view text);

/// Reads "4096", "4,096", "4 096", "1e6", "4k" (4000), "4Ki" (4096) or "1.5M". Throws Error.
std::uint64_t parseCount(std::string_view text);

/// Three significant digits, for people: "1.25 ms".
std::string formatDuration(Nanos time);

/// Every digit, in a form that parseDuration reads back: "1250us".
std::string exactDuration(Nanos time);

/// "1,048,576".
std::string formatCount(std::uint64_t count);
/// "4,096 rows", but "1 item", since only the plural is known.
std::string formatItems(std::uint64_t count, std::string_view plural);

std::string_view trimmed(std::string_view text);
std::string lowerCase(std::string_view text);

/// Replaces control characters, so that text from a file or a user cannot steer a terminal or break a line.
std::string printable(std::string_view text);

} // namespace qs
