#include "ui/charts/chart_canvas.hpp"

#include "ui/theme.hpp"

namespace qs::ui {
namespace {

constexpr double kLineWidth = 2;

} // namespace

double ChartCanvas::x(Nanos time) const {
    // Far-off points are pulled in, because the rasteriser's coordinates overflow.
    return area_.left() + std::clamp(ratio(time - view_.begin, view_.length()), -10.0, 11.0) * area_.width();
}

double ChartCanvas::y(double value) const {
    return std::clamp(yOf_(value), area_.top() - 4.0, static_cast<double>(area_.bottom()));
}

void ChartCanvas::points(const std::vector<ChartLine>& lines, const QColor& colour, bool joined) const {
    QColor faint = colour;
    faint.setAlpha(110);
    painter_.setPen(QPen(faint, 0));
    for (const ChartLine& line : lines) {
        std::optional<QPointF> previous;
        for (const ChartPoint& point : line.points) {
            const double left = x(point.time);
            const double top = y(point.high);
            const double bottom = point.low == point.high ? top : y(point.low);
            const double gap = previous ? left - previous->x() : 100;
            if (joined && previous && gap > kLineWidth)
                painter_.drawLine(*previous, QPointF(left, std::clamp(previous->y(), top, bottom)));
            const double size = gap > 8 ? 4 : kLineWidth;
            painter_.fillRect(QRectF(left - size / 2, top - size / 2, size, bottom - top + size).toRect(), colour);
            previous = QPointF(left, point.last == point.high ? top : y(point.last));
        }
    }
}

void ChartCanvas::level(const std::vector<ChartLine>& lines, const QColor& colour, const QColor& fill) const {
    const QColor swing = theme().tint(colour, 45);
    for (const ChartLine& line : lines) {
        std::optional<int> held;
        for (std::size_t index = 0; index < line.points.size(); ++index) {
            const ChartPoint& point = line.points[index];
            const int left = qRound(x(point.time));
            const int width =
                std::max(1, qRound(x(index + 1 < line.points.size() ? line.points[index + 1].time : line.end)) - left);
            const int last = qRound(y(point.last));
            const int top = std::min(qRound(y(point.high)), held.value_or(last));
            const int bottom = std::max(qRound(y(point.low)), held.value_or(last));
            // A dense stretch that swings between two values is a band, whatever value each bucket ends on.
            const bool band = point.low != point.high && width <= 12;
            const int level = band ? top : last;
            if (fill.isValid())
                painter_.fillRect(left, level, width, area_.bottom() - level + 1, fill);
            painter_.fillRect(left, top - 1, band ? width : 1, bottom - top + 2, band ? swing : colour);
            painter_.fillRect(left, level - 1, width, 2, colour);
            held = band ? std::nullopt : std::optional(last);
        }
    }
}

ChartCanvas ChartCanvas::scaledTo(double top) const {
    return {painter_, area_, view_,
            [area = area_, top](double value) { return area.bottom() - area.height() * value / top; }};
}

void ChartCanvas::times(const std::vector<ChartLine>& lines, const QColor& colour, bool joined) const {
    constexpr double kShortestDrawn = 8;
    bool anyIsLong = false;
    for (const ChartLine& line : lines) {
        for (auto point = line.points.begin(); point != line.points.end(); ++point) {
            // A level that the next point replaces ends there.
            const Nanos end = point->time + scaled(1us, point->high);
            const bool isReplaced = std::next(point) != line.points.end() && std::next(point)->time < end &&
                                    2 * std::next(point)->high > point->high;
            if (!isReplaced && x(end) - x(point->time) >= kShortestDrawn) {
                stretch({point->time, end}, colour);
                anyIsLong = true;
            }
        }
    }
    points(lines, colour, joined && !anyIsLong);
}

void ChartCanvas::stretch(Span span, const QColor& colour) const {
    const int left = qRound(x(span.begin)) - 1;
    painter_.fillRect(left, qRound(y(toMicros(span.length()))) - 1, std::max(qRound(x(span.end)) - left - 2, 3), 3,
                      colour);
}

void ChartCanvas::rule(Span span, double value, const QColor& colour) const {
    const int height = qRound(y(value));
    painter_.setPen(QPen(colour, 0, Qt::DashLine));
    painter_.drawLine(std::max(qRound(x(span.begin)), area_.left()), height,
                      std::min(qRound(x(span.end)), area_.right()), height);
}

void ChartCanvas::bar(Span span, double top, double height, const QColor& colour) const {
    const double left = x(span.begin);
    const double width = x(span.end) - left;
    painter_.fillRect(QRectF(left, top, width > 3 ? width - 1 : std::max(width, 1.0), height).toRect(), colour);
}

} // namespace qs::ui
