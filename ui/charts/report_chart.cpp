#include "ui/charts/report_chart.hpp"

#include "core/analysis/figures/spread.hpp"
#include "ui/theme.hpp"
#include "ui/widgets/banner.hpp"

#include <QBarCategoryAxis>
#include <QBarSeries>
#include <QBarSet>
#include <QCategoryAxis>
#include <QChartView>
#include <QGraphicsLayout>
#include <QLineSeries>
#include <QRegularExpression>
#include <QScatterSeries>
#include <QStackedBarSeries>

namespace qs::ui {
namespace {

/// Qt Charts reads its labels as markup.
QString asMarkup(std::string_view text) {
    return toQt(text).toHtmlEscaped();
}

/// Qt Charts hides a label that would touch its neighbour, so long ones are broken into lines.
QString barLabel(std::string_view text) {
    static const QRegularExpression line(R"(\S.{0,12}(?=\s|$)|\S{13})");
    QStringList lines;
    for (const QRegularExpressionMatch& match : line.globalMatch(toQt(text)))
        lines << match.captured().toHtmlEscaped();
    return lines.join("<br>");
}

/// Times are plotted as logarithms on a plain axis, which lets that axis carry labels with units.
double plotted(double value, Unit unit) {
    return unit == Unit::Micros ? std::log10(std::max(value, 0.1)) + 2 : value;
}

QColor seriesColour(qsizetype index) {
    const Theme& colours = theme();
    const std::array all{colours.gpu,   colours.launch,           colours.cpu,
                         colours.queue, QColor(0x8a, 0x5a, 0x44), QColor(0x3f, 0xb8, 0xd4),
                         colours.clock, QColor(0xd9, 0x6a, 0xa7), QColor(0xb5, 0xa6, 0x42)};
    return all.at(static_cast<std::size_t>(index) % all.size());
}

QCategoryAxis* makeAxis(Unit unit, double least, double most) {
    auto* axis = new QCategoryAxis;
    axis->setLabelsPosition(QCategoryAxis::AxisLabelsPositionOnValue);
    const bool time = unit == Unit::Micros;
    const double decade = std::pow(10, std::floor(std::log10(std::max(most, 4.0) / 2)));
    const double low = time ? std::floor(plotted(least / 1.3, unit)) : 0;
    const double step = time ? std::max(1.0, std::ceil((plotted(most, unit) - low) / 6))
                             : decade * (most / decade > 10  ? 5
                                         : most / decade > 5 ? 2
                                                             : 1);
    const int steps = std::clamp(static_cast<int>(std::ceil((plotted(most, unit) - low) / step - 0.02)), 1, 10);
    axis->setStartValue(low - step);
    for (int index = 0; index <= steps; ++index)
        axis->append(asMarkup(formatValue(time ? std::pow(10, low + index * step - 2) : index * step, unit)),
                     low + index * step);
    axis->setRange(low, low + (steps + 0.03) * step);
    return axis;
}

QAbstractAxis* addLine(QChart& chart, const Report& report, std::size_t column) {
    auto* line = new QLineSeries;
    auto* advised = new QScatterSeries;
    double shortest = 1e300;
    double longest = 0;
    for (const ReportRow& row : report.rows) {
        if (!row.micros || !row.cells[column].value)
            continue;
        const QPointF point(plotted(*row.micros, Unit::Micros),
                            plotted(row.cells[column].value->median, report.columns[column].unit));
        line->append(point);
        if (report.hasAdvisedChunk(row))
            advised->append(point);
        shortest = std::min(shortest, *row.micros);
        longest = std::max(longest, *row.micros);
    }
    chart.addSeries(line);
    chart.addSeries(advised);
    line->setPen(QPen(theme().gpu, 2));
    line->setPointsVisible();
    advised->setColor(theme().safe);
    advised->setMarkerSize(14);
    QCategoryAxis* axis = makeAxis(Unit::Micros, std::min(shortest, longest), longest);
    axis->setTitleText("time of one chunk");
    return axis;
}

/// A chart that is too narrow for their names numbers them as the table does.
QStringList labelsOfJudged(const Report& report) {
    constexpr std::size_t kMostNamed = 4;
    QStringList labels;
    for (const ReportRow& row : report.rows) {
        // A run's settings have numbers of their own.
        const QString number = row.segment ? "#" + QString::number(*row.segment) : QString::number(labels.size() + 1);
        labels << (report.rows.size() > kMostNamed || labels.contains(barLabel(row.label)) ? number
                                                                                           : barLabel(row.label));
    }
    return labels;
}

QAbstractAxis* addJudgedBars(QChart& chart, const Report& report, std::size_t column) {
    auto* bars = new QStackedBarSeries;
    std::map<QRgb, QBarSet*> sets;
    int index = 0;
    for (const ReportRow& row : report.rows) {
        QBarSet*& set = sets[(theme().*Banner::colourOf(row.verdict.value(), row.withCaveat)).rgb()];
        if (set == nullptr) {
            bars->append(set = new QBarSet(""));
            set->append(QList<qreal>(static_cast<qsizetype>(report.rows.size()), 0));
        }
        const std::optional<Spread>& value = row.cells[column].value;
        set->replace(index++, value ? plotted(value->median, report.columns[column].unit) : 0);
    }
    chart.addSeries(bars);
    for (const auto& [colour, set] : sets) {
        set->setColor(colour);
        set->setBorderColor(Qt::transparent);
    }
    for (const auto& [value, colour] :
         {std::pair{report.columns[column].limit, theme().danger}, {report.columns[column].margin, theme().warning}}) {
        if (!value)
            continue;
        auto* line = new QLineSeries;
        line->append({{-0.5, plotted(*value, Unit::Micros)}, {index - 0.5, plotted(*value, Unit::Micros)}});
        chart.addSeries(line);
        line->setPen(QPen(colour, 1.2, Qt::DashLine));
    }
    auto* axis = new QBarCategoryAxis;
    axis->append(labelsOfJudged(report));
    axis->setGridLineVisible(false);
    axis->setTruncateLabels(false);
    return axis;
}

QAbstractAxis* addBars(QChart& chart, const Report& report, std::size_t column) {
    if (report.rows.front().verdict)
        return addJudgedBars(chart, report, column);
    QStringList labels;
    QStringList names;
    for (const ReportRow& row : report.rows) {
        labels << barLabel(row.label);
        names << asMarkup(row.series);
    }
    labels.removeDuplicates();
    names.removeDuplicates();
    auto* bars = new QBarSeries;
    bars->setBarWidth(names.size() > 1 ? 0.85 : 0.55);
    for (const QString& name : names) {
        auto* set = new QBarSet(name);
        set->append(QList<qreal>(labels.size(), 0));
        for (const ReportRow& row : report.rows)
            if (asMarkup(row.series) == name && row.cells[column].value)
                set->replace(static_cast<int>(labels.indexOf(barLabel(row.label))),
                             plotted(row.cells[column].value->median, report.columns[column].unit));
        bars->append(set);
    }
    chart.addSeries(bars);
    for (qsizetype index = 0; index < names.size(); ++index) {
        bars->barSets()[index]->setColor(seriesColour(index));
        bars->barSets()[index]->setBorderColor(Qt::transparent);
    }
    auto* axis = new QBarCategoryAxis;
    axis->append(labels);
    axis->setGridLineVisible(false);
    axis->setTruncateLabels(false);
    axis->setLabelsAngle(labels.size() > 5 ? -90 : 0);
    return axis;
}

} // namespace

QWidget* makeReportChart(const Report& report, std::size_t column, bool withLegend) {
    auto* view = new QChartView(new QChart);
    QChart& chart = *view->chart();
    const bool line = std::ranges::any_of(report.rows, [](const ReportRow& row) { return row.micros.has_value(); });
    double least = 1e300;
    double most = report.columns[column].limit.value_or(0);
    for (const ReportRow& row : report.rows) {
        if (const auto& value = row.cells[column].value; value && (row.micros || !line)) {
            least = std::min(least, value->median);
            most = std::max(most, value->median);
        }
    }
    chart.addAxis(line ? addLine(chart, report, column) : addBars(chart, report, column), Qt::AlignBottom);
    chart.addAxis(makeAxis(report.columns[column].unit, std::min(least, most), most), Qt::AlignLeft);

    const QFont small = smallFont(view->font());
    for (QAbstractAxis* axis : chart.axes()) {
        for (QAbstractSeries* series : chart.series())
            series->attachAxis(axis);
        axis->setLabelsFont(small);
        axis->setTitleFont(small);
        axis->setLabelsColor(theme().faintText);
        axis->setTitleBrush(theme().faintText);
        axis->setGridLineColor(theme().grid);
        axis->setLinePenColor(theme().grid);
    }
    chart.setTitle("<b>" + asMarkup(report.columns[column].title) + (report.simulated ? " (simulated)" : "") + "</b>" +
                   (report.columns[column].limit
                        ? " limit " + asMarkup(formatValue(*report.columns[column].limit, Unit::Micros))
                        : ""));
    chart.setTitleBrush(theme().text);
    chart.setBackgroundBrush(theme().panel);
    chart.setBackgroundRoundness(0);
    chart.setMargins({4, 4, line ? 26 : 8, 0});
    chart.layout()->setContentsMargins(0, 0, 0, 0);
    chart.legend()->setVisible(withLegend && !line && !report.rows.front().series.empty());
    chart.legend()->setAlignment(Qt::AlignRight);
    chart.legend()->setFont(small);
    chart.legend()->setLabelColor(theme().text);
    view->setRenderHint(QPainter::Antialiasing);
    view->setFrameShape(QFrame::NoFrame);
    view->setFocusPolicy(Qt::NoFocus);
    view->setMinimumHeight(170);
    return view;
}

} // namespace qs::ui
