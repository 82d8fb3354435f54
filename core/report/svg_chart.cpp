#include "core/report/svg_chart.hpp"

#include "core/analysis/figures/spread.hpp"
#include "core/base/quantity.hpp"

#include <fmt/core.h>

namespace qs {
namespace {

constexpr double kWidth = 760;

/// Times are on a log scale, in whole decades; everything else is linear from zero.
class Scale {
public:
    Scale(Unit unit, double least, double most, double from, double to) : unit_(unit), from_(from), to_(to) {
        if (unit == Unit::Micros) {
            low_ = std::floor(std::log10(std::max(least, 0.1)));
            high_ = std::max(low_ + 1, std::ceil(std::log10(std::max(most, 0.1))));
            step_ = std::ceil((high_ - low_) / 5);
        } else {
            const double decade = std::pow(10, std::floor(std::log10(std::max(most, 2.0) / 2)));
            step_ = std::max(most, 2.0) / decade > 10  ? 5 * decade
                    : std::max(most, 2.0) / decade > 5 ? 2 * decade
                                                       : decade;
            high_ = std::ceil(std::max(most, 2.0) / step_) * step_;
        }
    }

    [[nodiscard]] double at(double value) const {
        return std::lerp(
            from_, to_,
            std::clamp(((unit_ == Unit::Micros ? std::log10(std::max(value, 0.1)) : value) - low_) / (high_ - low_),
                       0.0, 1.0));
    }

    [[nodiscard]] std::vector<double> ticks() const {
        std::vector<double> values;
        for (int index = 0; index < 12 && low_ + index * step_ <= high_; ++index)
            values.push_back(unit_ == Unit::Micros ? std::pow(10, low_ + index * step_) : index * step_);
        return values;
    }

    /// Grid lines across the chart, labelled on its left.
    [[nodiscard]] std::string grid(double left) const {
        std::string svg;
        for (const double tick : ticks())
            svg += fmt::format(
                R"(<path class="grid" d="M{0} {1:.1f}H{2}"/><text x="{3}" y="{4:.1f}" text-anchor="end">{5}</text>)",
                left, at(tick), kWidth - 20, left - 6, at(tick) + 4, formatValue(tick, unit_));
        return svg;
    }

private:
    Unit unit_;
    double from_, to_;
    double low_ = 0, high_ = 1, step_ = 1;
};

std::string framed(const std::string& body, double height) {
    return fmt::format(R"(<svg role="img" viewBox="0 0 {} {}">{}</svg>)", kWidth, height, body);
}

std::string labelBelow(double x, double y, const std::string& text) {
    return fmt::format(R"(<text x="{:.1f}" y="{}" text-anchor="middle">{}</text>)", x, y, text);
}

std::pair<double, double> extremes(const Report& report, std::size_t column, bool onLineOnly) {
    std::pair range{1e300, 0.0};
    for (const ReportRow& row : report.rows)
        if (const auto& value = row.cells[column].value; value && (row.micros || !onLineOnly))
            range = {std::min(range.first, value->low), std::max(range.second, value->high)};
    return {std::min(range.first, range.second), range.second};
}

std::string lineChart(const Report& report, std::size_t column) {
    const auto [least, most] = extremes(report, column, true);
    const Scale y(report.columns[column].unit, least, most, 130, 10);
    double shortest = 1e300;
    double longest = 0;
    for (const ReportRow& row : report.rows) {
        shortest = std::min(shortest, row.micros.value_or(shortest));
        longest = std::max(longest, row.micros.value_or(0));
    }
    const Scale x(Unit::Micros, shortest, longest, 70, kWidth - 20);
    std::string svg = y.grid(70);
    for (const double tick : x.ticks())
        svg += labelBelow(x.at(tick), 148, formatValue(tick, Unit::Micros));
    std::string points;
    for (const ReportRow& row : report.rows) {
        if (const auto& value = row.cells[column].value; value && row.micros) {
            points += fmt::format("{:.1f},{:.1f} ", x.at(*row.micros), y.at(value->median));
            svg += fmt::format(R"(<circle class="data" cx="{:.1f}" cy="{:.1f}" r="{}"/>)", x.at(*row.micros),
                               y.at(value->median), report.hasAdvisedChunk(row) ? 6 : 3);
        }
    }
    return framed(svg + fmt::format(R"(<polyline class="line" points="{}"/>)", points) +
                      labelBelow(kWidth / 2, 165, "time of one launch"),
                  170);
}

std::string barChart(const Report& report, std::size_t column) {
    constexpr double kLeft = 270;
    constexpr double kRow = 17;
    const auto [least, most] = extremes(report, column, false);
    const Unit unit = report.columns[column].unit;
    const Scale x(unit, least / 1.5, most, kLeft, kWidth - 70);
    std::string svg;
    double top = 2;
    for (const ReportRow& row : report.rows) {
        const auto& value = row.cells[column].value;
        if (!value)
            continue;
        svg += fmt::format(
            R"(<text x="{}" y="{}" text-anchor="end">{}</text><rect class="data" x="{}" y="{}" width="{:.1f}" height="12"/>)"
            R"(<path class="spread" d="M{:.1f} {}H{:.1f}"/><text x="{:.1f}" y="{}">{}</text>)",
            kLeft - 6, top + 10, escapedHtml(row.series.empty() ? row.label : row.label + ": " + row.series), kLeft,
            top, x.at(value->median) - kLeft + 1, x.at(value->low), top + 6, x.at(value->high), x.at(value->high) + 6,
            top + 10, formatValue(value->median, unit));
        top += kRow;
    }
    return framed(svg + (unit == Unit::Micros ? labelBelow(kWidth * 0.6, top + 10, "logarithmic scale") : ""),
                  top + 14);
}

} // namespace

std::string escapedHtml(std::string_view text) {
    return QString::fromUtf8(text.data(), static_cast<qsizetype>(text.size())).toHtmlEscaped().toStdString();
}

std::string reportSvg(const Report& report, std::size_t column) {
    return std::ranges::any_of(report.rows, [](const ReportRow& row) { return row.micros.has_value(); })
               ? lineChart(report, column)
               : barChart(report, column);
}

std::string timelineSvg(const std::vector<ChartLine>& lines, Span view, Unit unit, bool level,
                        std::optional<Nanos> limit) {
    double least = limit ? toMicros(*limit) : 1e300;
    double most = limit ? toMicros(*limit) * 1.01 : unit == Unit::Percent ? 100 : 0;
    for (const ChartLine& line : lines) {
        for (const ChartPoint& point : line.points) {
            least = std::min<double>(least, point.low);
            most = std::max<double>(most, point.high);
        }
    }
    const Scale y(unit, std::min(least, most), most, 110, 10);
    const auto x = [&](Nanos time) {
        return std::lerp(70.0, kWidth - 20,
                         std::clamp(ratio(time - view.begin, std::max<Nanos>(view.length(), 1ns)), 0.0, 1.0));
    };
    std::string svg = y.grid(70);
    for (const double micros : Scale(Unit::Count, 0, toMicros(view.length()), 0, 1).ticks())
        if (const Nanos tick = scaled(1us, micros); tick <= view.length())
            svg += labelBelow(x(view.begin + tick), 128, formatDuration(tick));
    if (limit)
        svg += fmt::format(
            R"(<path class="limit" d="M70 {0:.1f}H{1}"/><text class="limit" x="{1}" y="{2:.1f}" text-anchor="end">time limit</text>)",
            y.at(toMicros(*limit)), kWidth - 20, y.at(toMicros(*limit)) + 13);
    for (const ChartLine& line : lines) {
        std::string path;
        for (const ChartPoint& point : line.points)
            path += level && !path.empty()
                        ? fmt::format("H{:.1f}V{:.1f}V{:.1f}V{:.1f}", x(point.time), y.at(point.high), y.at(point.low),
                                      y.at(point.last))
                        : fmt::format("M{:.1f} {:.1f}V{:.1f}", x(point.time), y.at(point.high), y.at(point.low));
        svg += fmt::format(R"(<path class="{}" d="{}{}"/>)", level ? "line" : "line dots", path,
                           level && !path.empty() ? fmt::format("H{:.1f}", x(line.end)) : "");
    }
    return framed(svg, 134);
}

} // namespace qs
