#include "app/cli/outputs.hpp"
#include "core/compare/compare.hpp"
#include "core/export/report_text.hpp"
#include "core/export/run_json.hpp"

namespace qs::cli {

ExitCode showCommand(const Arguments& arguments) {
    const Recording recording(pathOf(arguments.words.at(0)));
    report(arguments, recordingJson(recording), recordingText(recording, true));
    return ExitCode::Done;
}

ExitCode exportCommand(const Arguments& arguments) {
    if (!arguments.csv && !arguments.trace && !arguments.html)
        throw Error("Say what to write: --csv FILE, --trace FILE or --html FILE.");
    writeExports(arguments, Recording(pathOf(arguments.words.at(0))));
    return ExitCode::Done;
}

ExitCode compareCommand(const Arguments& arguments) {
    QStringList sources;
    for (const std::string& word : arguments.words)
        sources << pathOf(word);
    const Report comparison = compareRecordings(sources);
    report(arguments, reportJson(comparison), reportText(comparison));
    if (arguments.csv)
        writeWholeFile(pathOf(arguments.csv), reportsCsv({comparison}, dialectOf(arguments)), arguments.force);
    return ExitCode::Done;
}

} // namespace qs::cli
