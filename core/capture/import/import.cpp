#include "core/capture/import/import.hpp"

#include "core/analysis/verdict/post_mortem.hpp"
#include "core/base/error.hpp"
#include "core/base/quantity.hpp"
#include "core/capture/engine/engine_run.hpp"
#include "core/capture/import/trace_player.hpp"
#include "core/capture/import/trace_readers.hpp"
#include "core/capture/import/traced_machine.hpp"
#include "core/capture/session/unsaved_runs.hpp"
#include "core/store/files/recording_copy.hpp"
#include "core/store/files/writer_lock.hpp"

#include <QDir>
#include <QProcess>
#include <QScopeGuard>
#include <QStandardPaths>
#include <QTemporaryDir>

#include <fmt/core.h>

namespace qs {
namespace {

enum class TraceFormat { PyTorch, NsightExport, NsightReport };

/// Empty if SQLite cannot read the file.
std::optional<std::int64_t> applicationIdOf(const QString& path) try {
    return Database(sqliteUri(path, false), false).queryInteger("PRAGMA application_id");
} catch (const SqliteError&) {
    return std::nullopt;
}

std::optional<TraceFormat> formatOf(const QString& path) {
    constexpr qsizetype kApplicationIdAt = 68;
    if (!QFileInfo(path).isFile() || isBeingWritten(path))
        return std::nullopt;
    // Only SQLite may open a database that has a journal: closing it otherwise would drop this process's locks on it.
    if (const std::optional<std::int64_t> id = hasJournal(path) ? applicationIdOf(path) : std::nullopt)
        return *id == 0 ? std::optional(TraceFormat::NsightExport) : std::nullopt;
    QFile file(path);
    if (!file.open(QIODevice::ReadOnly))
        return std::nullopt;
    const QByteArray start = file.read(256);
    if (start.startsWith("SQLite format 3") && start.mid(kApplicationIdAt, 4) == QByteArray(4, 0))
        return TraceFormat::NsightExport;
    if (start.startsWith("NVIDIA Tegra Profiler Report"))
        return TraceFormat::NsightReport;
    const QString text = QString::fromUtf8(start).trimmed();
    if (start.startsWith("\x1f\x8b") || text.startsWith('{') || text.startsWith('['))
        return TraceFormat::PyTorch;
    return std::nullopt;
}

void exportReport(const QString& report, const QString& to, const ReadProgress& progress) {
    const std::string command = "nsys export --type sqlite \"" + shownPath(report) + '"';
    const QString nsys = QStandardPaths::findExecutable("nsys");
    if (nsys.isEmpty())
        throw UnusableTrace("is an Nsight Systems report, and nsys is not on the PATH. Where it is, run `" + command +
                            "`, and open the .sqlite file");
    QProcess process;
    process.start(nsys, {"export", "--type", "sqlite", "--output", to, QFileInfo(report).absoluteFilePath()});
    while (process.state() != QProcess::NotRunning && !process.waitForFinished(50))
        progress(0);
    if (process.exitStatus() != QProcess::NormalExit || process.exitCode() != 0 || !QFileInfo::exists(to))
        throw UnusableTrace("could not be exported by nsys, which may be older than it. To see why, run `" + command +
                            "`");
}

void read(const QString& path, ForeignTrace& trace, const ReadProgress& progress) {
    const std::optional<TraceFormat> format = formatOf(path);
    if (format == TraceFormat::PyTorch) {
        readPyTorchTrace(path, trace, progress);
    } else if (format == TraceFormat::NsightExport) {
        readNsightTrace(path, trace, progress);
    } else if (format == TraceFormat::NsightReport) {
        const QTemporaryDir folder;
        requireUsable(folder.isValid(), "cannot be exported, since no temporary folder can be made");
        exportReport(path, folder.filePath("trace.sqlite"), progress);
        readNsightTrace(folder.filePath("trace.sqlite"), trace, progress);
    } else {
        static_cast<void>(RecordingFile(path, RecordingFile::Mode::Read)); // It names what is wrong with other files.
        throw UnusableTrace("is a QueueScope recording already");
    }
    requireUsable(trace.span().length() < kTimeHorizon / 2, "has times that lie weeks apart");
}

/// The trace hands its events out, so they come through RunWriter::feed.
struct NothingWaiting final : EventSource {
    std::size_t deliver(EventSink&, std::size_t) override { return 0; }
    void finish(EventSink&) override {}
};

void record(ForeignTrace& trace, RecordingTarget& target, const ReadProgress& progress) {
    constexpr std::uint64_t kEventsPerTurn = 8192;
    SharedRun shared;
    beginRun(machineOf(trace), target, shared);
    shared.write([&](StoredRun& stored) { stored.run.started = trace.origin.started; });
    const Run& run = shared.unlocked().run;
    const SegmentPlan plan = planOf(trace, run.machine);
    NothingWaiting source;
    RunWriter writer(target.file(), shared, source);
    std::optional<TracePlayer> player;
    writer.feed([&](EventSink& sink) {
        sink.state().program = {.name = plan.work};
        sink.state().framework = trace.origin.framework;
        player.emplace(trace, plan, sink);
    });
    std::uint64_t taken = 0;
    trace.forEach([&](const TracedEvent& event) {
        writer.feed([&](EventSink& sink) { player->take(event, sink); });
        if (++taken % kEventsPerTurn != 0)
            return;
        writer.pump();
        progress(static_cast<double>(taken) / static_cast<double>(trace.events()));
    });
    writer.feed([&](EventSink& sink) { player->finish(sink); });
    writer.complete();
    writer.end(player->failure()
                   ? endingAfterFailure(run, *player->failure(), std::nullopt)
                   : RunEnding{.message = fmt::format("Imported from a trace by {}.", trace.origin.tool)});
    if (writer.diskProblem())
        throw Error(*writer.diskProblem());
    target.close();
}

} // namespace

bool looksLikeTrace(const QString& path) {
    return formatOf(path).has_value();
}

QString importTrace(const QString& from, const QString& to, bool overwrite, const ExportProgress& progress) {
    const auto stage = [&](double begin, double end) {
        return [&progress, begin, end](double share) { reportProgress(progress, begin + share * (end - begin)); };
    };
    QString unsaved = newUnsavedRunPath();
    auto tidy = qScopeGuard([&] { removeRecording(unsaved); });
    try {
        ForeignTrace trace;
        read(from, trace, stage(0, 0.5));
        RecordingTarget target(unsaved, false);
        record(trace, target, stage(0.5, 0.9));
    } catch (const UnusableTrace& problem) {
        throw Error(fmt::format("{} {}.", shownPath(from), problem.what()));
    } catch (const DamagedData& damage) {
        throw Error(fmt::format("{} is damaged: {}.", shownPath(from), damage.what()));
    } catch (const SqliteError& error) {
        throw Error(fmt::format("{} cannot be sorted in the temporary folder: {}.", shownPath(from), error.what()));
    }
    if (to.isEmpty()) {
        tidy.dismiss();
        return unsaved;
    }
    checkOutputPath(to, overwrite);
    copyRecording(unsaved, to, {});
    return to;
}

std::shared_ptr<Recording> openRecordingOrTrace(const QString& path, const WhatIf& whatIf,
                                                const ExportProgress& progress) {
    if (!looksLikeTrace(path))
        return std::make_shared<Recording>(path, whatIf);
    const QString imported = importTrace(path, {}, false, progress);
    auto tidy = qScopeGuard([&] { removeRecording(imported); });
    auto recording = std::make_unique<Recording>(imported, whatIf);
    tidy.dismiss();
    return {recording.release(), [imported](const Recording* opened) {
                delete opened;
                removeRecording(imported);
            }};
}

} // namespace qs
