#pragma once

#include "ui/charts/chart_kinds.hpp"

#include <qcustomplot.h>

#include <set>

namespace qs::ui {

/// Draws a frame as charts on one shared time axis. It knows nothing of runs or of input.
class ChartStack : public QCustomPlot {
public:
    ChartStack();

    void present(ChartFrame frame, Span view, std::optional<Pointer> pointer);
    /// Until this is used, as many charts are shown as fit. The last one cannot be folded.
    void setShown(std::size_t chart, bool shown);
    /// How many charts fit is judged as if it had this height too.
    void setHeightLent(int pixels) { heightLent_ = pixels; }
    /// Moves the line between this chart and the one above it.
    void moveTopOf(std::size_t chart, int pixels);

    [[nodiscard]] bool isShown(std::size_t chart) const { return std::ranges::count(shown_, chart) > 0; }
    /// The chart whose title is at this height, unless it is the topmost.
    [[nodiscard]] std::optional<std::size_t> titleAt(int y) const;
    /// From where to where the time axis runs.
    [[nodiscard]] QRect timeArea() const;
    [[nodiscard]] const ChartFrame& frame() const { return frame_; }
    /// The text beside the crosshair on each chart that is shown.
    [[nodiscard]] QStringList readouts() const;
    [[nodiscard]] QRect areaOf(std::size_t chart) const { return panels_.at(chart)->rect(); }

protected:
    bool event(QEvent* event) override;

private:
    class Drawing;

    [[nodiscard]] std::vector<std::size_t> wantedCharts() const;
    void arrange();
    void colourAxes();
    void drawCharts(QPainter& painter) const;
    void drawMarks(QPainter& painter, const ChartCanvas& canvas) const;
    void drawMarkLabels(QPainter& painter) const;

    std::vector<QCPAxisRect*> panels_; ///< One for each of chartKinds().
    std::vector<std::size_t> shown_;
    ChartFrame frame_;
    Span view_{0s, 10s};
    std::optional<Pointer> pointer_;
    std::optional<bool> colouredDark_;
    std::optional<std::set<std::size_t>> chosen_;
    std::vector<double> heights_; ///< Relative.
    int heightLent_ = 0;
};

} // namespace qs::ui
