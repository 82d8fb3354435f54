#include "ui/charts/run_charts.hpp"

#include "core/base/error.hpp"
#include "ui/charts/chart_bar.hpp"
#include "ui/charts/chart_stack.hpp"
#include "ui/charts/trade_off_view.hpp"
#include "ui/theme.hpp"
#include "ui/timeline/timeline_view.hpp"

#include <QSplitter>
#include <QToolButton>

namespace qs::ui {
namespace {

constexpr Nanos kFollowedSpan = 10s;
constexpr Nanos kNarrowestView = 2us;
/// Closer than this, a live view is drawn from the launches on disk, which trail the newest by a commit.
constexpr Nanos kLiveDetailSpan = 1s;
constexpr Nanos kDiskLag = 350ms;

std::optional<Pointer> pointerAt(const StoredRun& stored, Nanos time) {
    try {
        return Pointer{time, launchNear(stored, time, false), launchNear(stored, time, true)};
    } catch (const Error&) {
        return Pointer{time, {}, {}};
    }
}

} // namespace

RunCharts::RunCharts()
    : bar_(new ChartBar), stack_(new ChartStack), timeline_(new TimelineView), tradeOff_(new TradeOffView),
      overTime_(new QSplitter(Qt::Vertical)) {
    stack_->setObjectName("charts");
    stack_->setAccessibleName("Charts");
    stack_->setFocusPolicy(Qt::StrongFocus);
    for (QWidget* widget : std::initializer_list<QWidget*>{stack_, timeline_, timeline_->viewport()})
        widget->installEventFilter(this);
    overTime_->setObjectName("overTime");
    overTime_->addWidget(stack_);
    overTime_->addWidget(timeline_);
    overTime_->setStretchFactor(0, 1);
    overTime_->setChildrenCollapsible(false);
    connect(overTime_, &QSplitter::splitterMoved, this, [this] { timelineWasResized_ = true; });
    timeline_->onLanesChanged = [this] { fitTimeline(); };
    auto* across = new QSplitter;
    across->addWidget(overTime_);
    across->addWidget(tradeOff_);
    across->setChildrenCollapsible(false);
    across->setStretchFactor(0, 7);
    across->setStretchFactor(1, 2);
    across->setSizes({780, 220});
    addSwitches();
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 0, 0, 0);
    layout->setSpacing(3);
    layout->addWidget(bar_);
    layout->addWidget(across, 1);
    // Input may come faster than frames can be drawn.
    redrawSoon_.setSingleShot(true);
    connect(&redrawSoon_, &QTimer::timeout, this, [this] { redraw(); });
}

void RunCharts::addSwitches() {
    for (std::size_t chart = 0; chart < chartKinds().size(); ++chart)
        chartSwitches_.push_back(bar_->addSwitch(chartKinds()[chart].title, [this, chart](bool shown) {
            stack_->setShown(chart, shown);
            redraw();
        }));
    bar_->addSwitch("Timeline", [this](bool shown) { timeline_->setVisible(shown); })->setChecked(true);
    tradeOffSwitch_ = bar_->addSwitch("Trade-off", [this](bool shown) { tradeOff_->setVisible(shown); });
    tradeOffSwitch_->setChecked(true);
}

void RunCharts::fitTimeline() {
    const int timeline = std::min(timeline_->wantedHeight(), overTime_->height() * 3 / 5);
    if (!timelineWasResized_)
        overTime_->setSizes({overTime_->height() - overTime_->handleWidth() - timeline, timeline});
}

QLineEdit& RunCharts::search() const {
    return bar_->search();
}

void RunCharts::setRun(std::shared_ptr<SharedRun> run, bool live) {
    run_ = std::move(run);
    live_ = live;
    detail_.forget();
    timeline_->setRun(run_, live);
    view_ = {0s, kFollowedSpan};
    live ? follow(true) : showAll();
}

void RunCharts::endLive() {
    live_ = false;
    timeline_->setRun(run_, false);
    following_ ? showAll() : redraw();
}

void RunCharts::addLaunches(const StoredRun& outline, int columns, ChartFrame& frame) try {
    // A live view has moved on before another thread could answer.
    if (live_)
        ChartDetail(outline, view_, 0).addTo(frame.data, view_, columns);
    else
        detail_.addTo(frame.data, run_, outline, view_, columns);
} catch (const Error& error) {
    frame.problem = toQt(error.what());
}

void RunCharts::redraw() {
    redrawSoon_.stop();
    if (std::exchange(fittedTo_, overTime_->height()) != overTime_->height())
        fitTimeline();
    const bool close = view_.length() < kLiveDetailSpan;
    const QRect area = stack_->timeArea();
    const int columns = std::max(area.width(), 200);
    bool inDetail = false;
    ChartFrame frame = run_->read([&](const StoredRun& stored) {
        if (following_) {
            const Span run = spanOf(stored.run);
            const Nanos end = std::max(run.begin + view_.length(), run.end - (close && live_ ? kDiskLag : 0ns));
            view_ = {end - view_.length(), end};
        }
        inDetail = (!live_ || close) && canShowDetail(stored.run, view_);
        return makeFrame(stored.run, view_, columns);
    });

    // The file is read with the run's lock released, so that the recorder never waits for a disk or a replay.
    std::optional<Pointer> pointer;
    if (const bool pointing = pointerX_ && !dragX_; pointing || inDetail) {
        const StoredRun outline = run_->outline();
        const auto lock = run_->shareFile();
        if (inDetail)
            addLaunches(outline, columns, frame);
        if (pointing)
            pointer = pointerAt(
                outline, view_.begin + scaled(view_.length(), (*pointerX_ - area.left()) / std::max(1, area.width())));
    }
    stack_->setHeightLent(heightOfNotices());
    stack_->present(std::move(frame), view_, pointer);
    timeline_->present(view_, area.left(), area.right() + 1);
    for (std::size_t chart = 0; chart < chartSwitches_.size(); ++chart) {
        chartSwitches_[chart]->setChecked(stack_->isShown(chart));
        chartSwitches_[chart]->setVisible(chartKinds()[chart].exists(stack_->frame()));
    }
}

void RunCharts::follow(bool on) {
    following_ = on;
    if (onFollowChanged)
        onFollowChanged(on);
    redrawSoon_.start(0);
}

void RunCharts::showAll() {
    const Span all = run_->read([](const StoredRun& stored) { return spanOf(stored.run); });
    const Nanos margin = all.length() / 100;
    showSpan(all.length() > 0ns ? Span{all.begin - margin, all.end + margin} : Span{0s, kFollowedSpan});
}

void RunCharts::showSpan(Span span) {
    const Nanos length = std::clamp<Nanos>(span.length(), kNarrowestView, 2 * kLongestRun);
    const Nanos begin = std::clamp<Nanos>(span.begin, -length, kTimeHorizon);
    view_ = {begin, begin + length};
    follow(false);
}

void RunCharts::offerTradeOff(bool offered) {
    tradeOffSwitch_->setVisible(offered);
    tradeOff_->setVisible(offered && tradeOffSwitch_->isChecked());
}

void RunCharts::zoom(double factor, double anchor) {
    const bool wasFollowing = following_;
    const Nanos length = std::max(scaled(view_.length(), factor), kNarrowestView);
    const Nanos begin = view_.begin + scaled(view_.length() - length, anchor);
    showSpan({begin, begin + length});
    follow(wasFollowing);
}

void RunCharts::pan(double share) {
    const Nanos shift = scaled(view_.length(), share);
    showSpan({view_.begin + shift, view_.end + shift});
}

QImage RunCharts::picture() const {
    constexpr int kSharper = 2;
    const int lanes = timeline_->isVisible() ? timeline_->height() : 0;
    QImage picture(QSize(stack_->width(), stack_->height() + lanes) * kSharper, QImage::Format_RGB32);
    QPainter painter(&picture);
    painter.drawPixmap(0, 0, stack_->toPixmap(0, 0, kSharper));
    painter.scale(kSharper, kSharper);
    timeline_->render(&painter, {0, stack_->height()});
    return picture;
}

bool RunCharts::handleKey(int key) {
    switch (key) {
    case Qt::Key_Left: pan(-0.1); return true;
    case Qt::Key_Right: pan(0.1); return true;
    case Qt::Key_Plus:
    case Qt::Key_Equal:
    case Qt::Key_Up: zoom(0.5); return true;
    case Qt::Key_Minus:
    case Qt::Key_Down: zoom(2); return true;
    case Qt::Key_Home: showAll(); return true;
    case Qt::Key_End: follow(true); return true;
    default: return false;
    }
}

bool RunCharts::handleMouse(QMouseEvent& event) {
    const QRect area = stack_->timeArea();
    const double x = event.position().x();
    const std::optional<std::size_t> title = stack_->titleAt(event.pos().y());
    switch (event.type()) {
    case QEvent::MouseButtonPress:
        stack_->setFocus();
        if (title)
            draggedTitle_ = {*title, event.pos().y()};
        else
            dragX_ = x;
        break;
    case QEvent::MouseButtonRelease:
        dragX_.reset();
        draggedTitle_.reset();
        break;
    case QEvent::MouseButtonDblClick: showAll(); break;
    default:
        if (dragX_)
            pan((*std::exchange(dragX_, x) - x) / area.width());
        if (draggedTitle_)
            stack_->moveTopOf(draggedTitle_->first,
                              event.pos().y() - std::exchange(draggedTitle_->second, event.pos().y()));
        stack_->setCursor(title || draggedTitle_ ? Qt::SplitVCursor : Qt::ArrowCursor);
        pointerX_ = x >= area.left() && x <= area.right() && !draggedTitle_ ? std::optional(x) : std::nullopt;
        redrawSoon_.start(0);
    }
    return true;
}

bool RunCharts::eventFilter(QObject* watched, QEvent* event) {
    const QRect area = stack_->timeArea();
    switch (event->type()) {
    case QEvent::MouseButtonPress:
        // The lanes must stand still to be picked from.
        if (watched != stack_ && following_)
            follow(false);
        [[fallthrough]];
    case QEvent::MouseButtonRelease:
    case QEvent::MouseButtonDblClick:
    case QEvent::MouseMove: return watched == stack_ && handleMouse(*static_cast<QMouseEvent*>(event));
    case QEvent::Wheel: {
        const auto& wheel = *static_cast<QWheelEvent*>(event);
        // Over the lanes' names, the wheel scrolls them.
        if (watched != stack_ && wheel.position().x() < area.left())
            return false;
        zoom(std::pow(0.7, wheel.angleDelta().y() / 120.0),
             std::clamp((wheel.position().x() - area.left()) / area.width(), 0.0, 1.0));
        return true;
    }
    case QEvent::KeyPress: return handleKey(static_cast<QKeyEvent*>(event)->key());
    case QEvent::Leave: pointerX_.reset(); [[fallthrough]];
    case QEvent::Show:
    case QEvent::Resize:
    case QEvent::PaletteChange:
    case QEvent::StyleChange: redrawSoon_.start(0); return false;
    default: return false;
    }
}

} // namespace qs::ui
