#include "app/cli/outputs.hpp"
#include "app/cli/terminal.hpp"
#include "core/base/quantity.hpp"
#include "core/export/run_json.hpp"
#include "core/export/run_text.hpp"
#include "core/session/session.hpp"
#include "core/session/unsaved_runs.hpp"
#include "core/settings/setting_table.hpp"

#include <QDir>

namespace qs::cli {
namespace {

constexpr Nanos kDefaultDuration = 3s;

Settings parseSettings(const Arguments& arguments) {
    Settings settings;
    for (const auto& [key, text] : arguments.settings) {
        const SettingSpec& spec = settingSpec(key);
        try {
            spec.parse(text, settings);
        } catch (const Error& error) {
            throw Error(spec.flag() + ": " + error.what() + ".");
        }
    }
    if (settings.launches && settings.duration)
        throw Error("Give --launches or --duration, not both.");
    if (!settings.launches && !settings.duration)
        settings.duration = kDefaultDuration;
    return settings;
}

void followSession(Session& session, const Settings& settings) {
    ProgressBar bar;
    while (!session.finished()) {
        if (interrupted())
            session.stop();
        const auto [share, launches] = session.run()->read([&](const StoredRun& stored) {
            double done = 0;
            for (const Segment& segment : stored.run.segments)
                done += settings.launches
                            ? static_cast<double>(segment.figures.done) / static_cast<double>(*settings.launches)
                            : ratio(segment.span().length(), settings.duration.value_or(kDefaultDuration));
            return std::pair{done, stored.run.launches()};
        });
        bar.show(share, launches == 0 ? "Ramping up" : formatCount(launches) + " launches");
        std::this_thread::sleep_for(20ms);
    }
}

ExitCode exitCodeOf(const RunEnding& ending) {
    if (ending.failed())
        return ExitCode::RunFailed;
    if (ending.outcome == Outcome::Refused)
        return ExitCode::Refused;
    return interrupted() && ending.outcome == Outcome::Stopped ? ExitCode::Interrupted : ExitCode::Done;
}

void tidyUnsavedRuns() {
    for (const InterruptedRun& run : recoverInterruptedRuns())
        printNote(run.message + " To see it: queuescope show \"" + QDir::toNativeSeparators(run.path).toStdString() +
                  "\"");
    if (const int removed = pruneUnsavedRuns(); removed > 0)
        printNote("Deleted the " + std::to_string(removed) + " oldest unsaved runs, to keep them under 2 GiB in all.");
}

} // namespace

ExitCode runCommand(const Arguments& arguments) {
    const RunOrder order{arguments.device.value_or(kDefaultDevice), parseSettings(arguments)};
    parseDeviceId(order.device);
    tidyUnsavedRuns();
    Session session(order, pathOf(arguments.output), arguments.force);
    followSession(session, order.settings);
    if (!session.recorded())
        throw withSimulatorHint(session.problem().value());

    const StoredRun& stored = session.run()->unlocked();
    const RunEnding& ending = stored.run.state.ending.value();
    const bool worthKeeping = ending.failed() || ending.outcome == Outcome::Stopped;
    if (!arguments.output && worthKeeping)
        printNote("The recording was kept as " + QDir::toNativeSeparators(stored.path).toStdString());
    report(arguments, runJson(stored.run), runText(stored.run));
    if (session.problem())
        throw Error(*session.problem());
    if (arguments.csv)
        writeCsv(arguments, stored);
    if (!arguments.output && !worthKeeping)
        removeRecording(stored.path);
    return exitCodeOf(ending);
}

} // namespace qs::cli
