#pragma once

#include "ui/charts/chart_kinds.hpp"

#include <qcustomplot.h>

namespace qs::ui {

/// Draws a frame as charts on one shared time axis. It knows nothing of runs or of input.
class ChartStack : public QCustomPlot {
public:
    ChartStack();

    void present(ChartFrame frame, Span view, std::optional<Pointer> pointer);
    void showSensors(bool shown) { sensorsWanted_ = shown; }

    [[nodiscard]] const ChartFrame& frame() const { return frame_; }
    /// The text beside the crosshair on each chart that is shown.
    [[nodiscard]] QStringList readouts() const;
    [[nodiscard]] QRect areaOf(std::size_t chart) const { return panels_.at(chart)->rect(); }

protected:
    bool event(QEvent* event) override;

private:
    class Drawing;

    void arrange();
    void colourAxes();
    void drawCharts(QPainter& painter) const;
    void drawMarks(QPainter& painter, const ChartCanvas& canvas, bool labelled) const;

    std::vector<QCPAxisRect*> panels_; ///< One for each of chartKinds().
    std::vector<std::size_t> shown_;
    ChartFrame frame_;
    Span view_{0s, 10s};
    std::optional<Pointer> pointer_;
    std::optional<bool> colouredDark_;
    bool sensorsWanted_ = true;
};

} // namespace qs::ui
