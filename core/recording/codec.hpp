#pragma once

// The binary parts of a recording, as docs/recording-format.md lays them out. Every decode throws DamagedData.

#include "core/model/run.hpp"

#include <span>

namespace qs {

inline constexpr std::size_t kBlockLaunches = 4096;

std::string encodeLaunches(std::span<const Launch> launches);
void decodeLaunches(std::string_view bytes, std::vector<Launch>& into);

std::string encodeFixes(std::span<const ClockFix> fixes);
void appendFixes(std::string_view bytes, std::vector<ClockFix>& to);

std::string encodeCounters(std::span<const Counter> counters);
std::vector<Counter> decodeCounters(std::string_view bytes);

std::string encodeSeries(const Series& series);
Series decodeSeries(std::string_view bytes);

} // namespace qs
