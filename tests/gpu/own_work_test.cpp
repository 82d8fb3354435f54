#include "core/store/replay/recording.hpp"
#include "tests/gpu/on_gpu.hpp"

#include <QFile>

#include <csignal>

namespace qs::test {
namespace {

using testing::HasSubstr;

std::string program() {
    return besideTests("watched-program").toStdString();
}

/// The example's description with one piece of text replaced.
std::string rowsWith(const QString& from, const QString& to) {
    QString text = QString::fromStdString(readFile(besideTests("examples/rows.json")));
    return writeFile(scratch("k.json"),
                     text.replace(from, to).replace("\"rows.", "\"" + besideTests("examples/rows.")).toStdString())
        .toStdString();
}

} // namespace

using OwnWork = OnGpu;

TEST_F(OwnWork, AThousandAndFortyLaunchesFillTheQueue) {
    const Finished run = cli("watch --json -- " + program() + " nearest");
    note(fmt::format("{} launches, depth {}, findings {}", run.json()["launches"].toInt(),
                     run.segment()["max_queue_depth"].toInt(), fmt::join(run.findings(), " ")));
    EXPECT_EQ(run.json()["launches"].toInt(), 1040) << run.err << run.text("verdict_text");
    EXPECT_THAT(run.findings(), testing::Contains("queue-full"));
    EXPECT_EQ(run.segment()["kernels"][0]["name"].toString(), "findNearest(double3 const*, int*, int)");
}

TEST_F(OwnWork, NothingIsLostOverAMillionLaunches) {
    const Finished run = cli("watch --json -- " + program() + " million");
    EXPECT_EQ(run.segment()["kernels"][0]["launches"].toInt(), 1'000'000);
    EXPECT_EQ(run.json()["lost_records"].toInt(), 0);
    EXPECT_EQ(run.text("verdict"), "safe") << run.text("verdict_text");
}

TEST_F(OwnWork, ThreadsGraphsAndChildProcessesAreCovered) {
    const Finished run = cli("watch --json -- sh -c \"" + program() + " mixed; " + program() + " mixed\"");
    EXPECT_EQ(run.json()["launches"].toInt(), 180);
    EXPECT_EQ(run.text("verdict"), "safe") << run.text("verdict_text");
    EXPECT_EQ(run.segment()["program"]["graph_kernels"].toInt(), 100);
    EXPECT_THAT(run.out, HasSubstr("2 processes"));
}

TEST_F(OwnWork, AChildIsFollowedAfterItsLauncherExits) {
    const Finished run = cli("watch --json -- sh -c \"" + program() + " million & sleep 4\"");
    EXPECT_EQ(run.segment()["kernels"][0]["launches"].toInt(), 1'000'000) << run.text("verdict_text");
}

TEST_F(OwnWork, ALongKernelIsAtRiskUnderTheWindowsLimit) {
    const Finished run = cli("watch --limit 2s -- " + program() + " long");
    note(run.err);
    EXPECT_EQ(run.exitCode, 1);
    EXPECT_THAT(run.err, HasSubstr("busyFor<2> ran 1.4 s, 70% of the limit: split it into at least 6 parts"));
}

TEST_F(OwnWork, AKilledProgramsLaunchInFlightIsNamed) {
    const Finished killed = cli("watch --json -- timeout -s KILL --foreground 1.6 " + program() + " long");
    note(killed.text("message"));
    EXPECT_THAT(killed.text("message"), HasSubstr("In flight was launch 20"));
    EXPECT_NE(killed.text("verdict"), "safe");
    const Finished trapped = cli("watch --json -- " + program() + " trap");
    note(trapped.text("message"));
    EXPECT_EQ(trapped.text("outcome"), "fault");
    EXPECT_THAT(trapped.text("message"), HasSubstr("trapAtOnce"));
}

TEST_F(OwnWork, TheProgramCarriesOnIfQueueScopeDies) {
    const auto watcher = startCli("watch -o a.qscope -- " + program() + " long finished");
    ASSERT_TRUE(eventually([] { return cli("show --json a.qscope").json()["launches"].toInt() > 0; }));
    watcher->kill();
    EXPECT_FALSE(QFile::exists(scratch("finished")));
    EXPECT_TRUE(eventually([] { return QFile::exists(scratch("finished")); }));
}

TEST_F(OwnWork, AThreeSecondKernelIsTunedWithNoLongLaunch) {
    const std::string rows = besideTests("examples/rows.json").toStdString();
    const double unsplit =
        cli("run --json --limit 2s --chunk 2000000 --kernel " + rows).segment()["exposure_ms"].toDouble();
    const Finished run = cli("tune --json --limit 2s -o a.qscope --kernel " + rows);
    Nanos longest{};
    const Recording tuned(scratch("a.qscope"));
    for (const Segment& segment : tuned.runs.at(0).run.segments)
        longest = std::max({longest, segment.figures.longestKernel.value,
                            segment.endedBy(SegmentEnding::Refused) ? 0ns : segment.plan.predictedWorst});
    const Finished whole = cli("run --json --chunk 20000 --launches 100 --kernel " + rows);
    const double measured = whole.segment()["kernels"][0]["total_us"].toDouble() / 1000;
    note(fmt::format("unsplit predicted {:.0f} ms, measured in parts {:.0f} ms; longest launch in Tune {:.1f} ms. {}",
                     unsplit, measured, toMillis(longest), run.text("verdict_text")));
    EXPECT_GT(measured, 2000);
    EXPECT_NEAR(unsplit / measured, 1, 0.2);
    EXPECT_EQ(run.json()["advice"]["item_name"].toString(), "rows");
    EXPECT_LT(longest, 100ms);
}

TEST_F(OwnWork, WrongDescriptionsAreCaughtBeforeALaunch) {
    const auto problem = [](const QString& from, const QString& to) {
        const Finished run = cli("run --launches 1 --kernel " + rowsWith(from, to));
        return run.exitCode == 2 ? run.err : "exit code " + std::to_string(run.exitCode) + ": " + run.err;
    };
    EXPECT_THAT(problem(R"({"type": "u32", "value": 11000},)", ""),
                HasSubstr("takes 5 arguments, but \"args\" lists 4"));
    EXPECT_THAT(problem(R"("u32", "value": 11000)", R"("u64", "value": 11000)"),
                HasSubstr("\"args[2]\" is a value of 8 bytes"));
    EXPECT_THAT(problem("shadeRows", "shade"), HasSubstr("picture::shadeRows"));
    const std::string fromSource = problem("rows.ptx", "rows.cu");
    if (fromSource.find("needs NVRTC") != std::string::npos)
        GTEST_SKIP() << fromSource;
    EXPECT_THAT(fromSource, testing::StartsWith("exit code 0"));
    writeFile(scratch("bad.cu"), "__global__ void shadeRows() { oops }");
    EXPECT_THAT(problem("rows.ptx", "bad.cu"), HasSubstr("bad.cu(1): error"));
}

} // namespace qs::test
