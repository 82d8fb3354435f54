#include "ui/pages/live_page.hpp"

#include "core/analysis/figures/metrics.hpp"
#include "core/analysis/verdict/verdict.hpp"
#include "core/analysis/verdict/verdict_words.hpp"
#include "core/base/named_enum.hpp"
#include "core/base/quantity.hpp"
#include "core/model/settings/setting_words.hpp"
#include "core/report/program_text.hpp"
#include "core/report/run_text.hpp"
#include "ui/charts/trade_off_view.hpp"

#include <QHeaderView>
#include <QLineEdit>
#include <QSplitter>
#include <QTabWidget>
#include <QToolButton>
#include <QVBoxLayout>

namespace qs::ui {
namespace {

constexpr std::array kListedMetrics{"exposure_ms", "items_per_s", "cpu_core_pct",   "gpu_us",
                                    "launch_us",   "wake_us",     "max_queue_depth"};

QStringList rowFor(const Run& run, std::size_t index) {
    const Segment& segment = run.segments[index];
    const bool isBrief = segment.endedBy(SegmentEnding::Interrupted) && !hasSteadyRates(segment);
    const std::string_view note = isBrief ? "too brief for rates" : endingNote(segment);
    const Judgement judgement = judgeSegment(run, index);
    const bool held = note.empty() && segment.figures.guardWaits.count > 0;
    QStringList cells{
        toQt(segment.plan.settings.steering ? describeSettings(segment.plan.settings) : describeSegment(segment)) +
            (note.empty() ? "" : " (" + toQt(note) + ")") + (held ? " (held back by the guard)" : ""),
        toQt(headingOf(judgement.verdict, false))};
    for (const std::string_view key : kListedMetrics) {
        const bool isRate = key == "items_per_s" || key == "cpu_core_pct";
        const MetricValue value = isBrief && isRate ? MetricValue() : metricNamed(key).read(segment);
        const auto* spread = std::get_if<Distribution>(&value);
        cells << toQt(spread != nullptr                               ? formatDuration(spread->p50)
                      : std::holds_alternative<std::monostate>(value) ? "–"
                                                                      : metricNamed(key).format(segment));
    }
    return cells;
}

/// The last setting that has something to show, so that a slider nudged just before Stop does not blank the figures.
std::size_t latestSegment(const Run& run, bool live) {
    std::size_t index = run.segments.size() - 1;
    while (!live && index > 0 && run.segments[index].figures.done == 0 &&
           (run.segments[index].endedBy(SegmentEnding::Interrupted) || wasPassedThrough(run, index)))
        --index;
    return index;
}

/// A program's settings are stages of one run, so once it has ended, a safe last one must not hide the others.
std::size_t segmentToShow(const Run& run, bool live) {
    const bool speaksForAll = !live && run.state.program && judgeRun(run).verdict != Verdict::Safe;
    return (speaksForAll ? worstSegment(run) : std::nullopt).value_or(latestSegment(run, live));
}

Span withSurroundings(Span event) {
    const Nanos margin = std::max<Nanos>(event.length() / 2, 2ms);
    return {event.begin - margin, event.end + margin};
}

/// The scale stays as long as the event can be made out at it.
void bringIntoView(RunCharts& charts, Span event) {
    const Nanos length = std::clamp<Nanos>(charts.view().length(), 2 * event.length(), 50 * event.length());
    const Nanos begin = event.begin - (length - event.length()) / 2;
    charts.showSpan({begin, begin + length});
}

} // namespace

LivePage::LivePage()
    : ending_(new Banner("ending")), headline_(new Headline), charts_(new RunCharts),
      segments_(new TextTable("segments", "Settings tried")),
      findings_(new FindingsPanel([this](Span span) { charts_->showSpan(withSurroundings(span)); })),
      kernels_(new KernelList("kernels", false, [this](const KernelFigures& kernel) { showWorstOf(kernel); })),
      figures_(new TextTable("figures", "The program's figures")),
      selection_(new SelectionPanel(
          charts_->timeline(), [this](Span span) { bringIntoView(*charts_, span); },
          [this] { details_->setCurrentWidget(selection_); })),
      output_(new OutputView), details_(new QTabWidget) {
    std::vector<TextTable::Column> columns{{"Setting"}, {"Verdict"}};
    for (const char* key : kListedMetrics) {
        const Metric& metric = metricNamed(key);
        columns.push_back({toQt(metric.label),
                           tooltip(std::string(metric.meaning) + (metric.isDistribution ? " The median." : "")), true});
    }
    segments_->setColumns(columns, 0);
    connect(segments_, &QTableWidget::itemSelectionChanged, this, [this] {
        chosenSegment_ = segments_->selectedItems().isEmpty()
                             ? std::nullopt
                             : std::optional(static_cast<std::size_t>(segments_->currentRow()));
        refreshText();
    });
    connect(segments_, &QTableWidget::cellActivated, this, [this](int row) {
        charts_->showSpan(run_->read(
            [&](const StoredRun& stored) { return stored.run.segments.at(static_cast<std::size_t>(row)).span(); }));
    });

    figures_->setColumns({{"Figure"}, {"Value"}}, 1);
    figures_->horizontalHeader()->hide();
    connect(&charts_->search(), &QLineEdit::textEdited, this, [this](const QString& text) { selection_->seek(text); });
    connect(&charts_->search(), &QLineEdit::returnPressed, this, [this] { selection_->findNext(); });
    details_->tabBar()->setAccessibleName("Details");
    details_->addTab(findings_, "Findings");
    details_->addTab(segments_, "Settings tried");
    details_->addTab(kernels_, "Kernels");
    details_->addTab(figures_, "Figures");
    details_->addTab(selection_, "Selection");
    details_->addTab(output_, "Output");
    details_->setCornerWidget(makeChartButtons());
    charts_->heightOfNotices = [this] {
        int height = 0;
        for (const QWidget* notice : notices_)
            height += notice->isVisible() ? notice->height() + layout()->spacing() : 0;
        return height;
    };

    auto* splitter = new QSplitter(Qt::Vertical);
    splitter->addWidget(charts_);
    splitter->addWidget(details_);
    splitter->setCollapsible(0, false);
    splitter->setStretchFactor(0, 1);
    splitter->setSizes({1000, 9 * fontMetrics().height() + 14});

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 6, 0, 0);
    layout->addWidget(ending_);
    layout->addWidget(headline_);
    layout->addWidget(splitter, 1);
    setRun(std::make_shared<SharedRun>(), false);
}

QWidget* LivePage::makeChartButtons() {
    auto* bar = new QWidget;
    auto* layout = new QHBoxLayout(bar);
    layout->setContentsMargins(0, 0, 0, 2);
    layout->setSpacing(2);
    const auto add = [&](const char* name, const char* text, const char* tip, auto action) {
        auto* button = new QToolButton;
        button->setObjectName(name);
        button->setText(text);
        button->setToolTip(tooltip(tip));
        connect(button, &QToolButton::clicked, this, action);
        layout->addWidget(button);
        return button;
    };
    add("zoomIn", "Zoom in", "Or turn the wheel over the charts, or press +.", [this] { charts_->zoom(0.25); });
    add("zoomOut", "Zoom out", "Or press - on the charts. Drag them, or use the arrow keys, to pan.",
        [this] { charts_->zoom(4); });
    add("showAll", "Show all", "Or double-click the charts, or press Home.", [this] { charts_->showAll(); });
    QToolButton* follow = add("follow", "Follow live", "Keep the newest launches in view (End).",
                              [this](bool on) { charts_->follow(on); });
    follow->setCheckable(true);
    charts_->onFollowChanged = [this, follow](bool on) {
        follow->setChecked(on);
        follow->setEnabled(live_);
    };
    return bar;
}

void LivePage::setRun(std::shared_ptr<SharedRun> run, bool live) {
    run_ = std::move(run);
    live_ = live;
    answer_.reset();
    advice_.reset();
    segments_->clearSelection();
    segments_->setRowCount(0);
    findings_->showFindings({}, {}, {});
    details_->setTabText(0, "Findings");
    details_->setCurrentWidget(findings_);
    showTab(kernels_, false);
    showTab(figures_, false);
    showTab(output_, std::exchange(nextHasOutput_, false));
    charts_->search().clear();
    charts_->offerTradeOff(false);
    charts_->setRun(run_, live);
    selection_->setRun(run_);
    refreshText();
}

void LivePage::showTab(QWidget* tab, bool shown) {
    if (const int index = details_->indexOf(tab); details_->isTabVisible(index) != shown)
        details_->setTabVisible(index, shown);
}

void LivePage::rejudge(std::optional<Report> answer, std::optional<Advice> advice) {
    answer_ = std::move(answer);
    advice_ = std::move(advice);
    refreshText();
    charts_->redraw();
}

void LivePage::showWorstOf(const KernelFigures& kernel) {
    const Peak& worst = kernel.time.longest;
    bringIntoView(*charts_, {worst.at, worst.at + worst.value});
    selection_->chooseLaunch(kernel.kernel, worst.at);
}

QString LivePage::takeOutput() {
    QString path = output_->begin();
    nextHasOutput_ = true;
    return path;
}

void LivePage::refresh() {
    if (isVisible())
        charts_->redraw();
    // Figures that change thirty times a second cannot be read.
    if (sinceText_.hasExpired(150))
        refreshText();
}

void LivePage::endLive() {
    live_ = false;
    charts_->endLive();
    refreshText();
}

void LivePage::refreshText() {
    sinceText_.start();
    const Run run = run_->outline().run;
    showEnding(run.state);
    output_->follow();
    if (run.segments.empty()) {
        headline_->showMessage(messageWithoutSegments(run));
        return;
    }
    if (run.segments.size() > static_cast<std::size_t>(segments_->rowCount())) {
        const QSignalBlocker blocker(segments_);
        segments_->clearSelection();
        chosenSegment_.reset();
    }
    const std::size_t shown = std::min(chosenSegment_.value_or(segmentToShow(run, live_)), run.segments.size() - 1);
    // A live run's findings are of the setting in force, so that curing one makes it go away.
    std::vector<Finding> findings =
        findingsOf(run, live_ || chosenSegment_ ? std::optional(shown) : std::nullopt, advice_);
    showVerdict(run, shown, !findings.empty());
    showFindings(run, std::move(findings));
    showDetails(run, shown);
    listSegments(run);
    const SegmentPlan& plan = run.segments[shown].plan;
    std::vector<TradeOffPoint> points = tradeOffOf(run, shown);
    charts_->offerTradeOff((plan.coverage.settings || plan.settings.steering) && (live_ || points.size() > 1));
    charts_->tradeOff().present(std::move(points), plan, run.machine.simulated);
}

void LivePage::showEnding(const RunState& state) {
    QString text;
    if (state.lostRecords > 0)
        text = toQt(formatCount(state.lostRecords)) + " records were lost, so some launches are missing. ";
    // That a program ended well is among its figures.
    if (state.ending &&
        (!state.program || state.ending->outcome != Outcome::Completed || state.program->exitCode.value_or(0) != 0))
        text += toQt(state.ending->message);
    ending_->say(text, state.ending && state.ending->failed() ? &Theme::danger : &Theme::warning);
}

QString LivePage::messageWithoutSegments(const Run& run) const {
    if (live_)
        return run.state.program ? "Waiting for the program to start CUDA…" : "Ramping up from the smallest launch…";
    if (run.state.ending)
        return toQt(sentenceOf(answer_ ? judgeAnswer(*answer_, run) : judgeRun(run)));
    return "Press Start, then drag the chunk and sync sliders while it runs.";
}

void LivePage::showVerdict(const Run& run, std::size_t shown, bool hasFindings) {
    const Judgement whole = answer_ ? judgeAnswer(*answer_, run) : judgeRun(run);
    const bool showsAnswer = answer_ && (!chosenSegment_ || (answer_->focus && answer_->focus->segment == shown));
    Judgement judgement = showsAnswer ? whole : judgeSegment(run, shown);
    // A launch's whole time is known only once it has ended.
    judgement.unsteered = live_ ? std::nullopt : whole.unsteered;
    headline_->showSegment(run, shown, judgement, whole, hasFindings);
}

void LivePage::showFindings(const Run& run, std::vector<Finding> findings) {
    details_->setTabText(0, findings.empty() ? "Findings" : QString("Findings (%1)").arg(findings.size()));
    findings_->showFindings(run, std::move(findings), sourceFolders_);
}

void LivePage::showDetails(const Run& run, std::size_t shown) {
    // Settings launch one kernel only.
    const bool severalKernels = !run.segments[shown].plan.coverage.settings;
    showTab(kernels_, severalKernels);
    showTab(figures_, severalKernels);
    if (!severalKernels)
        return;
    kernels_->showKernels(run, live_ || chosenSegment_ ? run.segments[shown].figures.kernels : kernelsOfRun(run));
    showFigures(run, run.segments[shown]);
}

void LivePage::showFigures(const Run& run, const Segment& segment) {
    TextRows rows = programRows(run, segment);
    if (run.state.ending && !run.state.ending->message.empty())
        rows.push_back({"Outcome", run.state.ending->message});
    for (const std::string& note : run.state.notes)
        rows.push_back({"Note", note});
    figures_->setRowCount(static_cast<int>(rows.size()));
    for (int row = 0; row < figures_->rowCount(); ++row)
        figures_->setTexts(row, rows[static_cast<std::size_t>(row)]);
}

void LivePage::showAnswer(const Report& report, std::optional<Advice> advice) {
    answer_ = report;
    advice_ = std::move(advice);
    refreshText();
    if (!report.focus)
        return;
    const std::size_t segment = report.focus->segment;
    segments_->selectRow(static_cast<int>(segment));
    const Span span = run_->read([&](const StoredRun& stored) { return stored.run.segments.at(segment).span(); });
    if (span.length() > 0ns)
        charts_->showSpan(span);
}

void LivePage::listSegments(const Run& run) {
    // A job that starts another engine begins a new run.
    if (run.segments.size() < static_cast<std::size_t>(segments_->rowCount()))
        segments_->setRowCount(0);
    const auto listed = static_cast<std::size_t>(segments_->rowCount());
    for (std::size_t index = live_ && listed > 0 ? listed - 1 : 0; index < run.segments.size(); ++index)
        segments_->setRow(static_cast<int>(index), rowFor(run, index));
    if (run.segments.size() > listed)
        segments_->scrollToBottom();
}

} // namespace qs::ui
