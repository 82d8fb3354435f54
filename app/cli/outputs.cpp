#include "app/cli/outputs.hpp"

#include "app/cli/terminal.hpp"
#include "core/jobs/check/plan.hpp"
#include "core/report/html_report.hpp"
#include "core/report/report_text.hpp"
#include "core/report/settings_csv.hpp"
#include "core/report/trace_json.hpp"
#include "core/store/files/writer_lock.hpp"

#include <QStandardPaths>

namespace qs::cli {
namespace {

QStringList filesNamedBy(const Arguments& arguments) {
    QStringList named{pathOf(arguments.plan), pathOf(arguments.load)};
    for (const std::string& word : arguments.words)
        named << pathOf(word) << pathOf(word.substr(0, word.rfind('#'))); // compare takes FILE#SEGMENT.
    if (const auto kernel = arguments.settings.find("kernel"); kernel != arguments.settings.end())
        named << pathOf(kernel->second);
    return named;
}

/// Those that the named files lead to.
QStringList filesReadFor(const Arguments& arguments) {
    QStringList inputs{pathOf(parseDeviceId(arguments.device.value_or(kDefaultDevice)).profile)};
    for (const QString& named : filesNamedBy(arguments))
        inputs << (named.isEmpty() ? QStringList() : companionsOf(named));
    if (!arguments.words.empty())
        inputs << QStandardPaths::findExecutable(pathOf(arguments.words.front()));
    if (const auto kernel = arguments.settings.find("kernel");
        kernel != arguments.settings.end() && !kernel->second.empty())
        inputs << kernelInputs(kernel->second);
    if (arguments.plan)
        inputs << readPlan(pathOf(arguments.plan)).inputs();
    return inputs;
}

/// One step's failure loses nothing of the others'. The first error is thrown at the end.
void doAll(std::initializer_list<std::function<void()>> steps) {
    std::optional<Error> first;
    for (const auto& step : steps) {
        try {
            step();
        } catch (const Error& error) {
            first = first.value_or(error);
        }
    }
    if (first)
        throw Error(*first);
}

} // namespace

QString pathOf(const std::optional<std::string>& typed) {
    return QString::fromStdString(typed.value_or(""));
}

void checkOutputs(const Arguments& arguments) {
    QStringList named = filesNamedBy(arguments);
    const QStringList indirect = filesReadFor(arguments);
    for (const auto& output :
         {arguments.output, arguments.csv, arguments.trace, arguments.html, arguments.jsonOut, arguments.save}) {
        if (!output)
            continue;
        const auto isIt = [&](const QString& other) { return isSameFile(pathOf(output), other); };
        if (std::ranges::any_of(named, isIt))
            throw cannotWrite(pathOf(output), "the command names it twice");
        if (std::ranges::any_of(indirect, isIt))
            throw cannotWrite(pathOf(output), "the command reads it");
        checkOutputPath(pathOf(output), arguments.force);
        named << pathOf(output) << companionsOf(pathOf(output));
    }
}

void report(const Arguments& arguments, const std::string& json, const std::string& text,
            const std::function<void()>& exportFiles) {
    doAll({[&] { arguments.jsonOut ? writeWholeFile(pathOf(arguments.jsonOut), json, arguments.force) : void(); },
           exportFiles, [&] { printResult(arguments.json ? json : text); }});
}

CsvDialect dialectOf(const Arguments& arguments) {
    return arguments.excel ? CsvDialect::forSpreadsheet() : CsvDialect{};
}

void writeExports(const Arguments& arguments, const Recording& recording) {
    constexpr std::uint64_t kSpreadsheetRows = 1'048'575;
    const StoredRun& stored = recording.mainRun();
    // A Ctrl-C that stopped the run does not cancel saving it.
    const bool stoppedBefore = interrupted();
    ProgressBar bar;
    const ExportProgress progress = [&](double share) {
        bar.show(share, "Exporting");
        return stoppedBefore || !interrupted();
    };
    if (arguments.settingRows) {
        writeWholeFile(pathOf(arguments.csv), settingsCsv(stored.run, dialectOf(arguments)), arguments.force);
    } else if (arguments.csv && !recording.reports.empty() && !arguments.launchRows) {
        writeWholeFile(pathOf(arguments.csv), reportsCsv(recording.reports, dialectOf(arguments)), arguments.force);
    } else if (arguments.csv) {
        if (arguments.excel && stored.run.launches() > kSpreadsheetRows)
            printNote("A spreadsheet will show only the first 1,048,575 launches of this file.");
        exportLaunchCsv(stored, pathOf(arguments.csv), arguments.force, dialectOf(arguments), progress);
    }
    if (arguments.trace)
        exportTrace(stored, pathOf(arguments.trace), arguments.force, progress);
    if (arguments.html)
        writeWholeFile(pathOf(arguments.html), htmlReport(recording), arguments.force);
}

Error withSimulatorHint(const Error& error) {
    if (error.code() != ExitCode::NoGpu)
        return error;
    return Error(
        error.what() +
            std::string(
                " To try QueueScope without a GPU, add --device sim:server, sim:desktop, sim:laptop or sim:modern."),
        ExitCode::NoGpu);
}

} // namespace qs::cli
