#pragma once

// Fits text to a terminal. Control characters in it are replaced.

#include <string>
#include <string_view>
#include <vector>

namespace qs {

inline constexpr std::size_t kTextColumns = 100;

/// Cells of text under a header row.
using TextRows = std::vector<std::vector<std::string>>;

/// The first line begins with `lead`, and the others are indented as far.
std::string wrapped(std::string_view text, std::string_view lead = "");
/// A label and its value.
std::string figureLine(std::string_view label, std::string_view value);
/// Lays a table out. Columns that do not fit continue below, with the first column repeated.
std::string tableText(const TextRows& table);
std::string indentedCode(const std::string& code);

} // namespace qs
