#include "app/cli/outputs.hpp"

#include "app/cli/terminal.hpp"
#include "core/export/html_report.hpp"
#include "core/export/report_text.hpp"
#include "core/export/trace_json.hpp"

namespace qs::cli {

QString pathOf(const std::optional<std::string>& typed) {
    return QString::fromStdString(typed.value_or(""));
}

void checkOutputs(const Arguments& arguments) {
    QStringList named{pathOf(arguments.plan)};
    for (const std::string& word : arguments.words)
        named << pathOf(word) << pathOf(word.substr(0, word.rfind('#'))); // compare takes FILE#SEGMENT.
    if (const auto kernel = arguments.settings.find("kernel"); kernel != arguments.settings.end())
        named << pathOf(kernel->second);
    for (const auto& output : {arguments.output, arguments.csv, arguments.trace, arguments.html, arguments.jsonOut}) {
        if (!output)
            continue;
        for (const QString& other : named)
            if (isSameFile(pathOf(output), other))
                throw cannotWrite(pathOf(output), "the command names it twice");
        checkOutputPath(pathOf(output), arguments.force);
        named << pathOf(output);
    }
}

void report(const Arguments& arguments, const std::string& json, const std::string& text) {
    printResult(arguments.json ? json : text);
    if (arguments.jsonOut)
        writeWholeFile(pathOf(arguments.jsonOut), json, arguments.force);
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
    if (arguments.csv && !recording.reports.empty() && !arguments.launchRows) {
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
            std::string(" To try QueueScope without a GPU, add --device sim:server, sim:desktop or sim:laptop."),
        ExitCode::NoGpu);
}

} // namespace qs::cli
