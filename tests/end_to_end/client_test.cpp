#include "core/store/replay/recording.hpp"
#include "tests/support/files.hpp"
#include "tests/support/programs.hpp"

#include <QDir>
#include <QJsonDocument>
#include <QSysInfo>

#include <gmock/gmock.h>

namespace qs::test {
namespace {

using testing::HasSubstr;

std::string standInProgram() {
    return besideTests("stand-in-program").toStdString();
}
std::string replayOf(const char* capture) {
    return standInProgram() + " replay " + besideTests("fixtures/captures/").toStdString() + capture + ".tap";
}

void writePlan(const std::string& chunk) {
    kernelWith(R"("simulated_item_us": 1.5, "simulated_growth": 3)");
    writeFile(
        scratch("plan.json"),
        R"({"vendor": "Acme <b>", "send_to": "help@example.com", "kernel": "kernel.json", "sync": "blocking", "chunk": )" +
            chunk + "}");
}

} // namespace

using Watch = WithStandInDriver;
using Check = WithStandInDriver;

TEST_F(Watch, TheProgramKeepsItsArgumentsInputOutputAndStatus) {
    QProcess watcher;
    watcher.start(besideTests("queuescope"),
                  {"watch", "--json-out", scratch("a.json"), "--", "sh", "-c", R"(printf '%s|' "$@"; cat; exit 7)",
                   "sh", "--json", "a b", "", "[1,2]", "--"});
    watcher.write("typed");
    watcher.closeWriteChannel();
    const Finished run = awaitExit(watcher);
    EXPECT_EQ(run.out, "--json|a b||[1,2]|--|typed");
    EXPECT_EQ(run.exitCode, 6);
    EXPECT_THAT(run.err, testing::AllOf(HasSubstr("sh made no CUDA calls"), HasSubstr("exited with status 7"),
                                        HasSubstr("cannot be guarded")));
    EXPECT_THAT(readFile(scratch("a.json")), HasSubstr("\"exit_code\": 7"));
}

TEST_F(Watch, ARiskGivesExitCodeOneAndASafeProgramZero) {
    const Finished risky = cli("watch --limit 2s --json --csv a.csv -- " + replayOf("long"));
    EXPECT_EQ(risky.exitCode, 1) << risky.err;
    EXPECT_THAT(risky.findings(), testing::Contains("near-timeout"));
    EXPECT_THAT(readFile(scratch("a.csv")), HasSubstr("void busyFor<2>(unsigned long long)"));
    EXPECT_EQ(cli("watch --limit 2s -- " + replayOf("mixed")).exitCode, 0);
    EXPECT_EQ(cli("watch --limit 2s --slower 100 -- " + replayOf("mixed")).exitCode, 1);
}

TEST_F(Watch, AProgramThatFailsIsNeverCalledSafe) {
    QProcess watcher;
    watcher.start(besideTests("queuescope"),
                  {"watch", "--limit", "2s", "--", "sh", "-c", QString::fromStdString(replayOf("mixed") + "; exit 3")});
    const Finished run = awaitExit(watcher);
    EXPECT_EQ(run.exitCode, 6);
    EXPECT_THAT(run.err, HasSubstr("Cannot tell: sh failed with status 3"));
}

TEST_F(Watch, WhatKeepsItFromSeeingIsNamed) {
    writeFile(scratch("libcupti.so.12"), "not a library");
    QFile::copy(besideTests("stand-in/libcuda.so.1"), scratch("libcuda.so.1"));
    EXPECT_THAT(cli("watch -- env LD_LIBRARY_PATH=. QUEUESCOPE_LIBRARY_DIR=. " + standInProgram() + " inject").err,
                HasSubstr("Cannot tell: CUPTI"));
    EXPECT_EQ(cli("watch -- /no/such/program").exitCode, 2);
    qputenv("CUDA_INJECTION64_PATH", "/opt/other-profiler.so");
    const Finished run = cli("watch -- true");
    qunsetenv("CUDA_INJECTION64_PATH");
    EXPECT_EQ(run.exitCode, 6);
    EXPECT_THAT(run.err, HasSubstr("another profiler is attached"));
}

TEST(RoundTrip, AtRiskWithASizeThenSafeWithIt) {
    writePlan("5000");
    ASSERT_EQ(cli("kit plan.json kit").exitCode, 0);
    const Finished before = cli("check --device sim:laptop --plan kit/plan.json -o before.qscope --json");
    EXPECT_EQ(before.exitCode, 1) << before.err;
    const int size = before.json()["advice"]["items"].toInt();
    ASSERT_GT(size, 0);
    EXPECT_THAT(before.out, testing::AllOf(HasSubstr("Plug the PC in"), HasSubstr("help@example.com")));

    for (const Report& report : Recording(scratch("before.qscope")).reports)
        EXPECT_TRUE(!report.advice || std::cmp_equal(report.advice->items, size)) << "one file gives one size";

    writePlan(std::to_string(size));
    EXPECT_EQ(cli("check --device sim:laptop --plan plan.json -o after.qscope").exitCode, 0);
    const QJsonValue comparison = cli("compare before.qscope after.qscope --json").json();
    EXPECT_EQ(comparison["rows"][1]["exposure"]["against_first"].toString(), "better");
    EXPECT_THAT(comparison["sentence"].toString().toStdString(),
                testing::AllOf(HasSubstr("The worst is before.qscope"), HasSubstr("is safe on all")));

    EXPECT_THAT(cli("compare before.qscope#0 after.qscope --csv before.qscope --force").err, HasSubstr("twice"));

    ASSERT_EQ(cli("export before.qscope --html a.html").exitCode, 0);
    const std::string page = readFile(scratch("a.html"));
    EXPECT_LT(page.find("<h1>At risk"), page.find("<h2>"));
    EXPECT_THAT(page, testing::AllOf(HasSubstr("Acme &lt;b&gt;"), HasSubstr("Simulated"),
                                     testing::Not(testing::ContainsRegex("<script|Acme <b>|src=|href="))));
}

TEST(OwnKernel, ARunThatEndsBeforeTheCostlyItemsIsJudgedByThemToo) {
    const Finished run = cli("run --device sim:laptop --chunk 1024 --sync-every 4 --launches 8 --kernel " +
                             besideTests("examples/rows.json").toStdString());
    EXPECT_THAT(run.out, HasSubstr("At risk: further on"));
}

TEST(OwnKernel, WithNoWatchdogItsCostlyItemsStillCountForWindows) {
    const Finished run = cli("run --device sim:server --chunk 200000 --launches 1 -o a.qscope --kernel " +
                             besideTests("examples/rows.json").toStdString());
    EXPECT_THAT(unwrapped(run.out),
                testing::AllOf(HasSubstr("Under Windows, this work would be at risk"), HasSubstr("near-timeout")));
    ASSERT_EQ(cli("export a.qscope --html a.html").exitCode, 0);
    EXPECT_THAT(readFile(scratch("a.html")), HasSubstr("<h1>Safe, with a warning"));
}

TEST(Kit, IsNotMadeForAMisspeltEntry) {
    QFile::copy(besideTests("examples/rows.ptx"), scratch("rows.ptx"));
    std::string description = readFile(besideTests("examples/rows.json"));
    writeFile(scratch("rows.json"), description.replace(description.find("shadeRows"), 9, "shadeRow"));
    const Finished run =
        cli("kit " + writeFile(scratch("plan.json"), R"({"kernel": "rows.json", "chunk": 9})").toStdString() + " kit");
    EXPECT_EQ(run.exitCode, 2);
    EXPECT_THAT(run.err, HasSubstr("shadeRows"));
}

TEST(Kit, AZipHoldsTheSetupAndAKitThatWorks) {
    writePlan("5000");
    const std::string setup("MZ\0setup", 8);
    writeFile(scratch("setup é.exe"), setup);
    EXPECT_THAT(cli("kit plan.json check.zip").err, HasSubstr("--setup"));
    ASSERT_EQ(cli("kit plan.json check.zip --setup \"setup é.exe\"").exitCode, 0);
    EXPECT_EQ(cli("kit plan.json check.zip --setup \"setup é.exe\"").exitCode, 2) << "it is there already";
    ASSERT_EQ(QProcess::execute("env", {"LC_ALL=C.UTF-8", "unzip", "-q", scratch("check.zip"), "-d", scratch("got")}),
              0);
    EXPECT_EQ(readFile(scratch("got/setup é.exe")), setup);
    EXPECT_EQ(cli("check --device sim:laptop --plan got/client-kit/plan.json -o a.qscope").exitCode, 1);
}

TEST(Plan, SaysWhatToDoMeanwhileOnlyWhenAtRisk) {
    for (const auto& [chunk, atRisk] : {std::pair{"1s", true}, {"2ms", false}}) {
        writeFile(scratch("plan.json"),
                  R"({"workload": "compute", "sync_every": 1, "meanwhile": "Use draft mode.", "chunk": ")" +
                      std::string(chunk) + "\"}");
        const Finished run = cli("check --device sim:desktop --plan plan.json -o a.qscope --force");
        EXPECT_EQ(run.exitCode, atRisk ? 1 : 0);
        EXPECT_EQ(run.out.find("Use draft mode.") != std::string::npos, atRisk) << run.out;
    }
}

TEST(Compare, SaysBetterWorseOrNoClearDifference) {
    cli("run --device sim:server --sync spin --duration 1s -o spin.qscope");
    cli("run --device sim:server --sync blocking --duration 1s -o blocking.qscope");
    const QJsonValue comparison = cli("compare spin.qscope#0 blocking.qscope --json").json();
    EXPECT_EQ(comparison["rows"][1]["cpu"]["against_first"].toString(), "better");
    EXPECT_EQ(comparison["rows"][1]["wake"]["against_first"].toString(), "worse");
    EXPECT_EQ(comparison["rows"][1]["gpu"]["against_first"].toString(), "no clear difference");
    EXPECT_THAT(comparison["notes"][0].toString().toStdString(), HasSubstr("sync mode blocking"));
    EXPECT_EQ(comparison["rows"][1]["verdict"].toString(), "safe");
    EXPECT_EQ(cli("compare spin.qscope").exitCode, 2);
    EXPECT_EQ(cli("compare *.qscope --json").json()["rows"].toArray().size(), 2) << "no shell has expanded this";
}

TEST(Compare, LeavesOutSettingsThatASliderOnlyPassedThrough) {
    {
        Session session({"sim:modern", settingsFrom("workload=timer chunk=1ms"), {}, true}, scratch("a.qscope"), false);
        ASSERT_TRUE(reaches(session, 0, 20));
        for (int millis = 2; millis < 60; ++millis) {
            session.configure(settingsFrom("workload=timer chunk=" + std::to_string(millis) + "ms"));
            std::this_thread::sleep_for(5ms);
        }
        session.configure(settingsFrom("workload=timer chunk=500us"));
        ASSERT_TRUE(eventually([&] {
            return session.run()->read([](const StoredRun& stored) {
                const Segment& last = stored.run.segments.back();
                return last.plan.predicted < 900us && last.figures.done > 20;
            });
        }));
    }
    const Recording recording(scratch("a.qscope"));
    const QJsonValue comparison = cli("compare a.qscope --json").json();
    EXPECT_EQ(comparison["judgement"]["verdict"].toString(), "safe");
    EXPECT_EQ(comparison["rows"].toArray().size(),
              std::ranges::count_if(recording.mainRun().run.segments,
                                    [](const Segment& segment) { return segment.figures.done > 0; }));
}

TEST(Trace, IsJsonWithHostAndGpuLanesAndCounters) {
    cli("run --device sim:server --streams 2 --launches 200 -o a.qscope");
    ASSERT_EQ(cli("export a.qscope --trace a.json").exitCode, 0);
    std::map<QString, int> counts;
    for (const QJsonValue event : QJsonDocument::fromJson(readFile(scratch("a.json")).c_str())["traceEvents"].toArray())
        ++counts[event["name"].toString()];
    for (const char* name : {"launch", "compute", "wait"})
        EXPECT_EQ(counts[name], 200) << name;
    EXPECT_GT(counts["queue_depth"], 0);
    EXPECT_GT(counts["cpu_core_pct"], 0);
}

TEST(CheckWithoutGpu, SavesAFileThatSaysSoAndHoldsNoSimulatedFigure) {
    qputenv("CUDA_VISIBLE_DEVICES", "-1");
    const Finished run = cli("check");
    qunsetenv("CUDA_VISIBLE_DEVICES");
    EXPECT_EQ(run.exitCode, 3);
    const Recording recording(QDir(scratch()).entryInfoList({"queuescope-check-*.qscope"}).at(0).filePath());
    EXPECT_THAT(recording.sentence(), HasSubstr("no usable NVIDIA graphics card"));
    EXPECT_FALSE(recording.mainRun().run.machine.simulated);
    EXPECT_FALSE(recording.mainRun().run.machine.facts.empty());
    EXPECT_TRUE(recording.mainRun().run.segments.empty());
}

TEST(CheckThatFails, StillSavesItsFile) {
    const Finished run =
        cli("check -o a.qscope --device " + customDevice("desktop", R"("fault": "hang", "fault_after_ms": 500)"));
    EXPECT_EQ(run.exitCode, 5);
    EXPECT_EQ(Recording(scratch("a.qscope")).judgement().verdict, Verdict::AtRisk);
}

TEST_F(Check, WatchesOnlyWithConsentAndKeepsNothingPrivate) {
    const QString folder = scratch("MarkedFolder");
    QDir().mkdir(folder);
    QFile::copy(besideTests("stand-in-program"), folder + "/app");
    writeFile(folder + "/plan.json", R"({"program": "app", "args": ["replay", ")" +
                                         besideTests("fixtures/captures/long.tap").toStdString() +
                                         R"(", "MarkedArgument"]})");
    const std::map<const char*, QString> marks{{"USER", "MarkedUser"},
                                               {"LOGNAME", "MarkedUser"},
                                               {"HOSTNAME", "MarkedHost"},
                                               {"CUDA_VISIBLE_DEVICES", "GPU-5ca1ab1e-0000"}};
    for (const auto& [name, value] : marks)
        qputenv(name, value.toUtf8());
    const Finished refused = cli("check --plan MarkedFolder/plan.json -o MarkedFolder/without.qscope --json");
    const Finished agreed = cli("check --plan MarkedFolder/plan.json -o MarkedFolder/with.qscope --json --allow-watch");

    EXPECT_EQ(refused.exitCode, 6) << refused.err;
    EXPECT_THAT(refused.err, testing::AllOf(HasSubstr("starts app"), HasSubstr("may go black")));
    EXPECT_TRUE(refused.json()["watch"].isNull());
    EXPECT_EQ(agreed.json()["watch"]["program"].toString(), "app") << agreed.err;
    const QString file = folder + "/with.qscope";
    EXPECT_LT(QFileInfo(file).size(), 5'000'000);
    EXPECT_TRUE(fileMentions(file, "busyFor")) << "the search can find what is there";
    for (const QString& mark : QStringList{"Marked", "5ca1ab1e", scratch(), besideTests("")})
        EXPECT_FALSE(fileMentions(file, mark)) << mark.toStdString();
    // A short host name would turn up in a few megabytes by chance.
    EXPECT_TRUE(QSysInfo::machineHostName().size() < 6 || !fileMentions(file, QSysInfo::machineHostName()));
}

} // namespace qs::test
