#include "ui/main_window.hpp"

#include "core/capture/session/unsaved_runs.hpp"
#include "core/jobs/tune/tune.hpp"
#include "core/jobs/tune/tune_program.hpp"
#include "core/model/device/device_id.hpp"
#include "ui/charts/trade_off_view.hpp"

#include <QDir>
#include <QFileInfo>
#include <QScreen>
#include <QStackedWidget>
#include <QTabBar>
#include <QVBoxLayout>

namespace qs::ui {

MainWindow::MainWindow(const std::optional<std::string>& device)
    : files_(*this, preferences_.folder, [this](const QString& message, bool failed) { tell(message, failed); }),
      controls_(new ControlPanel({[this] { start(); }, [this] { stop(); }, [this] { applySettings(); },
                                  [this] {
                                      preferences_.device = toQt(controls_->device());
                                      survey(false);
                                  },
                                  [this] { moveMarker(); }})),
      filePanel_(new FilePanel({[this](const WhatIf& whatIf) { askWhatIf(whatIf); },
                                [this](const KernelFigures& kernel) {
                                    showPage(live_);
                                    live_->showWorstOf(kernel);
                                },
                                [this] { showSide(controls_); }})),
      side_(new QStackedWidget), deviceBanner_(new Banner("deviceBanner")), notice_(new Banner("notice")),
      tabs_(new QTabBar), pages_(new QStackedWidget),
      home_(new HomePage({[this](const RecentProgram& typed) { askForProgram(typed); },
                          [this] {
                              controls_->setProgram({});
                              start();
                          },
                          [this] { askToMakeKit(); }, [this] { askForFile(); },
                          [this](const QString& path) { openFile(path); }})),
      live_(new LivePage),
      experiments_(new ExperimentsPage(files_, *controls_, std::bind_front(&MainWindow::startJob, this))),
      tune_(new TunePage(files_, *controls_, [this](Goal goal) { startTune(goal); })),
      compare_(new ComparePage(files_, [this] { return running() ? QString() : run_->unlocked().path; })),
      machine_(new MachinePage([this] {
          showSide(controls_);
          survey(false);
      })) {
    applyTheme(preferences_.dark.value_or(desktopIsDark()));
    layOut();
    addMenus();
    controls_->setSettings(preferences_.settings);
    if (device) {
        preferences_.device = toQt(*device);
        controls_->addDevice(preferences_.device);
    }
    controls_->chooseDevice(preferences_.device);
    home_->showRecent(preferences_);
    live_->charts().tradeOff().onChosen = [this](const Settings& tried) { controls_->goBackTo(tried); };
    setAcceptDrops(true);
    frames_.setInterval(33ms);
    connect(&frames_, &QTimer::timeout, this, [this] { followSession(); });
    refreshTitleAndActions();
    survey(!device);
    offerInterruptedRun();
}

MainWindow::~MainWindow() {
    preferences_.settings = controls_->settings();
    preferences_.geometry = saveGeometry();
    preferences_.save();
}

void MainWindow::layOut() {
    tabs_->setObjectName("pages");
    tabs_->setAccessibleName("Pages");
    tabs_->setExpanding(false);
    for (const auto& [page, title] :
         std::initializer_list<std::pair<QWidget*, const char*>>{{home_, "Home"},
                                                                 {live_, "Live"},
                                                                 {experiments_, "Experiments"},
                                                                 {tune_, "Tune"},
                                                                 {compare_, "Compare"},
                                                                 {machine_, "This PC"}}) {
        pages_->addWidget(page);
        tabs_->addTab(title);
    }
    tabs_->setTabVisible(pages_->indexOf(live_), false);
    connect(tabs_, &QTabBar::currentChanged, pages_, &QStackedWidget::setCurrentIndex);
    side_->addWidget(controls_);
    side_->addWidget(filePanel_);
    side_->setFixedWidth(fontMetrics().horizontalAdvance('0') * 38);
    // Banners come and go under the tabs, so that those stay where the pointer is.
    auto* right = new QVBoxLayout;
    right->setContentsMargins(0, 4, 10, 8);
    right->setSpacing(3);
    right->addWidget(tabs_);
    right->addWidget(deviceBanner_);
    right->addWidget(notice_);
    right->addWidget(pages_, 1);
    live_->addNotice(deviceBanner_);
    live_->addNotice(notice_);
    auto* layout = new QHBoxLayout;
    layout->setContentsMargins(0, 0, 0, 0);
    layout->addWidget(side_);
    layout->addLayout(right, 1);
    setCentralWidget(new QWidget);
    centralWidget()->setLayout(layout);
    setWindowIcon(QIcon(":/queuescope.png"));
    if (!restoreGeometry(preferences_.geometry))
        resize(QSize(1440, 900).boundedTo(screen()->availableSize() - QSize(0, 30)));
}

void MainWindow::showPage(QWidget* page) {
    tabs_->setCurrentIndex(pages_->indexOf(page));
}

void MainWindow::showSide(QWidget* panel) {
    side_->setCurrentWidget(panel);
    showDeviceBanner();
    moveMarker();
}

void MainWindow::tell(const QString& message, bool failed) {
    notice_->offer(
        message, "Dismiss", [this] { notice_->say({}); }, failed ? &Theme::danger : &Theme::accent);
}

void MainWindow::refreshTitleAndActions() {
    const QString path = running() ? QString() : run_->unlocked().path;
    // A trace is opened as an unsaved run.
    const QString unsaved = side_->currentWidget() == filePanel_ ? filePanel_->name() : "Unsaved run";
    const QString name = isUnsavedRun(path) ? unsaved : QFileInfo(path).fileName();
    setWindowTitle(path.isEmpty() ? "QueueScope" : name + " – QueueScope");
    for (QAction* action : needIdle_)
        action->setEnabled(!running());
    for (QAction* action : needRecording_)
        action->setEnabled(!path.isEmpty());
    for (ReportView* page : std::initializer_list<ReportView*>{experiments_, tune_, compare_})
        page->setIdle(!running());
    home_->setEnabled(!running());
    controls_->setRunning(running());
}

void MainWindow::survey(bool fallBackToSimulator) {
    showDeviceBanner();
    // At start-up the real GPUs are listed even if a simulated PC is chosen.
    const std::string device = fallBackToSimulator ? kDefaultDevice : controls_->device();
    surveying_.start([device](const Background::Cancelled& cancelled) { return surveyDevice(device, {}, cancelled); },
                     [this, device, fallBackToSimulator](const Greeting& greeting) {
                         if (!greeting.machine.simulated) {
                             controls_->setGpus(greeting.machine.gpus);
                             whyNoGpu_ =
                                 greeting.problem ? std::optional(toQt(greeting.problem->what())) : std::nullopt;
                         }
                         if (fallBackToSimulator && !running())
                             controls_->chooseDevice(
                                 whyNoGpu_ && !controls_->deviceIsSimulated() ? "sim:desktop" : preferences_.device);
                         showDeviceBanner();
                         if (controls_->device() == device)
                             controls_->setWatchdog(greeting.machine.watchdog);
                         else
                             learnWatchdog();
                         if (side_->currentWidget() == controls_)
                             machine_->showMachine(greeting.machine, "This PC: ");
                     },
                     [this](const Error& error) { tell(toQt(error.what()), true); });
}

void MainWindow::learnWatchdog() {
    surveying_.start([device = controls_->device()](
                         const Background::Cancelled& cancelled) { return surveyDevice(device, {}, cancelled); },
                     [this](const Greeting& greeting) { controls_->setWatchdog(greeting.machine.watchdog); },
                     [](const Error&) {});
}

void MainWindow::showDeviceBanner() {
    // An opened file says for itself what it is.
    if (side_->currentWidget() != controls_) {
        deviceBanner_->say({});
        return;
    }
    const QString simulated = "The device is a simulated PC: its figures say nothing about real hardware.";
    deviceBanner_->say(
        QStringList{whyNoGpu_.value_or(""), controls_->deviceIsSimulated() ? simulated : ""}.join(' ').trimmed(),
        &Theme::warning);
}

void MainWindow::offerInterruptedRun() {
    recovering_.start([](const Background::Cancelled&) { return recoverInterruptedRuns(); },
                      [this](const std::vector<InterruptedRun>& runs) {
                          if (!runs.empty() && !running())
                              notice_->offer(toQt(runs.front().message), "Open the recording",
                                             [this, path = runs.front().path] { openFile(path); });
                      },
                      [this](const Error& error) { tell(toQt(error.what()), true); });
}

std::optional<WatchOrder> MainWindow::programToStart() {
    std::optional<WatchOrder> order = controls_->program();
    if (order)
        order->outputFile = live_->takeOutput();
    return order;
}

void MainWindow::start() try {
    if (const std::optional<WatchOrder> order = programToStart())
        startJob([order](Lab& lab) { watchProgram(lab, *order); }, nullptr);
    else
        startJob([settings = controls_->settings()](Lab& lab) { lab.run(settings, true); }, nullptr);
    followsSliders_ = true;
} catch (const Error& error) {
    tell(toQt(error.what()), true);
}

void MainWindow::startTune(Goal goal) try {
    if (const std::optional<WatchOrder> order = programToStart())
        startJob([order, goal](Lab& lab) { lab.publish(tuneProgram(lab, *order, goal)); }, tune_);
    else
        startJob([settings = controls_->settings(), goal](Lab& lab) { lab.publish(tune(lab, settings, goal)); }, tune_);
} catch (const Error& error) {
    tell(toQt(error.what()), true);
}

void MainWindow::moveMarker() {
    live_->charts().tradeOff().setMarker(side_->currentWidget() == controls_ ? controls_->chunkTime() : std::nullopt);
}

void MainWindow::applySettings() {
    if (session_ && followsSliders_)
        session_->configure(controls_->settings());
}

void MainWindow::startJob(Job job, ReportView* page) {
    jobPage_ = page;
    followsSliders_ = false;
    notice_->say({});
    opening_.cancel();
    try {
        if (const int removed = pruneUnsavedRuns(); removed > 0)
            tell(QString("The %1 oldest unsaved runs were deleted, to keep them under 2 GiB in all.").arg(removed),
                 false);
        session_ = std::make_unique<Session>(controls_->device(), EngineOptions(), std::move(job), QString(), false);
    } catch (const Error& error) {
        tell(toQt(error.what()), true);
        return;
    }
    showSide(controls_);
    live_->setSourceFolders(controls_->program() ? QStringList{QDir(controls_->program()->workingFolder).absolutePath()}
                                                 : QStringList());
    showRun(session_->run(), true);
    showPage(page != nullptr ? static_cast<QWidget*>(page) : live_);
    frames_.start();
}

void MainWindow::stop() {
    if (session_)
        session_->stop();
}

void MainWindow::followSession() {
    const bool finished = session_->finished();
    const auto newest = run_->read([](const StoredRun& stored) {
        return stored.run.segments.empty() ? std::nullopt : std::optional(stored.run.segments.back().plan);
    });
    if (newest)
        controls_->showMeasuredChunk(*newest);
    if (finished) {
        finishSession();
        return;
    }
    live_->refresh();
    if (const JobStatus status = session_->status(); jobPage_ != nullptr)
        jobPage_->showProgress(status.share, toQt(status.doing));
}

void MainWindow::finishSession() {
    frames_.stop();
    if (session_->problem() && session_->problem()->code() != ExitCode::Interrupted)
        tell(toQt(session_->problem()->what()), true);
    if (session_->recorded())
        machine_->showMachine(run_->unlocked().run.machine, "When the run began: ");
    const std::vector<Report> reports = session_->status().reports;
    const RunEnding ending = run_->unlocked().run.state.ending.value_or(RunEnding{});
    const bool ranProgram =
        !session_->problem() && run_->unlocked().run.state.program && run_->unlocked().run.launches() > 0;
    session_.reset();
    live_->endLive();
    if (ranProgram && jobPage_ == nullptr)
        notice_->offer(
            "The run has ended. What would a limit or a slower card do to it?", "Ask what-ifs",
            [this, path = run_->unlocked().path] { openFile(path); }, &Theme::accent);
    if (jobPage_ != nullptr && reports.empty()) {
        jobPage_->showMessage("It did not get to its end. " + toQt(ending.message),
                              ending.failed() ? &Theme::danger : &Theme::warning);
    } else if (jobPage_ != nullptr) {
        jobPage_->showReport(reports.back());
        experiments_->keep(reports.back());
        if (reports.back().verdict)
            live_->showAnswer(reports.back(), reports.back().advice);
    }
    refreshTitleAndActions();
}

void MainWindow::showRun(std::shared_ptr<SharedRun> run, bool live) {
    run_ = std::move(run);
    tabs_->setTabVisible(pages_->indexOf(live_), true);
    tabs_->setTabText(pages_->indexOf(live_), live ? "Live" : "Recording");
    live_->setRun(run_, live);
    refreshTitleAndActions();
}

} // namespace qs::ui
