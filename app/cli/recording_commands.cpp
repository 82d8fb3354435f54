#include "app/cli/fail_on.hpp"
#include "app/cli/job_runner.hpp"
#include "app/cli/outputs.hpp"
#include "app/cli/terminal.hpp"
#include "core/capture/import/import.hpp"
#include "core/jobs/compare/compare.hpp"
#include "core/report/recording_text.hpp"
#include "core/report/report_text.hpp"
#include "core/report/run_json.hpp"

namespace qs::cli {
namespace {

ExitCode exitCodeFor(const Arguments& arguments, const std::vector<Judgement>& judgements,
                     const std::vector<Finding>& findings) {
    return FailOn(arguments.failOn).isMetBy(judgements, findings) ? ExitCode::AtRisk : ExitCode::Done;
}

/// Calls work(progress) under a bar. Ctrl-C cancels it.
auto whileReading(const auto& work) {
    ProgressBar bar;
    return work([&](double share) {
        bar.show(share, "Reading");
        return !interrupted();
    });
}

std::shared_ptr<Recording> openNamedFile(const Arguments& arguments) {
    return whileReading([&](const ExportProgress& progress) {
        return openRecordingOrTrace(pathOf(arguments.words.at(0)), parseWhatIf(arguments), progress);
    });
}

} // namespace

ExitCode showCommand(const Arguments& arguments) {
    const std::shared_ptr<Recording> opened = openNamedFile(arguments);
    Recording& recording = *opened;
    if (arguments.range)
        recording.range = figuresOfRange(recording.mainRun(), *arguments.range);
    report(arguments, recordingJson(recording), recordingText(recording, arguments.details));
    return exitCodeFor(arguments, {recording.judgement()}, recording.findings());
}

ExitCode exportCommand(const Arguments& arguments) {
    if (!arguments.csv && !arguments.trace && !arguments.html)
        throw Error("Say what to write: --csv FILE, --trace FILE or --html FILE.");
    const std::shared_ptr<Recording> recording = openNamedFile(arguments);
    writeExports(arguments, *recording);
    return exitCodeFor(arguments, {recording->judgement()}, recording->findings());
}

ExitCode importCommand(const Arguments& arguments) {
    const Recording recording(whileReading([&](const ExportProgress& progress) {
        return importTrace(pathOf(arguments.words.at(0)), pathOf(arguments.output), arguments.force, progress);
    }));
    report(arguments, recordingJson(recording), recordingText(recording, arguments.details));
    return exitCodeFor(arguments, {recording.judgement()}, recording.findings());
}

ExitCode compareCommand(const Arguments& arguments) {
    QStringList sources;
    for (const std::string& word : arguments.words)
        sources << pathOf(word);
    const Comparison comparison = whileReading(
        [&](const ExportProgress& progress) { return compareRecordings(sources, parseWhatIf(arguments), progress); });
    report(arguments, comparisonJson(comparison.report, comparison.worst), reportText(comparison.report), [&] {
        if (arguments.csv)
            writeWholeFile(pathOf(arguments.csv), reportsCsv({comparison.report}, dialectOf(arguments)),
                           arguments.force);
    });
    return exitCodeFor(arguments, comparison.judgements, comparison.findings);
}

} // namespace qs::cli
