// The fixtures are what capture-tap kept of programs on an H200. Those of the two Python scripts are from an H100, and
// hold only launches, waits and kernels' times.

#include "core/analysis/findings/finding.hpp"
#include "core/analysis/verdict/verdict.hpp"
#include "core/analysis/verdict/verdict_words.hpp"
#include "core/capture/recorder/recorder.hpp"
#include "core/capture/watch/tap_reader.hpp"
#include "tests/support/fault_cases.hpp"
#include "tests/support/files.hpp"
#include "tests/support/tap_capture.hpp"

#include <gmock/gmock.h>

#include <random>

namespace qs::test {
namespace {

using testing::HasSubstr;

constexpr Nanos kOrigin = 100s;
constexpr Nanos kEnd = 200s;

Capture captured(const std::string& name) {
    return readCapture(besideTests("fixtures/captures/").toStdString() + name + ".tap", kEnd);
}

Run decoded(const Capture& capture, double slower = 1) {
    Run run;
    const auto isOfSteering = [](const auto& record) {
        return record.first == RecordType::TapPart || record.first == RecordType::TapLeftWhole;
    };
    if (std::ranges::any_of(capture, isOfSteering))
        run.state.steering.emplace();
    Recorder recorder(run, 0);
    SegmentPlan plan;
    plan.work = "app";
    plan.watchdog = Watchdog{}.asked({.limit = 2s});
    plan.slower = slower;
    TapReader reader(plan, kOrigin);
    for (const auto& [type, payload] : capture) {
        reader.take({type, payload}, recorder);
        reader.catchUp(recorder, SIZE_MAX);
    }
    reader.finish(kEnd, recorder);
    return run;
}

std::map<std::string_view, std::string> findingsIn(const Run& run) {
    std::map<std::string_view, std::string> texts;
    for (const Finding& finding : findingsOf(run))
        texts[finding.id] = finding.text();
    return texts;
}

using CapturedFault = testing::TestWithParam<FaultCase>;

} // namespace

TEST_P(CapturedFault, IsNamedAndItsTwinIsNot) {
    const FaultCase& fault = GetParam();
    const double slower = fault.options == "--slower 20" ? 20 : 1;
    const qs::Run faulty = decoded(captured(fault.name), slower);
    EXPECT_THAT(findingsIn(faulty), testing::Contains(testing::Pair(fault.finding, HasSubstr(fault.says))));
    EXPECT_EQ(findingsIn(faulty).count("held-in-driver"), 0U);
    EXPECT_EQ(nameOf(judgeRun(faulty).verdict), fault.verdict);
    EXPECT_EQ(faulty.state.gap, "");

    const qs::Run twin = decoded(captured(fault.name + "-healthy"), slower);
    EXPECT_THAT(findingsIn(twin), testing::IsEmpty());
    EXPECT_EQ(judgeRun(twin).verdict, Verdict::Safe) << sentenceOf(judgeRun(twin));
}

INSTANTIATE_TEST_SUITE_P(FromAnH200, CapturedFault, testing::ValuesIn(faultCases()));

TEST(Tap, AllPairsLaunchedWithoutWaitingFillTheQueue) {
    const qs::Run run = decoded(captured("nearest"));
    EXPECT_EQ(run.segments.at(0).figures.done, 1040U);
    EXPECT_THAT(run.tables.names, testing::Contains("findNearest(double3 const*, int*, int)"));
    EXPECT_THAT(findingsIn(run), testing::AllOf(testing::Contains(testing::Key("queue-full")),
                                                testing::Contains(testing::Key("spinning-wait"))));
}

TEST(Tap, PythonScriptsGiveTheCountsThatTheyGaveThemselves) {
    EXPECT_EQ(decoded(captured("torch")).segments.at(0).figures.done, 181U);
    EXPECT_EQ(decoded(captured("cupy")).segments.at(0).figures.done, 200U);
    EXPECT_EQ(decoded(captured("cupy")).state.gap, "");
}

TEST(Tap, ALongKernelIsNamedWithThePartsThatItNeeds) {
    const qs::Run run = decoded(captured("long"));
    EXPECT_EQ(judgeRun(run).verdict, Verdict::AtRisk);
    EXPECT_EQ(
        findingsIn(run)["near-timeout"],
        "Kernel busyFor<2>, on 2 blocks, ran 1.4 s, 70% of the limit. Each thread runs for about 1.4 s, so fewer "
        "blocks would not help. Split its outer loop: give each of 28 launches a range of its iterations, or of the "
        "items if the loop strides over the grid.");
}

TEST(Tap, AKilledProgramKeepsWhatHadFinishedAndIsNeverSafe) {
    const qs::Run run = decoded(captured("killed"));
    EXPECT_EQ(run.segments.at(0).figures.done, 20U);
    EXPECT_EQ(run.launches(), 21U);
    EXPECT_NE(judgeRun(run).verdict, Verdict::Safe);
}

TEST(Tap, ThreadsStreamsAndGraphsAreCountedAndASlowerCardIsJudged) {
    const qs::Run run = decoded(captured("mixed"));
    EXPECT_EQ(run.segments.at(0).figures.done, 90U);
    EXPECT_EQ(run.segments.at(0).figures.program->graphKernels, 50U);
    EXPECT_EQ(judgeRun(run).verdict, Verdict::Safe);
    EXPECT_EQ(judgeRun(decoded(captured("mixed"), 100)).verdict, Verdict::AtRisk);
}

TEST(Tap, GraphsThatShowNoWorkAreNotTakenForEmpty) {
    Capture capture = captured("mixed");
    std::erase_if(capture, [](const auto& record) {
        return record.first == RecordType::TapWork && Record{record.first, record.second}.as<TapWork>().graph != 0;
    });
    EXPECT_THAT(sentenceOf(judgeRun(decoded(capture))), HasSubstr("launches of graphs was reported"));
}

TEST(Tap, EachPartOfASplitLaunchGetsItsOwnKernel) {
    const qs::Run run = decoded(captured("split"));
    const Figures& figures = run.segments.at(0).figures;
    EXPECT_EQ(run.state.gap, "");
    EXPECT_EQ(figures.done, 51U);
    EXPECT_EQ(figures.itemsDone, 2 * 264 * 300 + 1) << "two launches of a grid, and one block beside them";
    EXPECT_LT(figures.clockError.value(), 1ms) << "no kernel starts before its call";
}

TEST(Tap, WhatWasNotSeenIsSaidAndIsNeverClean) {
    const auto sentenceFor = [](const Capture& capture) { return sentenceOf(judgeRun(decoded(capture))); };
    const auto refused = [&](TapHello::Status status) {
        const TapHello hello{kEnd, 1, status, 0, 0};
        return sentenceFor({{RecordType::TapHello, std::string(reinterpret_cast<const char*>(&hello), sizeof hello)}});
    };
    const auto without = [&](RecordType type) {
        Capture capture = captured("long");
        std::erase_if(capture, [&](const auto& record) { return record.first == type; });
        return sentenceFor(capture);
    };
    EXPECT_EQ(sentenceFor({}), "Cannot tell: app made no CUDA calls.");
    EXPECT_THAT(refused(TapHello::Status::NoCupti),
                HasSubstr("Cannot tell: CUPTI is missing or too old for this driver"));
    EXPECT_THAT(refused(TapHello::Status::AnotherProfiler), HasSubstr("Cannot tell: another profiler is attached"));
    EXPECT_THAT(without(RecordType::TapWork), HasSubstr("Cannot tell: no kernel's time was delivered"));
    EXPECT_THAT(refused(TapHello::Status::CuptiUnloadable),
                HasSubstr("Cannot tell: CUPTI was found, but could not be loaded"));
}

TEST(Damage, ADamagedTapStreamNeverCrashes) {
    const Capture whole = captured("mixed");
    std::mt19937 random(4);
    int refused = 0;
    for (int round = 0; round < 1000; ++round) {
        Capture capture = whole;
        std::string& payload = capture[random() % capture.size()].second;
        payload[random() % payload.size()] = static_cast<char>(random());
        try {
            static_cast<void>(findingsIn(decoded(capture)));
        } catch (const DamagedData&) {
            ++refused;
        }
    }
    EXPECT_GT(refused, 20);
}

} // namespace qs::test
