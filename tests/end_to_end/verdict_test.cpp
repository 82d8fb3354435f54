// Inputs that are easy to judge wrongly, through the command line.

#include "tests/support/files.hpp"
#include "tests/support/programs.hpp"

#include <QFile>
#include <QJsonArray>

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace qs::test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// Returns the description's name.
std::string kernel(std::uint64_t items, std::uint64_t threadsPerItem, double itemMicros, double growth = 1) {
    writeFile(scratch("k.ptx"), ".entry work");
    writeFile(
        scratch("k.json"),
        fmt::format(R"({{"file": "k.ptx", "entry": "work", "total_items": {}, "block": 256, "threads_per_item": {}, )"
                    R"("args": [{{"type": "u32", "value": "offset"}}, {{"type": "u32", "value": "count"}}], )"
                    R"("simulated_item_us": {}, "simulated_growth": {}}})",
                    items, threadsPerItem, itemMicros, growth));
    return "k.json";
}

std::string plan(const std::string& fields) {
    writeFile(scratch("plan.json"), "{" + fields + "}");
    return "plan.json";
}

double exposureOf(const Finished& run) {
    return run.json()["judgement"]["exposure_ms"].toDouble();
}

std::string verdictIn(const std::string& report) {
    return unwrapped(report.substr(0, report.find("\n\n")));
}

} // namespace

TEST(WholeJob, AShortJobOfWideItemsIsTimedInParts) {
    const Finished run = cli("run --json --chunk 40 --kernel " + kernel(120, 65536, 1305) + " --device " +
                             customDevice("desktop", R"("slowdown": 20)"));
    EXPECT_EQ(run.text("verdict"), "at-risk");
    EXPECT_NEAR(exposureOf(run), 1044, 10);
}

TEST(WholeJob, AStepThatWouldResetTheGpuIsNeverReached) {
    const Finished run = cli("run --json --device sim:desktop --chunk 1 --kernel " + kernel(4, 256, 4000, 100));
    EXPECT_EQ(run.text("verdict"), "at-risk");
    EXPECT_EQ(run.text("outcome"), "refused");
    EXPECT_THAT(run.text("verdict_text"), HasSubstr("at least"));
}

TEST(WholeJob, AColdCardDoesNotHideALongChunk) {
    const Finished run =
        cli("check --json --device " + customDevice("laptop", R"("battery": false, "slowdown": 60)") + " --plan " +
            plan(R"("chunk": 400, "sync_every": 1, "kernel": ")" + kernel(4000, 6000, 40) + '"'));
    EXPECT_EQ(run.exitCode, 1);
    EXPECT_GT(exposureOf(run), 950);
}

TEST(WholeJob, ABuiltInWorkloadIsJudgedByItemsThatItNeverReached) {
    const Finished run = cli("run --json --device sim:desktop --workload growing --chunk 20ms --sync-every 20");
    EXPECT_EQ(run.text("verdict"), "at-risk");
    EXPECT_NEAR(exposureOf(run), 705, 10);
    EXPECT_EQ(run.json()["judgement"]["basis"].toString(), "predicted");
    EXPECT_NEAR(run.json()["judgement"]["seen_pct"].toDouble(), 36, 8);
}

TEST(WholeJob, APlanThatNamesNoWaitsQueuesItAll) {
    const Finished run = cli("check --json --device sim:desktop --plan " +
                             plan(R"("chunk": 100, "kernel": ")" + kernel(4000, 6000, 40) + '"'));
    EXPECT_EQ(run.exitCode, 1);
    EXPECT_NEAR(exposureOf(run), 1280, 20);
    EXPECT_THAT(run.out, HasSubstr("a loop that never waits"));
}

TEST(OneSize, ARefusedChunkGivesNoSizeForAll) {
    cli("run --workload spiky --chunk 10s -o a.qscope --device " + customDevice("desktop", R"("slowdown": 200)"));
    QFile::copy(scratch("a.qscope"), scratch("b.qscope"));
    const Finished compared = cli("compare a.qscope b.qscope --json");
    EXPECT_THAT(compared.text("sentence"), HasSubstr("No size can be named"));
    EXPECT_TRUE(compared.json()["advice"].isNull());
}

TEST(OneSize, OneStepALaunchIsSafe) {
    const std::string steps = kernel(200, 256, 10000);
    const Finished tuned = cli("tune --json --device sim:desktop --kernel " + steps);
    EXPECT_EQ(tuned.json()["advice"]["items"].toInt(), 1) << tuned.text("verdict_text");
    EXPECT_EQ(
        cli("check --device sim:desktop --plan " + plan(R"("chunk": 1, "sync_every": 1, "kernel": "k.json")")).exitCode,
        0);
}

TEST(OneSize, TuneCheckCompareAndFindingsGiveTheSame) {
    const QJsonValue tuned =
        cli("tune --json --device sim:desktop --kernel " + kernel(20000, 256, 5, 3)).json()["advice"];
    const Finished checked = cli("check --json --device sim:desktop -o a.qscope --plan " +
                                 plan(R"("chunk": 20000, "sync_every": 1, "kernel": "k.json")"));
    QFile::copy(scratch("a.qscope"), scratch("b.qscope"));
    const QJsonValue compared = cli("compare a.qscope b.qscope --json").json();
    ASSERT_GT(tuned["items"].toInt(), 1);
    for (const char* key : {"items", "sync", "sync_every", "ahead"}) {
        EXPECT_EQ(checked.json()["advice"][key], tuned[key]) << key;
        EXPECT_EQ(compared["advice"][key], tuned[key]) << key;
    }
    EXPECT_THAT(checked.json()["findings"][0]["fix"].toString().toStdString(),
                HasSubstr(fmt::format("chunk = {};", tuned["items"].toInt())));
    EXPECT_EQ(compared["judgement"], checked.json()["judgement"]);
}

TEST(OneVerdict, AFileEndsWithItsOwnAndSaysWhy) {
    const Finished run =
        cli("check --device sim:desktop -o z.qscope --plan " + plan(R"("program": "/opt/none/render")"));
    EXPECT_EQ(run.exitCode, 6);
    const std::string shown = cli("show z.qscope").out;
    EXPECT_THAT(verdictIn(shown), HasSubstr("Cannot tell: the program render is not on this PC"));
    EXPECT_EQ(verdictIn(shown), verdictIn(run.out));
    EXPECT_THAT(shown, testing::AllOf(Not(HasSubstr(": Safe")), Not(HasSubstr("/opt"))));
}

TEST(OneVerdict, ACheckThatFailsSaysWhyWithoutAPath) {
    kernel(100, 1, 1);
    writeFile(scratch("k.ptx"), ".entry other");
    EXPECT_EQ(
        cli("check --device sim:desktop -o z.qscope --plan " + plan(R"("chunk": 1, "kernel": "k.json")")).exitCode, 2);
    EXPECT_THAT(verdictIn(cli("show z.qscope").out), HasSubstr("names no kernel in the file"));
    EXPECT_FALSE(fileMentions(scratch("z.qscope"), scratch()));
}

TEST(Guard, NeverAssumesALongerLimitThanThePcHas) {
    for (const char* base : {"server", "desktop"}) {
        const Finished run = cli("run --json --chunk 400ms --device " + customDevice(base, R"("watchdog_ms": 300)"));
        EXPECT_EQ(run.text("outcome"), "refused") << base;
    }
    EXPECT_EQ(cli("run --chunk 1100ms --device " + customDevice("server", R"("watchdog_ms": 1000)")).exitCode, 4);
}

TEST(Experiment, AClockDropDoesNotHideAColdStart) {
    EXPECT_THAT(cli("experiment cold --device sim:laptop").out,
                testing::ContainsRegex("the same kernel takes (9\\.9.|10(\\.1)?) ms instead of [12]"));
}

TEST(FailOn, TakesVerdictsAndFindings) {
    const std::string run = "run --device sim:desktop --workload timer --chunk 400ms --launches 2 --sync blocking ";
    EXPECT_EQ(cli(run + "-o a.qscope --fail-on at-risk,cannot-tell").exitCode, 0);
    EXPECT_EQ(cli(run + "--fail-on \"At risk\" --fail-on desktop_lag").exitCode, 1);
    EXPECT_EQ(cli(run + "--sync-every 2 --fail-on at-risk").exitCode, 1);
    EXPECT_EQ(cli("run --device sim:desktop --chunk 1s --fail-on at-risk").exitCode, 1);
    for (const char* command :
         {"show a.qscope", "compare a.qscope a.qscope#0", "export a.qscope --force --html a.html"}) {
        EXPECT_EQ(cli(command + std::string(" --fail-on desktop-lag")).exitCode, 1) << command;
        EXPECT_EQ(cli(command + std::string(" --fail-on queue-full")).exitCode, 0) << command;
    }
    const Finished wrong = cli(run + "--fail-on risky");
    EXPECT_EQ(wrong.exitCode, 2);
    EXPECT_THAT(wrong.err, HasSubstr("at-risk"));
}

} // namespace qs::test
