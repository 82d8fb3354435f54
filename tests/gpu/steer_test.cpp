#include "tests/gpu/on_gpu.hpp"
#include "tests/support/steered_cases.hpp"

#include <gmock/gmock.h>

namespace qs::test {
namespace {

class SteeredOnGpu : public OnGpu, public testing::WithParamInterface<SteeredCase> {};
class CompiledAtRunTime : public OnGpu, public testing::WithParamInterface<std::string> {};
using SteeringOnGpu = OnGpu;

} // namespace

TEST_P(SteeredOnGpu, RunsEachBlockOnceAndSaysWhatWasSplit) {
    for (const char* chunk : {"20ms", "1us"})
        expectRightSteering("steered", GetParam(), chunk);
}

INSTANTIATE_TEST_SUITE_P(Programs, SteeredOnGpu, testing::ValuesIn(steeredCases()));

TEST_P(CompiledAtRunTime, IsSplitWithTheSameFloatsFromAColdCacheAndAWarmOne) {
    const std::string command = fmt::format(
        "env CUPY_CACHE_DIR=cache TRITON_CACHE_DIR=cache NUMBA_CACHE_DIR=cache PYCUDA_CACHE_DIR=. python3 {} {}",
        besideTests("programs/compiled_at_run_time.py").toStdString(), GetParam());
    std::set<std::string> checksums;
    for (const char* cache : {"cold", "warm"}) {
        const Finished run = cli("steer --chunk 10ms --force --json-out a.json -- " + command);
        if (run.err.find("ModuleNotFoundError") != std::string::npos)
            GTEST_SKIP() << run.err;
        checksums.insert(run.out.substr(0, run.out.find('\n')));
        const Finished report{.out = readFile(scratch("a.json"))};
        EXPECT_EQ(exitCodeOfProgram(report), 0) << run.err;
        const QString longest = report.segment()["kernels"][0]["name"].toString();
        EXPECT_GT(steeredKernel(report, longest.toStdString())["parts"].toInt(), 2) << cache << run.err;
    }
    QProcess alone;
    alone.setWorkingDirectory(scratch(""));
    alone.startCommand(QString::fromStdString(command));
    EXPECT_THAT(checksums, testing::ElementsAre(QString::fromStdString(awaitExit(alone).out).trimmed().toStdString()));
}

INSTANTIATE_TEST_SUITE_P(Kernels, CompiledAtRunTime,
                         testing::Values("cupy fused", "cupy unfused", "numba fused", "numba unfused", "triton fused",
                                         "triton unfused", "pycuda fused", "pycuda unfused"));

TEST_F(SteeringOnGpu, FindsPtxInAFileOrALink) {
    expectPtxFoundOnEachRoute("loads");
}

TEST_F(SteeringOnGpu, ReportsTheProgramsGridForEveryPart) {
    EXPECT_EQ(steer("--chunk 20ms", "steered", "uneven").segment()["kernels"][0]["grid"], QJsonArray({264, 300, 1}));
}

TEST_F(SteeringOnGpu, KeepsALongLaunchWithinTheMargin) {
    const Finished run = steer("--limit 2s", "steered", "render 3000");
    EXPECT_EQ(run.exitCode, 0) << run.text("verdict_text");
    EXPECT_LT(run.segment()["kernels"][0]["worst_us"].toDouble(), 200'000);
    EXPECT_EQ(run.json()["judgement"]["unsteered"]["verdict"].toString(), "at-risk");
}

TEST_F(SteeringOnGpu, ReleasesAKernelThatWaitsForTheHost) {
    for (const char* options : {"--limit 2s", "--chunk 200us"})
        EXPECT_EQ(exitCodeOfProgram(steer(options, "steered", "handshake 1000")), 0) << options;
}

TEST_F(SteeringOnGpu, ReleasesAKernelThatWaitsForAnotherStream) {
    for (const char* options : {"--limit 2s", "--chunk 1us"})
        EXPECT_EQ(exitCodeOfProgram(steer(options, "steered", "across-streams")), 0) << options;
}

TEST_F(SteeringOnGpu, SplitsAKernelThatWasWarmedUpOnTheSameGrid) {
    expectWarmUpsMisleadNoOne("steered");
}

TEST_F(SteeringOnGpu, EndsEachWaitThatCouldHang) {
    for (const char* name : {"overtaken", "timed-behind-delay", "released-per-thread"})
        EXPECT_EQ(exitCodeOfProgram(steer("--limit 2s", "steered", name)), 0) << name;
}

TEST_F(SteeringOnGpu, KeepsAShareOfTheGpusTime) {
    for (const int percent : {25, 50})
        for (const char* program : {"render 2000", "ping 1000", "flood 20000"})
            EXPECT_NEAR(steer("--share " + std::to_string(percent) + "%", "steered", program)
                            .segment()["gpu_busy_pct"]
                            .toDouble(),
                        percent, 3)
                << program;
}

TEST_F(SteeringOnGpu, PassesTheSelfTest) {
    const Finished run = cli("selftest");
    EXPECT_EQ(run.exitCode, 0) << run.out;
}

TEST_F(SteeringOnGpu, CuresBurntCores) {
    const std::vector<std::string> burns{"spinning-wait", "hidden-wait", "polling", "queue-full"};
    for (const char* name :
         {"upload-wait", "download-wait", "async-wait", "free-wait", "query-spin", "plain-event", "flood"})
        EXPECT_THAT(steer("", "faults", name).findings(), testing::Each(testing::Not(testing::AnyOfArray(burns))))
            << name;
}

} // namespace qs::test
