#include "core/jobs/check/check.hpp"

#include "core/analysis/verdict/verdict.hpp"
#include "core/base/quantity.hpp"
#include "core/capture/watch/watch.hpp"
#include "core/jobs/check/check_words.hpp"
#include "core/jobs/check/examination.hpp"
#include "core/jobs/check/trimming.hpp"
#include "core/jobs/experiments/experiment.hpp"
#include "core/jobs/tune/tune.hpp"
#include "core/store/format/run_parts.hpp"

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
        if (plan_.program.isEmpty()) {
            lab_.stage(0.05, 0.6);
            const Report tuned = tune(lab_, plan_.settings, Goal::Balanced);
            lab_.publish(tuned);
            lab_.stage(0.6, 0.7);
            lab_.progress(0, "The work as it is shipped");
            result_.focus = measureAsShipped(lab_, plan_.settings);
            result_.advice = tuned.advice;
        } else {
            result_.obstacle = "the program itself was not started";
        }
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
        const QString program = plan_.programOnThisPc();
        if (!QFileInfo(program).isFile()) {
            result_.obstacle = "the program " + printable(QFileInfo(program).fileName().toStdString()) +
                               " is not on this PC where the plan says it is";
            return;
        }
        if (result_.machine.conditions.timeoutMayCrash) {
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
        watchProgram(lab_, {.program = program,
                            .arguments = plan_.arguments,
                            .workingFolder = QFileInfo(program).absolutePath(),
                            // The shortcut must find all that the check did.
                            .libraryFolder = plan_.steer ? QString() : plan_.folder,
                            .withRanges = false,
                            .longest = 25s,
                            .mostLaunches = 1'500'000,
                            .steering = plan_.steer ? std::optional(Steering()) : std::nullopt});
        const Run& run = lab_.current().run;
        result_.watched = true;
        if (const auto worst = worstSegment(run))
            result_.focus = Focus{lab_.current().index, *worst};
    }

    /// Called whether or not the steps before it got through.
    void conclude(const std::optional<Error>& problem) {
        if (!lab_.current().run.state.ending)
            recordWithoutGpu(problem.value_or(Error("The check was stopped.", ExitCode::Interrupted)));
        const RunEnding& ending = lab_.current().run.state.ending.value();
        result_.problem = problem;
        result_.stopped = !result_.focus && ending.outcome == Outcome::Stopped &&
                          (!problem || problem->code() == ExitCode::Interrupted);
        if (ending.failed() && !result_.watched) {
            result_.obstacle = "the graphics card failed during the check";
            result_.failure = ending.message;
        } else if (result_.stopped) {
            result_.obstacle = kStopped;
        } else if (problem && !result_.focus) {
            result_.obstacle = problemInWords(*problem, plan_);
        }
        publish();
        trimRecording(lab_.target().file(), *lab_.shared());
    }

private:
    void publish(const char* obstacle = nullptr) {
        CheckResult shown = result_;
        shown.obstacle = obstacle != nullptr ? obstacle : shown.obstacle;
        lab_.publish(checkReport(shown, plan_, lab_.recorded()));
    }

    void recordWithoutGpu(const Error& problem) {
        result_.machine = lab_.greeted();
        beginRun(result_.machine, lab_.target(), *lab_.shared());
        lab_.shared()->write([&](StoredRun& stored) {
            stored.run.state.ending =
                RunEnding{problem.code() == ExitCode::Interrupted ? Outcome::Stopped : Outcome::Refused,
                          {},
                          problemInWords(problem, plan_) + ".",
                          false};
            lab_.target().file().put(
                std::array{headerPart(stored.index, stored.run), statePart(stored.index, stored.run.state, {})});
        });
    }

    Lab& lab_;
    const Plan& plan_;
    CheckResult result_;
};

} // namespace

Report runCheck(Lab& lab, const Plan& plan, const Consent& consent) {
    Check check(lab, plan);
    std::optional<Error> problem;
    const auto attempt = [&](const std::function<void()>& step) {
        try {
            step();
        } catch (const Lab::Ended&) {
            return;
        } catch (const Error& error) {
            problem = problem.value_or(error);
        } catch (...) {
            problem = problem.value_or(unexpectedError());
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
    const std::vector<Report> reports = lab.status().reports;
    return *std::ranges::find(reports, kCheckReport, &Report::id);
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
