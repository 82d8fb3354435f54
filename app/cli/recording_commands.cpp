#include "app/cli/outputs.hpp"
#include "core/base/quantity.hpp"
#include "core/export/run_json.hpp"
#include "core/export/run_text.hpp"

namespace qs::cli {

ExitCode showCommand(const Arguments& arguments) {
    const Run run = std::move(openRecording(pathOf(arguments.input)).front().run);
    report(arguments, runJson(run),
           "Recorded " + printable(run.started) + " on this PC:\n" + factsText(run.machine) + "\n" + runText(run));
    return ExitCode::Done;
}

ExitCode exportCommand(const Arguments& arguments) {
    writeCsv(arguments, openRecording(pathOf(arguments.input)).front());
    return ExitCode::Done;
}

} // namespace qs::cli
