#pragma once

#include "core/model/run.hpp"

#include <span>
#include <variant>

namespace qs {

/// Empty, a count, a plain number, a time, or a distribution of times.
using MetricValue = std::variant<std::monostate, std::uint64_t, double, Nanos, Distribution>;

/// One figure of a segment, defined once for JSON, the terminal, tables and tooltips.
struct Metric {
    std::string_view key; ///< Its ending gives the unit in JSON: _us, _ms, _pct or _per_s.
    std::string_view label;
    std::string_view meaning;
    MetricValue (*read)(const Segment& segment);
    bool isDistribution = false;

    /// In the unit of its key. Of a distribution, the median.
    [[nodiscard]] std::optional<double> number(const Segment& segment) const;
    [[nodiscard]] double inUnit(Nanos time) const { return key.ends_with("_ms") ? toMillis(time) : toMicros(time); }
    /// For people. What is not known reads "unknown", never 0.
    [[nodiscard]] std::string format(const Segment& segment) const;
};

std::span<const Metric> metrics();
const Metric& metricNamed(std::string_view key);

/// Three significant digits, with k, M or G.
std::string formatRate(double perSecond);

} // namespace qs
