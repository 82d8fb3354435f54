#include "ui/run_files.hpp"

#include "core/capture/session/unsaved_runs.hpp"
#include "core/report/html_report.hpp"
#include "core/report/settings_csv.hpp"
#include "core/report/trace_json.hpp"
#include "core/store/files/recording_copy.hpp"

#include <QBuffer>
#include <QFileInfo>

namespace qs::ui {
namespace {

QString suggestedName(const StoredRun& stored) {
    const QString base = QFileInfo(stored.path).completeBaseName();
    return isUnsavedRun(stored.path) ? base.section('-', 0, 2) : base;
}

QString askToExport(FileDialogs& files, const char* title, FileKind kind, const SharedRun& run) {
    return files.askToSave(title, kind, suggestedName(run.unlocked()));
}

} // namespace

void saveRecording(FileDialogs& files, const std::shared_ptr<SharedRun>& run, const std::function<void()>& saved) {
    const QString from = run->unlocked().path;
    const QString to = files.askToSave("Save the recording", kRecordings, suggestedName(run->unlocked()));
    if (to.isEmpty() || isSameFile(from, to))
        return;
    files.write(
        to, [from, to](const ExportProgress& progress) { copyRecording(from, to, progress); },
        [run, from, to, saved] {
            const auto noReaders = run->lockFile();
            run->write([&](StoredRun& stored) { stored.path = to; });
            if (isUnsavedRun(from))
                removeRecording(from);
            saved();
        });
}

void exportCsv(FileDialogs& files, const std::shared_ptr<SharedRun>& run, CsvDialect dialect) {
    const QString path = askToExport(files, "Export the launches", {"CSV files", "csv"}, *run);
    if (!path.isEmpty())
        files.write(path, [run, path, dialect](const ExportProgress& progress) {
            exportLaunchCsv(run->unlocked(), path, true, dialect, progress);
        });
}

void exportSettings(FileDialogs& files, const std::shared_ptr<SharedRun>& run) {
    const QString path =
        files.askToSave("Export the settings", {"CSV files", "csv"}, suggestedName(run->unlocked()) + "-settings");
    if (!path.isEmpty())
        files.write(path, [run, path](const ExportProgress&) {
            writeWholeFile(path, settingsCsv(run->outline().run, {}), true);
        });
}

void exportHtml(FileDialogs& files, const std::shared_ptr<SharedRun>& run, const WhatIf& whatIf) {
    const QString path = askToExport(files, "Export a report", {"Web pages", "html"}, *run);
    if (!path.isEmpty())
        files.write(path, [from = run->unlocked().path, path, whatIf](const ExportProgress&) {
            writeWholeFile(path, htmlReport(Recording(from, whatIf)), true);
        });
}

void exportTraceFile(FileDialogs& files, const std::shared_ptr<SharedRun>& run) {
    const QString path = askToExport(files, "Export a trace for Perfetto", {"Chrome traces", "json"}, *run);
    if (!path.isEmpty())
        files.write(
            path, [run, path](const ExportProgress& progress) { exportTrace(run->unlocked(), path, true, progress); });
}

void savePicture(FileDialogs& files, const QImage& picture) {
    const QString path = files.askToSave("Save the charts", {"PNG pictures", "png"}, "charts");
    if (path.isEmpty())
        return;
    files.write(path, [picture, path](const ExportProgress&) {
        QBuffer png;
        picture.save(&png, "PNG");
        writeWholeFile(path, png.data().toStdString(), true);
    });
}

} // namespace qs::ui
