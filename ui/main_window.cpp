#include "ui/main_window.hpp"

#include "core/engine/device_id.hpp"
#include "core/session/unsaved_runs.hpp"
#include "core/settings/setting_table.hpp"
#include "ui/help.hpp"
#include "ui/run_files.hpp"

#include <QApplication>
#include <QClipboard>
#include <QFileInfo>
#include <QMenuBar>
#include <QPushButton>
#include <QScreen>
#include <QTabWidget>
#include <QVBoxLayout>

namespace qs::ui {

MainWindow::MainWindow(EngineOptions engine)
    : engine_(std::move(engine)),
      files_(*this, preferences_.folder, [this](const QString& message, bool failed) { tell(message, failed); }),
      controls_(new ControlPanel({[this] { start(); }, [this] { stop(); },
                                  [this] { session_ ? session_->configure(controls_->settings()) : void(); },
                                  [this] {
                                      preferences_.device = toQt(controls_->device());
                                      survey(false);
                                  }})),
      deviceBanner_(new Banner("deviceBanner")), notice_(new Banner("notice")), pages_(new QTabWidget),
      live_(new LivePage), machine_(new MachinePage([this] { survey(false); })) {
    applyTheme(preferences_.dark.value_or(desktopIsDark()));
    layOut();
    addMenus();
    controls_->setSettings(preferences_.settings);
    controls_->chooseDevice(preferences_.device);
    frames_.setInterval(33ms);
    connect(&frames_, &QTimer::timeout, this, [this] { followSession(); });
    refreshTitleAndActions();
    survey(true);
    offerInterruptedRun();
}

MainWindow::~MainWindow() {
    preferences_.settings = controls_->settings();
    preferences_.geometry = saveGeometry();
    preferences_.save();
}

void MainWindow::layOut() {
    pages_->setObjectName("pages");
    pages_->addTab(live_, "Live");
    pages_->addTab(machine_, "This PC");
    auto* right = new QVBoxLayout;
    right->setContentsMargins(0, 4, 10, 8);
    right->setSpacing(3);
    right->addWidget(deviceBanner_);
    right->addWidget(notice_);
    right->addWidget(pages_, 1);
    auto* layout = new QHBoxLayout;
    layout->setContentsMargins(0, 0, 0, 0);
    layout->addWidget(controls_);
    layout->addLayout(right, 1);
    setCentralWidget(new QWidget);
    centralWidget()->setLayout(layout);
    setWindowIcon(QIcon(":/queuescope.png"));
    if (!restoreGeometry(preferences_.geometry))
        resize(QSize(1440, 900).boundedTo(screen()->availableSize() - QSize(0, 30)));
}

void MainWindow::addMenus() {
    const auto add = [this](QMenu* menu, const char* name, const char* text, const QKeySequence& keys,
                            const std::function<void()>& action) {
        QAction* added = menu->addAction(text, keys, this, action);
        added->setObjectName(name);
        return added;
    };
    const auto open = [this](const QString& folder) {
        for (const QString& path : files_.askToOpen("Open a recording", kRecordings, false, folder))
            openFile(path);
    };
    QMenu* file = menuBar()->addMenu("&File");
    needIdle_ = {add(file, "open", "&Open…", QKeySequence::Open, [open] { open({}); }),
                 add(file, "openUnsaved", "Open an &Unsaved Run…", {}, [open] { open(unsavedRunsFolder()); })};
    needRecording_ = {
        add(file, "save", "&Save As…", QKeySequence::Save,
            [this] { saveRecording(files_, run_, [this] { refreshTitleAndActions(); }); }),
        file->addSeparator(),
        add(file, "exportCsv", "Export &CSV…", Qt::CTRL | Qt::Key_E, [this] { exportCsv(files_, run_, {}); }),
        add(file, "exportExcel", "Export CSV for a S&preadsheet…", {},
            [this] { exportCsv(files_, run_, CsvDialect::forSpreadsheet()); })};
    add(file, "savePicture", "Save Charts as P&NG…", Qt::CTRL | Qt::Key_P,
        [this] { savePicture(files_, live_->charts().picture()); });
    file->addSeparator();
    add(file, "quit", "&Quit", Qt::CTRL | Qt::Key_Q, [this] { close(); });

    QMenu* run = menuBar()->addMenu("&Run");
    needIdle_.push_back(
        add(run, "startAction", "&Start", Qt::Key_F5, [this] { findChild<QPushButton*>("start")->click(); }));
    add(run, "stopAction", "S&top", Qt::Key_Escape, [this] { stop(); });
    add(run, "copyCommand", "&Copy as Command Line", Qt::CTRL | Qt::SHIFT | Qt::Key_C, [this] {
        QApplication::clipboard()->setText(toQt(commandLine(controls_->device(), controls_->settings())));
        tell("Copied: " + QApplication::clipboard()->text(), false);
    });
    add(run, "defaults", "&Reset Settings", {}, [this] { controls_->setSettings({}); });

    QMenu* view = menuBar()->addMenu("&View");
    const auto addSwitch = [&](const char* name, const char* text, const QKeySequence& keys, bool on,
                               const std::function<void(bool)>& action) {
        QAction* added = add(view, name, text, keys, [] {});
        added->setCheckable(true);
        added->setChecked(on);
        connect(added, &QAction::toggled, this, action);
    };
    addSwitch("dark", "&Dark", Qt::CTRL | Qt::Key_D, theme().dark,
              [this](bool on) { applyTheme(preferences_.dark.emplace(on)); });
    addSwitch("sensors", "GPU &Clock, Power and Heat", {}, true, [this](bool on) { live_->charts().showSensors(on); });

    QMenu* help = menuBar()->addMenu("&Help");
    add(help, "manual", "&Manual", QKeySequence::HelpContents, [this] { showManual(*this); });
    add(help, "about", "&About QueueScope", {}, [this] { showAbout(*this); });
}

void MainWindow::tell(const QString& message, bool failed) {
    notice_->offer(
        message, "Dismiss", [this] { notice_->say({}); }, failed ? &Theme::danger : &Theme::accent);
}

void MainWindow::refreshTitleAndActions() {
    const QString path = running() ? QString() : run_->unlocked().path;
    const QString name = path.isEmpty()       ? ""
                         : isUnsavedRun(path) ? "Unsaved run – "
                                              : QFileInfo(path).fileName() + " – ";
    setWindowTitle(name + "QueueScope");
    for (QAction* action : needIdle_)
        action->setEnabled(!running());
    for (QAction* action : needRecording_)
        action->setEnabled(!path.isEmpty());
    controls_->setRunning(running());
}

void MainWindow::survey(bool fallBackToSimulator) {
    showDeviceBanner();
    // At start-up the real GPUs are listed even if a simulated PC is chosen.
    const std::string device = fallBackToSimulator ? kDefaultDevice : controls_->device();
    surveying_.start(
        [device, engine = engine_](const Background::Cancelled& cancelled) {
            return surveyDevice(device, engine, cancelled);
        },
        [this, device, fallBackToSimulator](const Greeting& greeting) {
            if (!greeting.machine.simulated) {
                controls_->setGpus(greeting.machine.gpus);
                whyNoGpu_ = greeting.problem ? std::optional(toQt(greeting.problem->what())) : std::nullopt;
            }
            if (fallBackToSimulator && !running())
                controls_->chooseDevice(whyNoGpu_ && !controls_->deviceIsSimulated() ? "sim:desktop"
                                                                                     : preferences_.device);
            showDeviceBanner();
            if (!fallBackToSimulator || run_->read([](const StoredRun& stored) { return stored.path.isEmpty(); }))
                machine_->showMachine(greeting.machine, "This PC: ");
        },
        [this](const Error& error) { tell(toQt(error.what()), true); });
}

void MainWindow::showDeviceBanner() {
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

void MainWindow::start() {
    notice_->say({});
    opening_.cancel();
    try {
        if (const int removed = pruneUnsavedRuns(); removed > 0)
            tell(QString("The %1 oldest unsaved runs were deleted, to keep them under 2 GiB in all.").arg(removed),
                 false);
        session_ = std::make_unique<Session>(RunOrder{controls_->device(), controls_->settings(), engine_, true},
                                             QString(), false);
    } catch (const Error& error) {
        tell(toQt(error.what()), true);
        return;
    }
    showDeviceBanner();
    showRun(session_->run(), true);
    frames_.start();
}

void MainWindow::stop() {
    if (session_)
        session_->stop();
}

void MainWindow::followSession() {
    const bool finished = session_->finished();
    run_->read([&](const StoredRun& stored) {
        if (!stored.run.segments.empty())
            controls_->showMeasuredChunk(stored.run.segments.back().plan);
    });
    if (!finished) {
        live_->refresh();
        return;
    }
    frames_.stop();
    if (session_->problem() && session_->problem()->code() != ExitCode::Interrupted)
        tell(toQt(session_->problem()->what()), true);
    if (session_->recorded())
        machine_->showMachine(run_->unlocked().run.machine, "When the run began: ");
    session_.reset();
    live_->endLive();
    refreshTitleAndActions();
}

void MainWindow::showRun(std::shared_ptr<SharedRun> run, bool live) {
    run_ = std::move(run);
    live_->setRun(run_, live);
    pages_->setCurrentWidget(live_);
    refreshTitleAndActions();
}

void MainWindow::openFile(const QString& path) {
    notice_->say("Opening " + QFileInfo(path).fileName() + "…");
    opening_.start(
        [path](const Background::Cancelled&) {
            return std::make_shared<SharedRun>(std::move(openRecording(path).front()));
        },
        [this](const std::shared_ptr<SharedRun>& run) {
            notice_->say({});
            deviceBanner_->say({});
            showRun(run, false);
            machine_->showMachine(run->unlocked().run.machine,
                                  "The PC in the recording, on " + toQt(run->unlocked().run.started) + ": ");
        },
        [this](const Error& error) { tell(toQt(error.what()), true); });
}

} // namespace qs::ui
