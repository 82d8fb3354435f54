#pragma once

#include "core/capture/recorder/shared_run.hpp"
#include "ui/charts/detail_reader.hpp"

#include <QTimer>
#include <QWidget>

class QLineEdit;
class QSplitter;
class QToolButton;

namespace qs::ui {

struct ChartFrame;
class ChartBar;
class ChartStack;
class TimelineView;
class TradeOffView;

/// A run's charts, timeline and trade-off, with pan, zoom, follow-live and the crosshair.
class RunCharts : public QWidget {
public:
    RunCharts();

    /// A live run is followed; any other is shown whole.
    void setRun(std::shared_ptr<SharedRun> run, bool live);
    void endLive();
    void redraw();

    void follow(bool on);
    void showAll();
    void showSpan(Span span);
    /// Only a run that has sliders has one.
    void offerTradeOff(bool offered);
    /// A factor under 1 zooms in. The time at `anchor` (0 to 1 across the view) stays where it is.
    void zoom(double factor, double anchor = 0.5);

    [[nodiscard]] bool following() const { return following_; }
    [[nodiscard]] Span view() const { return view_; }
    [[nodiscard]] ChartStack& stack() const { return *stack_; }
    [[nodiscard]] TimelineView& timeline() const { return *timeline_; }
    [[nodiscard]] TradeOffView& tradeOff() const { return *tradeOff_; }
    [[nodiscard]] QLineEdit& search() const;
    [[nodiscard]] QImage picture() const;

    std::function<void(bool following)> onFollowChanged;
    /// The height that notices above the charts take. A notice makes the charts smaller, but folds none away.
    std::function<int()> heightOfNotices = [] { return 0; };

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void addSwitches();
    void fitTimeline();
    void addLaunches(const StoredRun& outline, int columns, ChartFrame& frame);
    bool handleMouse(QMouseEvent& event);
    bool handleKey(int key);
    void pan(double share);

    ChartBar* bar_;
    ChartStack* stack_;
    TimelineView* timeline_;
    TradeOffView* tradeOff_;
    QSplitter* overTime_;
    std::vector<QToolButton*> chartSwitches_;
    QToolButton* tradeOffSwitch_ = nullptr;
    int fittedTo_ = 0;
    bool timelineWasResized_ = false;
    std::shared_ptr<SharedRun> run_ = std::make_shared<SharedRun>();
    Span view_{0s, 10s};
    bool live_ = false;
    bool following_ = false;
    std::optional<double> pointerX_;
    std::optional<double> dragX_;
    std::optional<std::pair<std::size_t, int>> draggedTitle_; ///< With the height that it was last at.
    QTimer redrawSoon_;
    DetailReader detail_{[this] { redrawSoon_.start(0); }};
};

} // namespace qs::ui
