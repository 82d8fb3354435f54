// Opening files, and asking what-ifs of them.

#include "core/analysis/findings/advice_text.hpp"
#include "core/analysis/verdict/verdict_words.hpp"
#include "core/capture/import/import.hpp"
#include "core/capture/session/unsaved_runs.hpp"
#include "core/model/kernel/description.hpp"
#include "ui/main_window.hpp"
#include "ui/run_files.hpp"

#include <QDir>
#include <QDragEnterEvent>
#include <QFileInfo>
#include <QMimeData>
#include <QStackedWidget>

namespace qs::ui {
namespace {

QStringList filesIn(const QMimeData& dropped) {
    QStringList paths;
    for (const QUrl& url : dropped.urls())
        if (url.isLocalFile())
            paths << url.toLocalFile();
    return paths;
}

bool isKernelDescription(const QString& path) try {
    readKernelDescription(path.toStdString());
    return true;
} catch (const Error&) {
    return false;
}

} // namespace

void MainWindow::askForFile(const QString& folder) {
    for (const QString& path : files_.askToOpen("Open a recording or a trace", kRecordingsAndTraces, false, folder))
        openFile(path);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    event->setAccepted(!running() && !filesIn(*event->mimeData()).isEmpty());
}

void MainWindow::dropEvent(QDropEvent* event) {
    // Not at once: whoever dragged them waits for this to return, and a dialog may open.
    QTimer::singleShot(0, this,
                       [this, paths = filesIn(*event->mimeData())] { paths.isEmpty() ? void() : openDropped(paths); });
}

void MainWindow::openDropped(const QStringList& paths) {
    const QFileInfo file(paths.front());
    // Some file systems mark every file as a program.
    const bool isData =
        kRecordingsAndTraces.patterns(" ").split(' ').contains("*." + file.suffix(), Qt::CaseInsensitive);
    if (paths.size() > 1) {
        showPage(compare_);
        compare_->compare(paths);
    } else if (isKernelDescription(paths.front())) {
        useKernel(paths.front());
    } else if (file.isFile() && file.isExecutable() && !isData) {
        askForProgram({.path = paths.front()});
    } else {
        openFile(paths.front());
    }
}

void MainWindow::openFile(const QString& path) {
    if (running()) {
        tell("Stop the run first.", true);
        return;
    }
    const QString opening = "Opening " + QFileInfo(path).fileName() + "…";
    notice_->say(opening);
    // A trace becomes an unsaved run.
    const auto open = [this, path, opening](const Background::Cancelled& cancelled) {
        const auto progress = [&](double share) {
            const QString text = opening + QString(" %1%").arg(static_cast<int>(100 * share));
            QMetaObject::invokeMethod(this, [this, cancelled, text] {
                if (!cancelled())
                    notice_->offer(
                        text, "Cancel",
                        [this] {
                            opening_.cancel();
                            notice_->say({});
                        },
                        &Theme::accent);
            });
            return !cancelled();
        };
        return Recording(looksLikeTrace(path) ? importTrace(path, {}, false, progress) : path);
    };
    const auto show = [this, path](Recording recording) {
        filePanel_->showFile(isUnsavedRun(path) ? "Unsaved run" : QFileInfo(path).fileName(), recording.mainRun().run);
        showSide(filePanel_);
        live_->setSourceFolders({QFileInfo(path).absolutePath(), QDir::currentPath()});
        showRecording(std::move(recording), false);
        rememberFile(path);
    };
    opening_.start(open, show, [this](const Error& error) { tell(toQt(error.what()), true); });
}

void MainWindow::askWhatIf(const WhatIf& whatIf) {
    opening_.start(
        [path = run_->unlocked().path, whatIf](const Background::Cancelled&) { return Recording(path, whatIf); },
        [this](Recording recording) { showRecording(std::move(recording), true); },
        [this](const Error& error) { tell(toQt(error.what()), true); });
}

void MainWindow::rememberFile(const QString& path) {
    if (!isUnsavedRun(path))
        preferences_.remember(QFileInfo(path).absoluteFilePath());
    home_->showRecent(preferences_);
}

void MainWindow::showRecording(Recording recording, bool isSameFile) {
    notice_->say({});
    const auto mainIndex = static_cast<std::size_t>(&recording.mainRun() - recording.runs.data());
    isSameFile &= run_->unlocked().index == mainIndex;
    if (isSameFile) {
        run_->write([&](StoredRun& stored) { stored = std::move(recording.runs[mainIndex]); });
        live_->rejudge(recording.isAnswered() ? std::optional(*recording.mainReport()) : std::nullopt,
                       recording.advice());
    } else {
        showRun(std::make_shared<SharedRun>(std::move(recording.runs[mainIndex])), false);
        if (recording.isAnswered())
            live_->showAnswer(*recording.mainReport(), recording.advice());
    }
    const Run& run = run_->unlocked().run;
    machine_->showMachine(run.machine,
                          "The PC in the recording" + toQt(run.started.empty() ? "" : ", on " + run.started) + ": ");
    for (Report report : recording.reports) {
        // It stays on its page after another file is opened.
        report.notes.push_back("From " + QFileInfo(run_->unlocked().path).fileName().toStdString() + ".");
        report.id == kTuneReport ? tune_->showReport(report) : experiments_->keep(report);
    }
    if (isSameFile)
        return;

    const Report* answer = recording.mainReport();
    if (answer == nullptr || answer->id == kCheckReport)
        showPage(live_);
    else
        showPage(answer->id == kTuneReport ? static_cast<QWidget*>(tune_) : experiments_);
    if (recording.toldOtherwise)
        notice_->say(toQt(describe(*recording.toldOtherwise)), &Theme::warning);
    else if (answer != nullptr && answer->id == kCheckReport)
        notice_->say(
            "The client was told: " +
                toQt(answer->sentence + (answer->advice ? " The size to use: " + adviceSentence(*answer->advice) : "")),
            Banner::colourOf(answer->verdict.value_or(Verdict::CannotTell), answer->withCaveat));
}

} // namespace qs::ui
