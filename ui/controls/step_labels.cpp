#include "ui/controls/step_labels.hpp"

#include "ui/theme.hpp"

#include <QMouseEvent>
#include <QPainter>
#include <QSlider>
#include <QStyle>

namespace qs::ui {

StepLabels::StepLabels(QSlider& slider, QStringList names) : slider_(slider), names_(std::move(names)) {
    QFont smaller = font();
    smaller.setPointSizeF(smaller.pointSizeF() * 0.88);
    setFont(smaller);
    setFixedHeight(2 * fontMetrics().height() + 4);
}

int StepLabels::centreOf(int step) const {
    const int handle = slider_.style()->pixelMetric(QStyle::PM_SliderLength);
    return handle / 2 + QStyle::sliderPositionFromValue(0, slider_.maximum(), step, width() - handle);
}

QRect StepLabels::boxOf(int step) const {
    const QSize size = fontMetrics().size(0, names_[step]);
    return {{std::max(0, std::min(centreOf(step) - size.width() / 2, width() - size.width())),
             3 + step % 2 * size.height()},
            size};
}

void StepLabels::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    for (int step = 0; step < names_.size(); ++step) {
        painter.setPen(step == slider_.value() ? theme().gpu : theme().faintText);
        painter.drawLine(centreOf(step), 0, centreOf(step), 2);
        painter.drawText(boxOf(step), Qt::AlignCenter, names_[step]);
    }
}

void StepLabels::mousePressEvent(QMouseEvent* event) {
    for (int step = 0; step < names_.size(); ++step)
        if (boxOf(step).contains(event->pos()))
            slider_.setValue(step);
}

} // namespace qs::ui
