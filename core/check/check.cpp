#include "core/check/check.hpp"

#include "core/analysis/verdict.hpp"
#include "core/check/check_words.hpp"
#include "core/check/trimming.hpp"
#include "core/recording/run_parts.hpp"
#include "core/settings/setting_table.hpp"
#include "core/tune/advice_text.hpp"
#include "core/tune/tune.hpp"
#include "core/watch/watch.hpp"

#include <QDateTime>
#include <QDir>

#include <bit>

namespace qs {
namespace {

class Check {
public:
    Check(Lab& lab, const Plan& plan) : lab_(lab), plan_(plan) {}

    void measure() {
        result_.machine = lab_.machine();
        publish("the check did not get to its end");
        lab_.stage(0.05, 0.5);
        const Report tuned = tune(lab_, plan_.settings, Goal::Balanced, Extent::Short);
        lab_.stage(0.5, 0.7);
        if (plan_.program.isEmpty())
            judgeTheirSettings(tuned);
        else
            result_.obstacle = "the program itself was not started";
        publish();

        double done = 0.7;
        for (const Experiment* experiment : {&kQueueExperiment, &kSyncExperiment, &kFlushExperiment}) {
            lab_.stage(done, done + 0.08);
            done += 0.08;
            runExperiment(lab_, *experiment, {}, Extent::Short);
        }
        lab_.endEngine();
    }

    void watch(const Consent& consent) {
        const auto bluescreens = [](const Fact& fact) {
            return fact.id == "tdr_level" && (fact.value.starts_with("1 ") || fact.source == FactSource::Unknown);
        };
        if (std::ranges::any_of(result_.machine.facts, bluescreens)) {
            result_.obstacle =
                "this PC may be set to crash at the first graphics timeout, so the program was not started";
            return;
        }
        if (result_.machine.simulated) {
            result_.obstacle = "a real program cannot run on a simulated PC";
            return;
        }
        lab_.seal();
        lab_.stage(0.94, 1);
        if (!consent(watchWarning(plan_)))
            return;
        publish("the PC or the check stopped while the program was being watched");
        result_.obstacle.clear();
        watchProgram(lab_, {plan_.program,
                            plan_.arguments,
                            {},
                            1,
                            QFileInfo(plan_.program).absolutePath(),
                            plan_.folder,
                            25s,
                            1'500'000});
        const Run& run = lab_.current().run;
        result_.judgement = judgeRun(run);
        result_.watched = true;
        result_.obstacle = run.state.watch ? run.state.watch->gap : "";
        if (!run.segments.empty())
            result_.focus = Focus{lab_.current().index, 0};
    }

    /// Called whether or not the steps before it got through.
    void conclude(const std::optional<Error>& problem) {
        if (!lab_.current().run.state.ending)
            recordWithoutGpu(problem.value_or(Error("The check was stopped.", ExitCode::Interrupted)));
        const RunEnding& ending = lab_.current().run.state.ending.value();
        result_.problem = problem;
        if (ending.outcome == Outcome::Timeout)
            result_.judgement = {Verdict::AtRisk, ending.message};
        else if (ending.failed() && !result_.watched)
            result_.obstacle = "the graphics card failed during the check";
        else if (!result_.judgement && ending.outcome == Outcome::Stopped)
            result_.stopped = true;
        publish();
        trimRecording(lab_.target().file(), *lab_.shared());
    }

private:
    void publish(const char* obstacle = nullptr) {
        CheckResult shown = result_;
        shown.obstacle = obstacle != nullptr ? obstacle : shown.obstacle;
        lab_.publish(checkReport(shown, plan_));
    }

    void recordWithoutGpu(const Error& problem) {
        result_.machine = lab_.greeted();
        beginRun(result_.machine, lab_.target(), *lab_.shared());
        lab_.shared()->write([&](StoredRun& stored) {
            stored.run.state.ending =
                RunEnding{problem.code() == ExitCode::Interrupted ? Outcome::Stopped : Outcome::Refused,
                          {},
                          problemInWords(problem),
                          false};
            lab_.target().file().put(
                std::array{headerPart(stored.index, stored.run), statePart(stored.index, stored.run.state, {})});
        });
    }

    /// Runs about two seconds of the work, spread over its whole range.
    Trial measureAt(Settings settings) {
        const Settings asShipped = settings;
        settings.launches = 1;
        Trial first = lab_.measure(settings);
        if (first.refused())
            return first;
        if (std::holds_alternative<Adaptive>(settings.chunk)) {
            settings = asShipped;
            settings.duration = 1500ms;
            return lab_.measure(settings);
        }
        const SegmentPlan& calibration = first.segment.plan;
        settings = sampling(asShipped, calibration, calibration.items, 1500ms);
        // A user's job ends with its range, so no more than that can pile up.
        const std::uint64_t job = calibration.chunksInJob(calibration.items);
        if (!settings.kernel.empty() && settings.syncEvery.value_or(job) * (settings.ahead + 1) >= job)
            settings.launches = std::min(settings.launches.value(), job);
        return lab_.measure(settings);
    }

    void judgeTheirSettings(const Report& tuned) {
        lab_.progress(0, "The work as it is shipped");
        const Watchdog& watchdog = result_.machine.watchdog;
        const Trial theirs = measureAt(plan_.settings);
        result_.focus = theirs.focus;
        result_.judgement = judgeSegment(lab_.current().run, theirs.focus.segment);
        // Only samples of the work were run.
        if (const auto risk = predictedRisk(theirs.segment); risk && result_.judgement->verdict != Verdict::AtRisk)
            result_.judgement = risk;
        if (result_.judgement->verdict == Verdict::CannotTell && theirs.refused())
            result_.obstacle = "the work is too long to be tried at its present size";
        if (result_.judgement->verdict == Verdict::AtRisk && watchdog.limit)
            result_.advice = findSafeSize(tuned.advice.value_or(adviceFrom(theirs, watchdog)));
        if (result_.advice)
            lab_.publish(withAdvice(tuned, *result_.advice));
    }

    /// The file must give one size to use, not the sweep's beside the check's.
    static Report withAdvice(Report tuned, const Advice& advice) {
        tuned.advice = advice;
        tuned.verdict = Verdict::Safe;
        tuned.sentence = adviceSentence(advice);
        tuned.notes = adviceNotes(advice);
        tuned.notes.emplace_back("The check worked this out from the short sweep below, and then ran it.");
        for (ReportRow& row : tuned.rows)
            row.note = row.note == "advised" ? "" : row.note;
        return tuned;
    }

    /// Only a size that has run safely is advised.
    std::optional<Advice> findSafeSize(Advice basis) {
        constexpr int kTries = 4;
        const Watchdog& watchdog = result_.machine.watchdog;
        const Nanos safe = safeExposure(watchdog).value();
        // The size alone should be enough to change, where their way of waiting allows one.
        Settings settings =
            plan_.settings.syncEvery ? plan_.settings : withChanges(plan_.settings, "sync=event sync_every=1 ahead=1");
        const double inFlight =
            watchdog.batched ? static_cast<double>(settings.syncEvery.value() * (settings.ahead + 1)) : 1;
        const Nanos aim = std::min<Nanos>(scaled(safe / std::max(watchdog.headroom(), 3), 1 / inFlight), 40ms);
        for (int attempt = 0; attempt < kTries; ++attempt) {
            lab_.progress(0.5, "The size to use");
            const double share = std::min(ratio(aim, basis.worstChunk), attempt == 0 ? 1 : 0.5);
            settings.chunk =
                std::bit_floor(static_cast<std::uint64_t>(std::max(1.0, static_cast<double>(basis.items) * share)));
            const Trial proof = measureAt(settings);
            basis = adviceFrom(proof, watchdog);
            const bool lastChance = basis.items == 1 || attempt + 1 == kTries;
            if (!proof.refused() && basis.exposure < (lastChance ? safe : safe / 2))
                return basis;
            if (lastChance)
                break;
        }
        return std::nullopt;
    }

    Lab& lab_;
    const Plan& plan_;
    CheckResult result_;
};

} // namespace

void runCheck(Lab& lab, const Plan& plan, const Consent& consent) {
    Check check(lab, plan);
    std::optional<Error> problem;
    const auto attempt = [&](const std::function<void()>& step) {
        try {
            step();
        } catch (const Lab::Ended&) {
            return;
        } catch (const Error& error) {
            problem = problem.value_or(error);
        }
    };
    attempt([&] {
        check.measure();
        if (!plan.program.isEmpty())
            check.watch(consent);
    });
    attempt([&] { lab.endEngine(); });
    check.conclude(problem);
    if (problem)
        throw Error(*problem);
}

QString newCheckPath(const QString& folder) {
    const QString stem =
        QDir(folder).filePath("queuescope-check-" + QDateTime::currentDateTime().toString("yyyyMMdd-HHmmss"));
    QString path = stem + ".qscope";
    for (int copy = 2; QFileInfo::exists(path); ++copy)
        path = QString("%1-%2.qscope").arg(stem).arg(copy);
    return path;
}

} // namespace qs
