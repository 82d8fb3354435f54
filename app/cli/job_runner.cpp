#include "app/cli/job_runner.hpp"

#include "app/cli/fail_on.hpp"
#include "app/cli/terminal.hpp"
#include "core/base/quantity.hpp"
#include "core/capture/session/unsaved_runs.hpp"
#include "core/capture/watch/watch.hpp"
#include "core/model/settings/setting_rules.hpp"
#include "core/model/settings/setting_table.hpp"
#include "core/report/recording_text.hpp"
#include "core/report/run_json.hpp"

#include <QDir>

#include <iostream>

namespace qs::cli {
namespace {

void follow(Session& session, const JobStyle& style) {
    ProgressBar bar;
    for (; !session.finished(); std::this_thread::sleep_for(20ms)) {
        if (interrupted())
            session.stop();
        JobStatus status = session.status();
        if (style.share) {
            session.run()->read([&](const StoredRun& stored) {
                status.share = style.share(stored.run);
                status.doing =
                    stored.run.launches() == 0 ? "Ramping up" : formatCount(stored.run.launches()) + " launches";
            });
        }
        if (!style.keepOut)
            bar.show(status.share, status.doing);
    }
}

ExitCode exitCodeOf(const Arguments& arguments, const Recording& recording, bool judges) {
    const RunEnding& ending = recording.ending();
    if (ending.failed())
        return ExitCode::RunFailed;
    if (interrupted() && ending.outcome == Outcome::Stopped)
        return ExitCode::Interrupted;
    const Judgement judgement = recording.judgement();
    if (FailOn(arguments.failOn).isMetBy({judgement}, recording.findings()))
        return ExitCode::AtRisk;
    if (judges && judgement.verdict != Verdict::Safe)
        return judgement.verdict == Verdict::AtRisk ? ExitCode::AtRisk : ExitCode::CannotTell;
    return ending.outcome == Outcome::Refused ? ExitCode::Refused : ExitCode::Done;
}

void tidyUnsavedRuns() {
    for (const InterruptedRun& run : recoverInterruptedRuns())
        printNote(run.message + " To see it: queuescope show \"" + QDir::toNativeSeparators(run.path).toStdString() +
                  "\"");
    if (const int removed = pruneUnsavedRuns(); removed > 0)
        printNote("Deleted the " + std::to_string(removed) + " oldest unsaved runs, to keep them under 2 GiB in all.");
}

} // namespace

Settings parseSettings(const Arguments& arguments, Settings settings) {
    const auto take = [&](std::span<const SettingSpec> table, const std::map<std::string, std::string>& given) {
        for (const auto& [key, text] : given) {
            const SettingSpec& spec = *std::ranges::find(table, key, &SettingSpec::key);
            try {
                spec.parse(text, settings);
            } catch (const Error& error) {
                throw Error(spec.flag() + ": " + error.what() + ".");
            }
        }
    };
    take(settingTable(), arguments.settings);
    take(steeringTable(), arguments.steering);
    if (arguments.settings.contains("kernel") && (settings.kernel.empty() || arguments.settings.contains("workload")))
        throw Error("--kernel takes a description's file, and replaces --workload.");
    if (settings.launches && settings.duration)
        throw Error("Give --launches or --duration, not both.");
    checkSettings(settings, parseDeviceId(arguments.device.value_or(kDefaultDevice)).simulated());
    return settings;
}

WhatIf parseWhatIf(const Arguments& arguments) {
    return {parseSettings(arguments).question(),
            arguments.slower ? std::optional(parseSlower(*arguments.slower)) : std::nullopt};
}

ExitCode carryOut(const Arguments& arguments, Job job, const JobStyle& style) {
    const std::string device = arguments.device.value_or(kDefaultDevice);
    parseDeviceId(device);
    tidyUnsavedRuns();
    Session session(device, {}, std::move(job), pathOf(arguments.output), arguments.force);
    follow(session, style);
    const std::optional<Error>& problem = session.problem();
    if (!session.recorded())
        throw style.judges ? problem.value() : withSimulatorHint(problem.value());

    const QString path = session.run()->unlocked().path;
    Recording recording(path);
    // A misspelt name must not cost the run's report.
    if (arguments.range) {
        try {
            recording.range = figuresOfRange(recording.mainRun(), *arguments.range);
        } catch (const Error& error) {
            printNote(error.what());
        }
    }
    const bool worthKeeping = recording.ending().failed() || recording.ending().outcome == Outcome::Stopped;
    if (!arguments.output && worthKeeping)
        printNote("The recording was kept as " + QDir::toNativeSeparators(path).toStdString());
    // With bad input there is nothing to report on.
    if (!problem || !recording.reports.empty() || worthKeeping) {
        const std::string text = recordingText(recording, arguments.details);
        if (style.keepOut && !arguments.json)
            std::cerr << text;
        report(arguments, recordingJson(recording), style.keepOut ? "" : text,
               [&] { problem ? void() : writeExports(arguments, recording); });
    }
    if (!arguments.output && !worthKeeping)
        removeRecording(path);
    if (problem)
        throw Error(*problem);
    return exitCodeOf(arguments, recording, style.judges);
}

} // namespace qs::cli
