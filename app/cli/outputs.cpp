#include "app/cli/outputs.hpp"

#include "app/cli/terminal.hpp"
#include "core/export/launch_csv.hpp"
#include "core/export/output_file.hpp"

namespace qs::cli {

QString pathOf(const std::optional<std::string>& typed) {
    return QString::fromStdString(typed.value_or(""));
}

void checkOutputs(const Arguments& arguments) {
    QStringList named{pathOf(arguments.input)};
    for (const auto& output : {arguments.output, arguments.csv, arguments.jsonOut}) {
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

void writeCsv(const Arguments& arguments, const StoredRun& stored) {
    constexpr std::uint64_t kSpreadsheetRows = 1'048'575;
    if (arguments.excel && stored.run.launches() > kSpreadsheetRows)
        printNote("A spreadsheet will show only the first 1,048,575 launches of this file.");
    // A Ctrl-C that stopped the run does not cancel saving it.
    const bool stoppedBefore = interrupted();
    ProgressBar bar;
    exportLaunchCsv(stored, pathOf(arguments.csv), arguments.force,
                    arguments.excel ? CsvDialect::forSpreadsheet() : CsvDialect{}, [&](double share) {
                        bar.show(share, "Writing CSV");
                        return stoppedBefore || !interrupted();
                    });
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
