#include "ui/charts/chart_stack.hpp"

#include "core/analysis/figures/metrics.hpp"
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
        // One tick besides zero must fit.
        const double decade = std::pow(10.0, std::floor(std::log10(range.upper)));
        const double most = std::floor(range.upper / decade) * decade;
        return std::max(1.0, std::min(std::floor(QCPAxisTicker::getTickStep(range)), most));
    }
    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override {
        return (tick < 10'000 ? QString::number(tick, 'f', 0) : toQt(formatRate(tick))) + unit_;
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
    const QFont small = smallFont(font());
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
        heights_.push_back(kind.height);
        for (QCPAxis* axis : {time, value}) {
            axis->setSubTicks(false);
            axis->setTickLength(0, 0);
            axis->setTickLabelFont(small);
            axis->grid()->setLayer("grid");
            axis->grid()->setZeroLinePen(Qt::NoPen);
        }
    }
    new Drawing(*this);
    setMinimumHeight(7 * fontMetrics().height());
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

std::vector<std::size_t> ChartStack::wantedCharts() const {
    std::vector<std::size_t> wanted;
    for (std::size_t index = 0; index < panels_.size(); ++index)
        if (chartKinds()[index].exists(frame_) && (!chosen_ || chosen_->contains(index)))
            wanted.push_back(index);
    const int line = fontMetrics().height();
    const auto fitting = static_cast<std::size_t>(std::max((height() + heightLent_ - 2 * line) * 2 / (7 * line), 1));
    while (!chosen_ && wanted.size() > fitting)
        wanted.erase(std::ranges::max_element(wanted, {}, [](std::size_t index) { return chartKinds()[index].rank; }));
    return wanted.empty() ? std::vector<std::size_t>{0} : wanted;
}

void ChartStack::setShown(std::size_t chart, bool shown) {
    chosen_.emplace(shown_.begin(), shown_.end());
    if (shown)
        chosen_->insert(chart);
    else if (chosen_->size() > 1)
        chosen_->erase(chart);
}

QRect ChartStack::timeArea() const {
    constexpr int kRight = 18;
    return rect().adjusted(QFontMetrics(smallFont(font())).horizontalAdvance("stream 10") + 10, 0, -kRight, 0);
}

std::optional<std::size_t> ChartStack::titleAt(int y) const {
    for (const std::size_t index : shown_)
        if (index != shown_.front() && y >= panels_[index]->outerRect().top() && y < areaOf(index).top())
            return index;
    return std::nullopt;
}

void ChartStack::moveTopOf(std::size_t chart, int pixels) {
    const auto below = std::ranges::find(shown_, chart);
    if (below == shown_.begin() || below == shown_.end())
        return;
    const std::size_t above = *std::prev(below);
    const double both = heights_[above] + heights_[chart];
    const double perPixel = both / (panels_[above]->outerRect().height() + panels_[chart]->outerRect().height());
    heights_[above] = std::clamp(heights_[above] + pixels * perPixel, both / 10, both * 9 / 10);
    heights_[chart] = both - heights_[above];
}

void ChartStack::arrange() {
    const std::vector<std::size_t> wanted = wantedCharts();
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
        panel->setMargins({timeArea().left(), (row == 0 ? 2 * line : line) + 6, width() - 1 - timeArea().right(),
                           last ? line + 5 : 2});
        panel->setMinimumSize(50, 16);
        panel->axis(QCPAxis::atBottom)->setTickLabels(last);
        plotLayout()->addElement(row++, 0, panel);
    }
}

void ChartStack::present(ChartFrame frame, Span view, std::optional<Pointer> pointer) {
    frame_ = std::move(frame);
    view_ = view;
    pointer_ = pointer;
    colourAxes();
    arrange();
    int row = 0;
    for (const std::size_t index : shown_) {
        // The first and the last have a line of text more.
        plotLayout()->setRowStretchFactor(row++, heights_[index] + (index == shown_.front() ? 0.25 : 0) +
                                                     (index == shown_.back() ? 0.25 : 0));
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
            painter.drawText(beside, Qt::AlignLeft,
                             painter.fontMetrics().elidedText(kind.legend(frame_), Qt::ElideRight, beside.width()));

        painter.setClipRect(area.adjusted(0, -2, 0, 1));
        const ChartCanvas canvas(painter, area, view_, [value](double at) {
            return value->coordToPixel(std::max(at, value->range().lower));
        });
        kind.draw(canvas, frame_);
        drawMarks(painter, canvas);
        ++row;
    }
    drawMarkLabels(painter);
}

// They have a line of their own above the charts, where no data can cross them.
void ChartStack::drawMarkLabels(QPainter& painter) const {
    const QRect area = timeArea();
    const ChartCanvas canvas(painter, area, view_, {});
    const QFontMetrics metrics = painter.fontMetrics();
    painter.setClipping(false);
    int free = area.right();
    for (auto mark = frame_.marks.rbegin(); mark != frame_.marks.rend(); ++mark) {
        int left = std::max(qRound(canvas.x(mark->time)), area.left());
        if (left > area.right())
            continue;
        if (mark->alarming && mark == frame_.marks.rbegin())
            left = std::min(left, free - metrics.horizontalAdvance(mark->label) - 8);
        painter.fillRect(left, 2, free - left - 1, metrics.height() + 1,
                         theme().tint(mark->alarming ? theme().danger : theme().faintText));
        painter.setPen(mark->alarming ? theme().danger : theme().text);
        if (free - left > 6 * metrics.averageCharWidth())
            painter.drawText(left + 3, 2 + metrics.ascent(),
                             metrics.elidedText(mark->label, Qt::ElideRight, free - left - 5));
        free = std::min(free, left);
    }
}

void ChartStack::drawMarks(QPainter& painter, const ChartCanvas& canvas) const {
    const QRect area = canvas.area();
    const auto upright = [&](int x) { painter.drawLine(x, area.top(), x, area.bottom()); };
    for (const ChartMark& mark : frame_.marks) {
        painter.setPen(QPen(mark.alarming ? theme().danger : theme().faintText, 0, Qt::DotLine));
        upright(qRound(canvas.x(mark.time)));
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
