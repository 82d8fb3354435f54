// What `watch` and `steer` say and write, on the stand-ins.

#include "tests/support/fault_cases.hpp"
#include "tests/support/files.hpp"
#include "tests/support/programs.hpp"
#include "tests/support/steered_cases.hpp"

#include <QFile>
#include <QJsonArray>
#include <gmock/gmock.h>

namespace qs::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

struct WatchAnswers : WithStandInDriver {
    WatchAnswers() {
        QFile::link(besideTests("stand-in-faults"), scratch("faults"));
        QFile::link(besideTests("stand-in-steered"), scratch("steered"));
    }
};

Finished shell(const QString& command) {
    QProcess process;
    process.setWorkingDirectory(scratch());
    process.start("sh", {"-c", command, besideTests("queuescope")});
    return awaitExit(process);
}

} // namespace

TEST_F(WatchAnswers, TheVerdictThePlaceAndTheCureComeFirstAndFitTheScreen) {
    const QStringList lines =
        QString::fromStdString(cli("watch --limit 2s -o a.qscope -- ./faults one-stall").err).split('\n');
    EXPECT_THAT(lines.first(15).join('\n').toStdString(),
                AllOf(HasSubstr("Verdict: At risk"),
                      HasSubstr("Place  faults.cu:" + std::to_string(lineOfFault("faults.cu", "one-stall"))),
                      HasSubstr("Cure   ")));
    const std::string details = cli("show a.qscope --details").out;
    EXPECT_THAT(details, HasSubstr("Queue wait"));
    EXPECT_THAT(lines.join('\n').toStdString(), Not(HasSubstr("Queue wait")));
    for (const QString& line : lines + QString::fromStdString(details).split('\n'))
        EXPECT_LE(line.size(), 100) << line.toStdString();
}

TEST_F(WatchAnswers, TwoRunsOfAProgramCompareAsBeforeAndAfter) {
    cli("watch --limit 2s -o before.qscope -- ./steered render 3000");
    cli("steer --limit 2s -o after.qscope -- ./steered render 3000");
    const QJsonValue compared = cli("compare before.qscope after.qscope --json").json();
    EXPECT_THAT(compared["sentence"].toString().toStdString(),
                testing::ContainsRegex("^At risk became safe, at .* speed .*, and CPU "));
    for (const char* file : {"before.qscope", "after.qscope"}) {
        const QJsonValue segment = cli(std::string("show --json ") + file).segment();
        EXPECT_NEAR(segment["items_per_s"].toDouble() * segment["program"]["at_work_ms"].toDouble() / 1000, 3000 * 16,
                    1)
            << file << ": each block counts once, in however many parts it ran";
    }
}

TEST_F(WatchAnswers, FailOnAtRiskJudgesForWindowsWhereThereIsNoWatchdog) {
    EXPECT_EQ(cli("watch -o long.qscope -- ./faults one-stall").exitCode, 0);
    EXPECT_EQ(cli("show long.qscope --fail-on at-risk").exitCode, 1);
    EXPECT_EQ(cli("show long.qscope --fail-on at-risk --limit 60s").exitCode, 0);
    EXPECT_EQ(cli("watch --fail-on at-risk -- ./faults one-stall healthy").exitCode, 0);
}

TEST_F(WatchAnswers, ALaunchersChildIsWaitedFor) {
    const Finished run = cli(R"(watch --json --limit 2s -- sh -c "./faults overlap; (sleep 2; ./faults one-stall) &")");
    EXPECT_EQ(run.text("verdict"), "at-risk") << run.text("verdict_text");
}

TEST_F(WatchAnswers, AChildThatOutlastsTheWaitIsNamed) {
    const Finished run =
        cli(R"(watch --json --limit 2s -- sh -c "./faults overlap; mkfifo end; cat end >/dev/null 2>&1 &")");
    writeFile(scratch("end"), "");
    EXPECT_THAT(run.text("verdict_text"), AllOf(HasSubstr("Cannot tell"), HasSubstr("left cat running")));
}

TEST_F(WatchAnswers, AChildThatLostTheTapIsNamed) {
    for (const char* child :
         {"env -u CUDA_INJECTION64_PATH ./steered render 4000", "CUDA_INJECTION64_PATH= ./steered render 4000",
          "env -i LD_LIBRARY_PATH=$LD_LIBRARY_PATH ./steered render 4000 &"})
        EXPECT_THAT(cli(std::string("watch --json --limit 2s -- sh -c \"./faults overlap; ") + child + "\"")
                        .text("verdict_text"),
                    AllOf(HasSubstr("Cannot tell"), HasSubstr("steered used CUDA and could not be watched")))
            << child;
}

TEST_F(WatchAnswers, FilesAreWrittenThoughNobodyReadsTheReport) {
    shell(R"("$0" watch --csv a.csv -o a.qscope -- ./faults overlap 2>&1 | true)");
    EXPECT_FALSE(Csv(scratch("a.csv")).rows.empty());
    EXPECT_EQ(cli("show --json a.qscope").text("outcome"), "completed");
}

TEST_F(WatchAnswers, ASecondWatchMayRunBesideOneButAWorkloadMayNot) {
    const auto first = startCli(R"(watch --json -- sh -c "./faults overlap; touch started; read line")");
    ASSERT_TRUE(eventually([] { return QFile::exists(scratch("started")); }));
    EXPECT_EQ(cli("watch --json --limit 2s -- ./faults overlap").text("verdict"), "safe");
    EXPECT_THAT(cli("run --launches 1").err, HasSubstr("Another QueueScope"));
    first->write("\n");
    EXPECT_EQ(awaitExit(*first).text("verdict"), "safe");
}

TEST_F(WatchAnswers, ACheckOfAProgramAdvisesNoSizeOfAnotherWorkload) {
    writeFile(scratch("plan.json"), R"({"program": "faults", "args": ["one-stall"]})");
    EXPECT_TRUE(cli("check --plan plan.json -o a.qscope --allow-watch --json").json()["advice"].isNull());
    EXPECT_THAT(cli("compare a.qscope a.qscope#0").out, Not(HasSubstr("items")));
}

TEST_F(WatchAnswers, ALaunchsRowHasTheChunkThatWasSet) {
    cli("steer --chunk 20ms --csv a.csv -o a.qscope -- ./steered render");
    EXPECT_EQ(Csv(scratch("a.csv")).number(0, "chunk_us"), 20'000);
    ASSERT_EQ(cli("export a.qscope --settings --csv settings.csv").exitCode, 0);
    const Csv settings(scratch("settings.csv"));
    EXPECT_EQ(settings.rows.size(), 1U);
    EXPECT_THAT(readFile(scratch("settings.csv")), HasSubstr(",20000"));
}

TEST_F(WatchAnswers, WhatIsForecastOfALongKernelIsWhatSteeringThenDoes) {
    for (const char* program : {"render", "long-blocks", "cooperative", "captured"}) {
        const std::string rest = std::string(" --json -- ./steered ") + program + " 300";
        const QJsonValue forecast = cli("watch" + rest).json()["watch"]["if_steered"][0];
        const QJsonValue outcome = steeredKernel(cli("steer" + rest), forecast["name"].toString().toStdString());
        ASSERT_TRUE(outcome.isObject()) << program;
        EXPECT_EQ(forecast["left_whole"], outcome["left_whole"]) << program;
    }
    EXPECT_THAT(
        unwrapped(cli("watch --slower 10 -- " + besideTests("queuescope-engine").toStdString() + " self-test 0").err),
        HasSubstr("Steering should split it"))
        << "a module, and no library";
    EXPECT_THAT(unwrapped(cli("watch -- ./steered render 600").err), HasSubstr("Steering should split it"));
}

TEST_F(WatchAnswers, ACuptiThatRefusesOurClockGivesTheSameTimes) {
    qputenv("STAND_IN_CUPTI", "own-clock");
    const Finished run = cli("watch --json --limit 2s -- ./steered render 600");
    EXPECT_EQ(run.text("verdict"), "at-risk") << run.text("verdict_text");
    EXPECT_NEAR(run.segment()["exposure_ms"].toDouble(), 600, 1);
    EXPECT_NEAR(run.segment()["queue_wait_us"]["p50"].toDouble(), 0, 100'000);
}

} // namespace qs::test
