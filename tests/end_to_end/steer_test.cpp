// The real tap steering programs on the stand-ins. That shows nothing of real hardware: the GPU tests run the same
// programs.

#include "core/model/settings/steering_file.hpp"
#include "tests/support/fault_cases.hpp"
#include "tests/support/files.hpp"
#include "tests/support/steered_cases.hpp"

#include <QDir>
#include <QJsonDocument>

#include <gmock/gmock.h>

namespace qs::test {
namespace {

using testing::HasSubstr;

constexpr const char* kProgram = "stand-in-steered";

Finished steered(const std::string& options, const std::string& arguments) {
    return steer(options, kProgram, arguments);
}

/// By itself, with these in its environment.
Finished alone(const QStringList& environment, const QStringList& arguments) {
    QProcess process;
    process.start("env", environment + QStringList{besideTests(kProgram)} + arguments);
    return awaitExit(process);
}

void letWatchdogReset() {
    qputenv("STAND_IN_PROFILE", "desktop");
    qputenv("STAND_IN_WATCHDOG_MS", "2000");
}

bool compiles(const QJsonValue& code) {
    writeFile(scratch("advice.cu"), "#include <algorithm>\n" + code.toString().toStdString());
    return QProcess::execute(QS_NVCC,
                             {"-c", "-arch=compute_75", "-w", scratch("advice.cu"), "-o", scratch("advice.o")}) == 0;
}

class SteeredProgram : public WithStandInDriver, public testing::WithParamInterface<SteeredCase> {};
using Steered = WithStandInDriver;

} // namespace

TEST_P(SteeredProgram, RunsEachBlockOnceAndSaysWhatWasSplit) {
    for (const char* chunk : {"20ms", "1us"})
        expectRightSteering(kProgram, GetParam(), chunk);
}

TEST_P(SteeredProgram, DoesSoTooWithHalfOfTheGpusTimeWhereLaunchesAreBatched) {
    qputenv("STAND_IN_DRIVER", "like-windows");
    EXPECT_EQ(exitCodeOfProgram(steered("--share 50%", GetParam().name + " 100")), 0);
}

// scripts/sanitize.sh has the program and the tap come from a sanitized build, which ends the program at any fault.
TEST_P(SteeredProgram, EndsWellWithTheTapOfAnotherBuild) {
    qputenv("LD_LIBRARY_PATH", besideTests("stand-in").toUtf8());
    const QString program = QString("env LD_LIBRARY_PATH=%1/stand-in "
                                    "CUDA_INJECTION64_PATH=%1/../lib/queuescope/queuescope-tap.so %1/%2 ")
                                .arg(build, kProgram);
    const Finished run = cli("steer --json --chunk 5ms -- " + program.toStdString() + GetParam().name + " 100");
    EXPECT_EQ(exitCodeOfProgram(run), 0) << run.err;
    EXPECT_FALSE(run.json()["watch"]["steered"]["kernels"].toArray().empty());
}

INSTANTIATE_TEST_SUITE_P(OnStandIns, SteeredProgram, testing::ValuesIn(steeredCases()));

TEST_F(Steered, AProgramThatResetsTheGpuCompletes) {
    letWatchdogReset();
    EXPECT_THAT(alone({}, {"render", "2500"}).err, HasSubstr("error 702"));
    const Finished run = steered("--limit 2s --csv a.csv -o a.qscope", "render 2500");
    EXPECT_EQ(run.exitCode, 0) << run.text("verdict_text");
    EXPECT_EQ(exitCodeOfProgram(run), 0);
    EXPECT_THAT(run.findings(), testing::Not(testing::Contains("spinning-wait")));
    EXPECT_THAT(run.text("verdict_text"), HasSubstr("Without steering it would be at risk: one launch would run for"));
    EXPECT_GE(run.json()["judgement"]["unsteered"]["exposure_ms"].toDouble(), 2500);

    const Csv csv(scratch("a.csv"));
    double blocks = 0;
    for (std::size_t row = 0; row < csv.rows.size(); ++row) {
        EXPECT_LT(csv.number(row, "gpu_us"), 101'000);
        EXPECT_EQ(csv.text(row, "kernel"), "paint");
        blocks += csv.number(row, "items");
    }
    EXPECT_EQ(blocks, 16 * 2500);
    EXPECT_EQ(cli("show --json a.qscope").json()["watch"], run.json()["watch"]);
}

TEST_F(Steered, AFloodStaysUnderTheBoundAndItsOwnPileIsStillKnown) {
    letWatchdogReset();
    const Finished run = steered("--limit 2s --queued 50ms", "repeated 1500");
    EXPECT_EQ(exitCodeOfProgram(run), 0);
    EXPECT_LE(run.segment()["exposure_ms"].toDouble(), 52);
    EXPECT_THAT(run.findings(), testing::Not(testing::Contains("queue-full")));
    const QJsonValue unsteered = run.json()["judgement"]["unsteered"];
    EXPECT_EQ(unsteered["reason"].toString(), "pile-up");
    // The queue holds 1,021 launches of 1 ms.
    EXPECT_NEAR(unsteered["exposure_ms"].toDouble(), 1021, 100);
    EXPECT_LE(steeredKernel(run, "paint")["split_launches"].toInt(), 2)
        << "once it is known to be short, it stays whole";
}

TEST_F(Steered, BurntCoresAreCuredUnlessTheWaitsAreKept) {
    const std::vector<std::string> burns{"spinning-wait", "hidden-wait", "polling", "queue-full",
                                         "spinning-on-full-queue"};
    for (const char* name : {"upload-wait", "download-wait", "async-wait", "free-wait", "query-spin", "round-robin",
                             "plain-event", "one-thread", "flood"})
        for (const char* sync : {"predictive", "blocking", "poll"})
            EXPECT_THAT(steer(std::string("--sync ") + sync, "stand-in-faults", name).findings(),
                        testing::Each(testing::Not(testing::AnyOfArray(burns))))
                << name << " under " << sync;
    EXPECT_THAT(steer("--sync keep", "stand-in-faults", "query-spin").findings(), testing::Contains("polling"));
    EXPECT_THAT(steer("--sync spin", "stand-in-faults", "upload-wait").findings(), testing::Contains("hidden-wait"));
}

TEST_F(Steered, NoOtherThreadsWorkComesBetweenTheParts) {
    ASSERT_EQ(exitCodeOfProgram(steered("--chunk 10ms --csv a.csv", "shared-stream")), 0);
    const Csv csv(scratch("a.csv"));
    std::map<double, std::string> byStart;
    for (std::size_t row = 0; row < csv.rows.size(); ++row)
        byStart[csv.number(row, "gpu_start_us")] = csv.text(row, "kernel");
    std::vector<std::string> turns;
    for (const auto& [start, kernel] : byStart)
        if (turns.empty() || turns.back() != kernel)
            turns.push_back(kernel);
    EXPECT_EQ(std::ranges::count(turns, "paint"), 1);
    EXPECT_GT(turns.size(), 1U);
}

TEST_F(Steered, WithNoOptionsItSteersForWindowsEvenWithoutAWatchdog) {
    const Finished run = steered("", "render 1000");
    EXPECT_EQ(run.segment()["steering"]["chunk_ms"].toInt(), 100);
    EXPECT_EQ(steeredKernel(run, "paint")["parts"].toInt(), 11);
    EXPECT_NEAR(steeredKernel(run, "paint")["longest_whole_ms"].toDouble(), 1000, 0.1);
}

TEST_F(Steered, OnASlowerCardThePartsAreCutAnewAndWhatIsWholeGrows) {
    ASSERT_EQ(steered("--limit 2s -o split.qscope", "render 1000").exitCode, 0);
    const Finished split = cli("show --json split.qscope --slower 20");
    EXPECT_EQ(split.text("verdict"), "safe") << split.text("verdict_text");
    EXPECT_THAT(split.findings(), testing::Not(testing::Contains("long-launch")));
    EXPECT_EQ(split.json()["judgement"]["unsteered"]["verdict"].toString(), "at-risk");
    // The truth: the same program, with twenty times the work.
    EXPECT_LE(steered("--limit 2s", "long-blocks 500").segment()["exposure_ms"].toDouble(),
              split.segment()["exposure_ms"].toDouble());

    EXPECT_EQ(steered("--limit 2s --slower 20", "repeated 600").text("verdict"), "safe");
    EXPECT_EQ(steered("--limit 2s --slower 20 --queued off", "repeated 600").text("verdict"), "at-risk");
    EXPECT_EQ(steered("--limit 2s --slower 20", "cooperative 50").text("verdict"), "at-risk");
}

TEST_F(Steered, AWaitEndsThoughAnotherThreadKeepsQueueing) {
    EXPECT_EQ(exitCodeOfProgram(steered("", "overtaken")), 0);
}

TEST_F(Steered, ALibraryThatIsLoadedWithNoContextIsSplitToo) {
    qputenv("STAND_IN_CUPTI", "loads-early");
    expectRightSteering(kProgram, {"render", "paint"}, "20ms");
}

TEST_F(Steered, HoldsGiveUpOnAKernelThatWaitsForTheHost) {
    const Finished run = steered("--limit 2s", "handshake 1000");
    EXPECT_EQ(exitCodeOfProgram(run), 0);
    EXPECT_THAT(run.json()["watch"]["steered"]["holds_given_up"].toInt(),
                testing::AllOf(testing::Ge(1), testing::Le(3)));
    EXPECT_NE(run.text("verdict"), "safe");
}

TEST_F(Steered, AKernelThatMayWaitForAHeldCallIsLetGoAndNamed) {
    for (const char* name : {"timed-behind-delay", "released-per-thread"}) {
        const Finished run = steered("", name);
        EXPECT_EQ(exitCodeOfProgram(run), 0) << name;
        EXPECT_EQ(steeredKernel(run, "awaitHost")["left_whole"]["id"].toString(), "may-wait") << name;
    }
}

TEST_F(Steered, AKernelThatWaitsForAnotherStreamIsReleased) {
    for (const char* options : {"--limit 2s", "--chunk 1us"})
        EXPECT_EQ(exitCodeOfProgram(steered(options, "across-streams")), 0) << options;
}

TEST_F(Steered, PartsDoNotFillTheQueueBehindAKernelThatWaitsForTheHost) {
    for (const char* options : {"--chunk 200us", "--chunk 200us --queued off"})
        EXPECT_EQ(exitCodeOfProgram(steered(options, "handshake 1000")), 0) << options;
}

TEST_F(Steered, AKernelThatAnArgumentTurnsLongIsSplitAtOnce) {
    expectWarmUpsMisleadNoOne(kProgram);
}

TEST_F(Steered, AShortKernelWhoseArgumentsKeepStillIsNotSplitAgain) {
    const Finished run = steered("--limit 2s", "s.L.s." + std::string(100, 's'));
    EXPECT_EQ(exitCodeOfProgram(run), 0);
    EXPECT_LE(steeredKernel(run, "paint")["split_launches"].toInt(), 15);
}

TEST_F(Steered, AKernelThatTurnsLongAmidChangingArgumentsIsSplitAtOnce) {
    const auto longLaunches = [](const std::string& queued, const std::string& name) {
        EXPECT_EQ(exitCodeOfProgram(steered("--chunk 30ms --force --csv a.csv --queued " + queued, name)), 0);
        const Csv csv(scratch("a.csv"));
        int count = 0;
        for (std::size_t row = 0; row < csv.rows.size(); ++row)
            count += csv.number(row, "gpu_us") > 50'000 ? 1 : 0;
        return count;
    };
    for (const char* name : {"turns-long-awaited", "turns-long", "turns-long-beside-other"})
        EXPECT_EQ(longLaunches("50ms", name), 0) << name;
}

TEST_F(Steered, NothingIsSplitOnADriverThatIgnoresChanges) {
    qputenv("STAND_IN_CUPTI", "ignores-changes");
    const Finished run = steered("--limit 2s", "render 600");
    EXPECT_EQ(exitCodeOfProgram(run), 0) << "no block may run twice";
    EXPECT_EQ(steeredKernel(run, "paint")["left_whole"]["id"].toString(), "unproved");
    EXPECT_EQ(run.text("verdict"), "at-risk");
    EXPECT_THAT(findingIn(run, "over-chunk")["text"].toString().toStdString(), HasSubstr("ignores what steering"));
}

TEST_F(Steered, AKernelRunsAsItWasWhereItsCopyCannot) {
    for (const auto& [fault, reason] : {std::pair{"refuses-copies", "ptx-refused"}, {"no-memory", "no-memory"}}) {
        qputenv("STAND_IN_DRIVER", fault);
        const Finished run = steered("--chunk 20ms", "render");
        EXPECT_EQ(exitCodeOfProgram(run), 0);
        EXPECT_EQ(steeredKernel(run, "paint")["left_whole"]["id"].toString(), reason);
    }
}

TEST_F(Steered, APartThatFailsToLaunchLosesNoBlockAndGivesNoError) {
    qputenv("STAND_IN_DRIVER", "fails-parts");
    const Finished run = steered("--chunk 20ms", "every-way");
    EXPECT_EQ(exitCodeOfProgram(run), 0);
    EXPECT_GT(steeredKernel(run, "paint")["parts"].toInt(), 10);
}

TEST_F(Steered, ALaunchIsHeldWhereAQueryCannotBeAnswered) {
    qputenv("STAND_IN_CUPTI", "keeps-results");
    expectRightSteering(kProgram, {"queried", "paint"}, "1us");
}

TEST_F(Steered, ALoopOfQueriesEndsWhileTheProgramExits) {
    EXPECT_EQ(exitCodeOfProgram(steered("--chunk 10ms", "queried-at-exit")), 0);
}

TEST_F(Steered, ABlockThatOutlastsTheChunkIsPaused) {
    const Finished run = steered("--limit 2s --chunk 20ms", "long-blocks 300");
    EXPECT_EQ(run.exitCode, 0) << run.text("verdict_text");
    EXPECT_LT(run.segment()["kernels"][0]["worst_us"].toDouble(), 21'000);
}

TEST_F(Steered, TheProgramCarriesOnSteeredWhenQueueScopeIsKilled) {
    letWatchdogReset();
    // This test's pipes close with the process that it kills.
    const auto steering = startCli("steer -o a.qscope -- sh -c \"exec '" + besideTests(kProgram).toStdString() +
                                   "' render 6000 right 2>log\"");
    ASSERT_TRUE(eventually([] { return cli("show --json a.qscope").json()["launches"].toInt() > 0; }));
    steering->kill();
    steering->waitForFinished();
    EXPECT_TRUE(eventually([] { return QFile::exists(scratch("right")); }));
}

TEST_F(Steered, SavedSettingsSteerWithNothingRecordedAndWithTheLibraryAlone) {
    letWatchdogReset();
    ASSERT_EQ(cli("steer --save s.json --chunk 0,05s --sync poll").exitCode, 0);
    EXPECT_EQ(readSteering(scratch("s.json").toStdString()).steering, (Steering{50ms, SteeredSync::Poll}));
    const std::string program = " -- " + besideTests(kProgram).toStdString();
    const Finished quiet = cli("steer --load s.json --no-record" + program + " render 2200");
    EXPECT_EQ(quiet.exitCode, 0);
    EXPECT_THAT(quiet.err, testing::StartsWith("error 0"));
    EXPECT_EQ(cli("steer --load s.json --no-record" + program + " unknown").exitCode, 2) << "the program's own";
    EXPECT_EQ(steered("--load s.json --sync keep", "render 10").segment()["steering"],
              QJsonValue(QJsonObject{{"chunk_ms", 50}, {"sync", "keep"}, {"queued_ms", 200}, {"share_pct", 100}}));

    QFile::copy(besideTests("../lib/queuescope/queuescope-tap.so"), scratch("tap.so"));
    const QStringList injected{"CUDA_INJECTION64_PATH=" + scratch("tap.so")};
    writeFile(scratch(kSteeringFileName), R"({"chunk": "soon"})");
    EXPECT_THAT(alone(injected, {"render", "10"}).err,
                testing::AllOf(HasSubstr("steers with its defaults"), HasSubstr("chunk"), HasSubstr("error 0")));
    writeFile(scratch(kSteeringFileName), readFile(scratch("s.json")));
    EXPECT_EQ(alone(injected, {"render", "2200"}).exitCode, 0);
}

TEST_F(Steered, BadInputStartsNothing) {
    const std::string program = " -- " + besideTests(kProgram).toStdString() + " render 10 started";
    writeFile(scratch("typo.json"), R"({"chnuk": "5ms"})");
    for (const auto& [options, words] : std::map<std::string, std::string>{{"--chunk 4096", "--chunk"},
                                                                           {"--queued 1h", "out of range"},
                                                                           {"--sync event", "Choose from keep"},
                                                                           {"--load typo.json", "chnuk"},
                                                                           {"--save typo.json", "exists"},
                                                                           {"--no-record --csv a.csv", "excludes"}}) {
        const Finished run = cli(std::string("steer ").append(options).append(program));
        EXPECT_EQ(run.exitCode, 2) << options;
        EXPECT_THAT(run.err, HasSubstr(words));
    }
    EXPECT_THAT(cli("steer").err, HasSubstr("needs more"));
    EXPECT_FALSE(QFile::exists(scratch("started")));
}

TEST_F(Steered, TuneSweepsInOneRunAndNamesASizeThatRan) {
    const Finished run =
        cli("tune --json --csv table.csv -o a.qscope -- " + besideTests(kProgram).toStdString() + " render 9000");
    EXPECT_EQ(exitCodeOfProgram(run), 0) << "its blocks ran once, through every change";
    EXPECT_EQ(run.err.find("error 0"), run.err.rfind("error 0"));
    const QJsonValue report = run.json()["reports"][0];
    EXPECT_GE(report["rows"].toArray().size(), 3);
    for (const QJsonValue segment : run.json()["segments"].toArray())
        EXPECT_LE(segment["gpu_us"]["p50"].toDouble(), 2000 * segment["steering"]["chunk_ms"].toDouble())
            << "a part of the last chunk does not set the size for the next";
    for (const QJsonValue segment : run.json()["segments"].toArray())
        if (segment["launches"].toInt() > 30 && segment["steering"]["chunk_ms"].toInt() == 10) {
            EXPECT_GT(segment["gpu_us"]["p99"].toDouble(), 4000) << "nor does it pass for a spike in cost";
        }
    const QJsonValue kernel = report["program_advice"]["kernels"][0];
    EXPECT_EQ(kernel["label"].toString(), "paint");
    EXPECT_NEAR(kernel["time_ms"].toDouble(), std::ceil(kernel["blocks"].toDouble() / 16), 1.01)
        << "A part also does some of the blocks that are paused at its ends.";
    EXPECT_THAT(report["program_advice"]["code"].toString().toStdString(),
                HasSubstr("blocksPerLaunch = " + std::to_string(kernel["blocks"].toInt()) + ";"));

    EXPECT_TRUE(compiles(report["program_advice"]["code"]));
}

TEST_F(Steered, TuneSplitsTheLoopOfAKernelWhoseBlocksAreLong) {
    const Finished run = cli("tune --json -- " + besideTests(kProgram).toStdString() + " long-blocks 1000");
    const QJsonValue advice = run.json()["reports"][0]["program_advice"];
    const int parts = advice["kernels"][0]["loop_parts"].toInt();
    EXPECT_NEAR(parts, 4000 / advice["chunk_ms"].toDouble(), 1);
    EXPECT_THAT(advice["code"].toString().toStdString(), HasSubstr("loopParts = " + std::to_string(parts) + ";"));
    EXPECT_TRUE(compiles(advice["code"]));
}

TEST_F(Steered, AClientGetsAShortcutOnlyIfTheProgramIsThenSafe) {
    letWatchdogReset();
    const QByteArray home = qgetenv("HOME");
    const auto restore = qScopeGuard([&] { qputenv("HOME", home); });
    qputenv("HOME", scratch().toUtf8());
    QDir().mkpath(scratch("Desktop"));
    QFile::copy(besideTests(kProgram), scratch("Mal app v1.2"));
    const QString shortcut = scratch("Desktop/Mal app v1.2 (with QueueScope).desktop");

    writeFile(scratch("plan.json"), R"({"program": "Mal app v1.2", "steer": true, "args": ["cooperative", "1500"]})");
    EXPECT_EQ(cli("check --plan plan.json -o a.qscope --allow-watch --shortcut").exitCode, 1);
    EXPECT_FALSE(QFile::exists(shortcut));

    writeFile(scratch("plan.json"),
              R"({"program": "%QUEUESCOPE_HOME%\\..\\Mal app v1.2", "steer": true, "args": ["render", "2500"],
                                        "shortcut_args": ["render", "2200", "50% \"$right\\"]})");
    const Finished run = cli("check --plan plan.json -o b.qscope --allow-watch --shortcut --json");
    EXPECT_THAT(run.text("verdict_text"), testing::AllOf(HasSubstr("Safe when it is started through QueueScope"),
                                                         HasSubstr("by itself, the program is at risk")));
    ASSERT_EQ(QProcess::execute("gio", {"launch", shortcut}), 0);
    EXPECT_TRUE(eventually([] { return QFile::exists(scratch() + R"(/50% "$right\)"); }));
}

TEST_F(Steered, AShareIsNeverExceededAndItsRestsAreNoFinding) {
    for (const char* options : {"--share 25%", "--share \"25 %\" --chunk off"}) {
        const Finished run = steered(options, "ping 500");
        EXPECT_EQ(exitCodeOfProgram(run), 0);
        EXPECT_LT(run.segment()["gpu_busy_pct"].toDouble(), 28) << options;
        EXPECT_THAT(run.findings(), testing::Not(testing::Contains("gpu-starved")));
    }
    EXPECT_THAT(cli("steer --share 0.5 --save a.json").err, HasSubstr("such as 50%"));
}

TEST_F(Steered, AShareDoesNotStarveAKernelThatWaitsForTheProgram) {
    EXPECT_EQ(exitCodeOfProgram(steered("--chunk off --share 5%", "handshake 100")), 0);
}

} // namespace qs::test
