#include "ui/charts/chart_stack.hpp"

#include "core/base/quantity.hpp"
#include "ui/theme.hpp"

#include <QToolTip>

namespace qs::ui {
namespace {

class SecondsTicker final : public QCPAxisTicker {
    double getTickStep(const QCPRange& range) override {
        step_ = QCPAxisTicker::getTickStep(range);
        return step_;
    }

    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override {
        int decimals = 0;
        for (double step = step_; decimals < 9 && std::fabs(step - std::round(step)) > 1e-3 * step; ++decimals)
            step *= 10;
        return QString::number(tick, 'f', decimals) + " s";
    }

    double step_ = 1;
};

class DurationTicker final : public QCPAxisTicker {
    QVector<double> createTickVector(double /*step*/, const QCPRange& range) override {
        const int first = qCeil(std::log10(range.lower) - 1e-6);
        const int last = qFloor(std::log10(range.upper) + 1e-6);
        QVector<double> ticks;
        for (int power = first; power <= last; power += std::max(last - first - 1, 0) / tickCount() + 1)
            ticks << std::pow(10.0, power);
        return ticks;
    }

    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override {
        return toQt(formatDuration(scaled(1us, tick)));
    }
};

class CountTicker final : public QCPAxisTicker {
public:
    explicit CountTicker(const char* unit) : unit_(unit) {}

private:
    double getTickStep(const QCPRange& range) override {
        return std::max(1.0, std::floor(QCPAxisTicker::getTickStep(range)));
    }
    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override {
        return QString::number(tick, 'f', 0) + unit_;
    }

    const char* unit_;
};

} // namespace

class ChartStack::Drawing final : public QCPLayerable {
public:
    explicit Drawing(ChartStack& stack) : QCPLayerable(&stack, "legend"), stack_(stack) {}

private:
    void applyDefaultAntialiasingHint(QCPPainter* painter) const override { painter->setAntialiasing(false); }
    void draw(QCPPainter* painter) override { stack_.drawCharts(*painter); }

    ChartStack& stack_;
};

ChartStack::ChartStack() {
    plotLayout()->clear();
    plotLayout()->setRowSpacing(0);
    // With one buffer in place of three, a frame is cleared and copied once.
    layer("overlay")->setMode(QCPLayer::lmLogical);
    setNotAntialiasedElements(QCP::aeAll);
    QFont small = font();
    small.setPointSizeF(small.pointSizeF() * 0.88);
    for (const ChartKind& kind : chartKinds()) {
        QCPAxisRect* panel = panels_.emplace_back(new QCPAxisRect(this));
        panel->setAutoMargins(QCP::msNone);
        QCPAxis* time = panel->axis(QCPAxis::atBottom);
        QCPAxis* value = panel->axis(QCPAxis::atLeft);
        time->setTicker(QSharedPointer<SecondsTicker>::create());
        time->ticker()->setTickCount(8);
        if (kind.scale == ChartKind::Scale::LogMicros) {
            value->setScaleType(QCPAxis::stLogarithmic);
            value->setTicker(QSharedPointer<DurationTicker>::create());
        } else {
            value->setTicker(QSharedPointer<CountTicker>::create(kind.unit));
        }
        value->setVisible(kind.scale != ChartKind::Scale::None);
        for (QCPAxis* axis : {time, value}) {
            axis->setSubTicks(false);
            axis->setTickLength(0, 0);
            axis->setTickLabelFont(small);
            axis->grid()->setLayer("grid");
            axis->grid()->setZeroLinePen(Qt::NoPen);
        }
    }
    new Drawing(*this);
    setMinimumHeight(300);
    present({}, view_, {});
}

void ChartStack::colourAxes() {
    if (std::exchange(colouredDark_, theme().dark) == theme().dark)
        return;
    setBackground(theme().panel);
    for (const QCPAxisRect* panel : panels_) {
        for (QCPAxis* axis : panel->axes()) {
            axis->setBasePen(axis->orientation() == Qt::Horizontal ? QPen(theme().grid, 0) : QPen(Qt::NoPen));
            axis->setTickPen(Qt::NoPen);
            axis->setTickLabelColor(theme().faintText);
            axis->grid()->setPen(QPen(theme().dark ? theme().grid.darker(115) : theme().grid.lighter(104), 0));
        }
    }
}

void ChartStack::arrange() {
    std::vector<std::size_t> wanted;
    for (std::size_t index = 0; index < panels_.size(); ++index) {
        const ChartKind& kind = chartKinds()[index];
        if (kind.shown(frame_) && (sensorsWanted_ || !kind.optional))
            wanted.push_back(index);
    }
    if (wanted == shown_)
        return;
    for (const std::size_t index : shown_)
        plotLayout()->take(panels_[index]);
    plotLayout()->simplify();
    shown_ = wanted;
    for (QCPAxisRect* panel : panels_)
        panel->setVisible(false);
    const int line = fontMetrics().height();
    int row = 0;
    for (const std::size_t index : shown_) {
        const bool last = index == shown_.back();
        QCPAxisRect* panel = panels_[index];
        panel->setVisible(true);
        panel->setMargins({fontMetrics().horizontalAdvance("100 ms") + 14, line + 8, 14, last ? line + 8 : 2});
        panel->setMinimumSize(50, 16);
        panel->axis(QCPAxis::atBottom)->setTickLabels(last);
        plotLayout()->addElement(row, 0, panel);
        plotLayout()->setRowStretchFactor(row++, chartKinds()[index].height + (last ? 0.2 : 0));
    }
}

void ChartStack::present(ChartFrame frame, Span view, std::optional<Pointer> pointer) {
    frame_ = std::move(frame);
    view_ = view;
    pointer_ = pointer;
    colourAxes();
    arrange();
    for (const std::size_t index : shown_) {
        const ValueRange range = chartKinds()[index].range(frame_);
        QCPAxis* value = panels_[index]->axis(QCPAxis::atLeft);
        value->setRange(range.low, range.high);
        value->ticker()->setTickCount(std::max(1, panels_[index]->height() / 24));
        panels_[index]->axis(QCPAxis::atBottom)->setRange(toSeconds(view.begin), toSeconds(view.end));
    }
    replot(rpQueuedRefresh);
}

QStringList ChartStack::readouts() const {
    QStringList texts;
    for (const std::size_t index : shown_)
        texts << (pointer_ ? chartKinds()[index].readout(frame_, *pointer_) : QString());
    return texts;
}

void ChartStack::drawCharts(QPainter& painter) const {
    const QStringList texts = readouts();
    QFont bold = font();
    bold.setBold(true);
    qsizetype row = 0;
    for (const std::size_t index : shown_) {
        const ChartKind& kind = chartKinds()[index];
        const QCPAxis* value = panels_[index]->axis(QCPAxis::atLeft);
        const QRect area = areaOf(index);
        const QRect header(area.left(), area.top() - fontMetrics().height() - 3, area.width(), fontMetrics().height());
        const QString title = kind.title + QString(frame_.simulated && row == 0 ? " (simulated)" : "");
        painter.setClipping(false);
        painter.setPen(theme().text);
        painter.setFont(bold);
        painter.drawText(header, Qt::AlignLeft, title);
        const QRect beside = header.adjusted(painter.fontMetrics().horizontalAdvance(title) + 12, 2, 0, 0);
        painter.setFont(value->tickLabelFont());
        const QString text = row == 0 && !frame_.problem.isEmpty() ? frame_.problem : texts[row];
        painter.drawText(beside, Qt::AlignRight,
                         painter.fontMetrics().elidedText(text, Qt::ElideRight, beside.width()));
        painter.setPen(theme().faintText);
        if (text.isEmpty())
            painter.drawText(beside, Qt::AlignLeft, kind.legend(frame_));

        painter.setClipRect(area.adjusted(0, -2, 0, 1));
        const ChartCanvas canvas(painter, area, view_, [value](double at) {
            return value->coordToPixel(std::max(at, value->range().lower));
        });
        kind.draw(canvas, frame_);
        drawMarks(painter, canvas, row++ == 0);
    }
}

void ChartStack::drawMarks(QPainter& painter, const ChartCanvas& canvas, bool labelled) const {
    const QRect area = canvas.area();
    const auto upright = [&](int x) { painter.drawLine(x, area.top(), x, area.bottom()); };
    for (std::size_t index = 0; index < frame_.marks.size(); ++index) {
        const ChartMark& mark = frame_.marks[index];
        const int x = qRound(canvas.x(mark.time));
        painter.setPen(QPen(mark.alarming ? theme().danger : theme().faintText, 0, Qt::DotLine));
        upright(x);
        const int left = std::max(x, area.left()) + 4;
        const int next =
            index + 1 < frame_.marks.size() ? qRound(canvas.x(frame_.marks[index + 1].time)) : area.right();
        painter.setPen(mark.alarming ? theme().danger : theme().text);
        if (labelled && mark.alarming && index + 1 == frame_.marks.size() &&
            area.right() - left < painter.fontMetrics().horizontalAdvance(mark.label))
            painter.drawText(QRect(QPoint(area.left(), area.top()), QPoint(x - 4, area.bottom())),
                             Qt::AlignRight | Qt::AlignBottom, mark.label);
        else if (labelled && next - left > 8 * painter.fontMetrics().averageCharWidth())
            painter.drawText(left, area.top() + painter.fontMetrics().ascent(),
                             painter.fontMetrics().elidedText(mark.label, Qt::ElideRight, next - left - 2));
    }
    if (pointer_) {
        painter.setPen(QPen(theme().text, 0));
        upright(qRound(canvas.x(pointer_->time)));
    }
}

bool ChartStack::event(QEvent* event) {
    if (event->type() != QEvent::ToolTip)
        return QCustomPlot::event(event);
    const auto& help = *static_cast<QHelpEvent*>(event);
    for (const std::size_t index : shown_)
        if (panels_[index]->outerRect().contains(help.pos()) && !areaOf(index).contains(help.pos()))
            QToolTip::showText(help.globalPos(), tooltip(chartKinds()[index].meaning), this);
    return true;
}

} // namespace qs::ui
