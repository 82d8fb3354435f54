#pragma once

#include "ui/charts/chart_frame.hpp"

#include <QPainter>

#include <functional>

namespace qs::ui {

/// One chart's area with its scales, and the ways of drawing on it. Dense data is drawn as filled columns, which
/// is many times faster than stroking a zigzag.
class ChartCanvas {
public:
    ChartCanvas(QPainter& painter, QRect area, Span view, std::function<double(double)> yOf)
        : painter_(painter), area_(area), view_(view), yOf_(std::move(yOf)) {}

    [[nodiscard]] QPainter& painter() const { return painter_; }
    [[nodiscard]] QRect area() const { return area_; }
    [[nodiscard]] Span view() const { return view_; }
    [[nodiscard]] double x(Nanos time) const;
    [[nodiscard]] double y(double value) const;
    /// The same area on a scale of its own, from 0 to `top`.
    [[nodiscard]] ChartCanvas scaledTo(double top) const;

    /// Measurements of single launches: dots, or bars where a column holds several.
    void points(const std::vector<ChartLine>& lines, const QColor& colour, bool joined) const;
    /// The same for microseconds that go on from their point. A long one is drawn as long as it lasts.
    void times(const std::vector<ChartLine>& lines, const QColor& colour, bool joined) const;
    /// At the height of its length in microseconds. One that is too short to be seen becomes a dot.
    void stretch(Span span, const QColor& colour) const;
    /// A value that holds until the next. An invalid `fill` leaves the area under it clear.
    void level(const std::vector<ChartLine>& lines, const QColor& colour, const QColor& fill = {}) const;
    void rule(Span span, double value, const QColor& colour) const;
    void bar(Span span, double top, double height, const QColor& colour) const;

private:
    QPainter& painter_;
    QRect area_;
    Span view_;
    std::function<double(double)> yOf_;
};

} // namespace qs::ui
