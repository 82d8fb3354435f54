#include "tests/gpu/on_gpu.hpp"
#include "tests/support/steered_cases.hpp"

#include <gmock/gmock.h>

namespace qs::test {
namespace {

class SteeredOnGpu : public OnGpu, public testing::WithParamInterface<SteeredCase> {};
using SteeringOnGpu = OnGpu;

} // namespace

TEST_P(SteeredOnGpu, RunsEachBlockOnceAndSaysWhatWasSplit) {
    for (const char* chunk : {"20ms", "1us"})
        expectRightSteering("steered", GetParam(), chunk);
}

INSTANTIATE_TEST_SUITE_P(Programs, SteeredOnGpu, testing::ValuesIn(steeredCases()));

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
