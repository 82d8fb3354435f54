#include "core/capture/session/unsaved_runs.hpp"
#include "core/model/device/device_id.hpp"
#include "core/model/settings/setting_rules.hpp"
#include "core/model/settings/setting_words.hpp"
#include "ui/help.hpp"
#include "ui/main_window.hpp"
#include "ui/own_work_dialogs.hpp"
#include "ui/run_files.hpp"

#include <QApplication>
#include <QClipboard>
#include <QDir>
#include <QMenuBar>
#include <QPushButton>
#include <QStackedWidget>

namespace qs::ui {
namespace {

std::string commandLineOf(const ControlPanel& controls) {
    const std::optional<WatchOrder> program = controls.program();
    if (!program)
        return commandLine(controls.device(), controls.settings());
    std::vector<std::string> words{QDir::toNativeSeparators(program->program).toStdString()};
    for (const QString& argument : program->arguments)
        words.push_back(argument.toStdString());
    return programCommandLine({.limit = program->question.limit,
                               .assumePreemption = program->question.assumePreemption,
                               .steering = program->steering},
                              words);
}

} // namespace

void MainWindow::addMenus() {
    const auto add = [this](QMenu* menu, const char* name, const char* text, const QKeySequence& keys,
                            const std::function<void()>& action) {
        QAction* added = menu->addAction(text, keys, this, action);
        added->setObjectName(name);
        return added;
    };
    QMenu* file = menuBar()->addMenu("&File");
    needIdle_ = {add(file, "open", "&Open…", QKeySequence::Open, [this] { askForFile(); }),
                 add(file, "openUnsaved", "Open an &Unsaved Run…", {}, [this] { askForFile(unsavedRunsFolder()); })};
    add(file, "openKernel", "Open &Kernel…", Qt::CTRL | Qt::Key_K, [this] { openKernel(); });
    needIdle_.push_back(
        add(file, "watch", "Steer or &Watch a Program…", Qt::CTRL | Qt::Key_R, [this] { askForProgram({}); }));
    add(file, "makeKit", "&Make Client Kit…", {}, [this] { askToMakeKit(); });
    file->addSeparator();
    needRecording_ = {
        add(file, "save", "&Save As…", QKeySequence::Save,
            [this] {
                saveRecording(files_, run_, [this] {
                    refreshTitleAndActions();
                    rememberFile(run_->unlocked().path);
                });
            }),
        add(file, "exportHtml", "Export a &Report (HTML)…", {},
            [this] {
                exportHtml(files_, run_, side_->currentWidget() == filePanel_ ? filePanel_->whatIf() : WhatIf());
            }),
        add(file, "exportTrace", "Export a &Trace…", {}, [this] { exportTraceFile(files_, run_); }),
        add(file, "exportCsv", "Export &CSV…", Qt::CTRL | Qt::Key_E, [this] { exportCsv(files_, run_, {}); }),
        add(file, "exportSettings", "Export the Settin&gs Tried (CSV)…", {}, [this] { exportSettings(files_, run_); }),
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
        QApplication::clipboard()->setText(toQt(commandLineOf(*controls_)));
        tell("Copied: " + QApplication::clipboard()->text(), false);
    });
    add(run, "defaults", "&Reset Settings", {}, [this] { controls_->setSettings({}); });

    QMenu* view = menuBar()->addMenu("&View");
    QAction* dark = add(view, "dark", "&Dark", Qt::CTRL | Qt::Key_D,
                        [this] { applyTheme(preferences_.dark.emplace(!theme().dark)); });
    dark->setCheckable(true);
    dark->setChecked(theme().dark);

    QMenu* help = menuBar()->addMenu("&Help");
    add(help, "manual", "&Manual", QKeySequence::HelpContents, [this] { showManual(*this); });
    add(help, "selfTest", "&Self-Test", {}, [this] {
        const std::string device = controls_->device();
        showSelfTest(*this, parseDeviceId(device).simulated() ? kDefaultDevice : device);
    });
    add(help, "about", "&About QueueScope", {}, [this] { showAbout(*this); });
}

void MainWindow::openKernel() {
    // A folder of its own, so that recordings are not then saved among the installed examples.
    const QString open = toQt(controls_->settings().kernel);
    const QString folder = open.isEmpty() ? preferences_.folder : QFileInfo(open).absolutePath();
    for (const QString& path :
         files_.askToOpen("Open a kernel's description", {"Kernel descriptions", "json"}, false, folder))
        useKernel(path);
}

void MainWindow::useKernel(const QString& path) try {
    if (running() && controls_->program())
        throw Error("Stop the run first.");
    Settings changed = controls_->settings();
    changed.kernel = path.toStdString();
    checkSettings(changed, controls_->deviceIsSimulated());
    controls_->setProgram({});
    controls_->setSettings(changed);
    showSide(controls_);
    notice_->say({});
} catch (const Error& error) {
    tell(toQt(error.what()), true);
}

void MainWindow::askForProgram(RecentProgram typed) {
    if (typed.path.isEmpty() && controls_->program() && !preferences_.programs.empty())
        typed = preferences_.programs.front();
    const Question question = controls_->program() ? controls_->program()->question : controls_->settings().question();
    std::optional<WatchOrder> order = askWhatToStart(*this, files_, question, typed);
    if (!order)
        return;
    preferences_.remember(typed);
    home_->showRecent(preferences_);
    controls_->setProgram(std::move(order));
    showSide(controls_);
    findChild<QPushButton*>("start")->click();
}

void MainWindow::askToMakeKit() {
    Settings settings = controls_->settings();
    settings.steering.reset();
    if (const std::optional<KitPlace> made = ui::askToMakeKit(*this, files_, settings))
        tell(toQt(kitInstructions(*made)), false);
}

} // namespace qs::ui
