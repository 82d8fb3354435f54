#include "core/analysis/findings/finding.hpp"
#include "core/analysis/verdict/verdict.hpp"
#include "core/analysis/verdict/verdict_words.hpp"
#include "core/engine/machine/machine_facts.hpp"
#include "core/jobs/tune/tune.hpp"
#include "core/report/report_text.hpp"
#include "tests/support/files.hpp"
#include "tests/support/programs.hpp"
#include "tests/support/virtual_bench.hpp"
#include "tests/support/virtual_run.hpp"

#include <gmock/gmock.h>

namespace qs::test {
namespace {

using testing::HasSubstr;

const std::string kPileUp = "workload=timer chunk=20ms sync_every=never launches=200 ";

Judgement judged(const std::string& pc, const std::string& settings, const std::string& kernel = "") {
    Settings all = settingsFrom(settings);
    all.kernel = kernel.empty() ? "" : kernelWith(kernel);
    return judgeRun(VirtualRun(loadProfile(pc), all).run);
}

Report tuned(const Profile& pc, const std::string& kernel) {
    VirtualBench bench(pc);
    return tune(bench, {.kernel = kernelWith(kernel)}, Goal::Balanced);
}

} // namespace

TEST(Preemption, QueuedShortKernelsAreAFindingAndNoRisk) {
    const VirtualRun result("modern", kPileUp);
    EXPECT_EQ(judgeRun(result.run).verdict, Verdict::Safe);
    EXPECT_THAT(findingsOf(result.run), testing::Contains(testing::Field(&Finding::id, "batch-exposure")));
    EXPECT_FALSE(VirtualRun("modern", kPileUp + "unguarded=on").watchdogTripped);
    EXPECT_LE(result.figures().maxQueueDepth, 25U) << "the guard still assumes the worse";
    EXPECT_EQ(judged("modern", "chunk=600ms").verdict, Verdict::AtRisk);
}

TEST(Preemption, ALimitAsksAboutAnyWindowsPc) {
    const Judgement any = judged("modern", kPileUp + "limit=2s");
    EXPECT_EQ(any.verdict, Verdict::AtRisk);
    EXPECT_EQ(any.cards, Cards::NotPreempting);
    EXPECT_THAT(sentenceOf(any), HasSubstr("only cards that cannot preempt"));
    EXPECT_EQ(judged("server", "chunk=600ms limit=2s").cards, Cards::AnyWindowsPc);

    const Judgement assumed = judged("server", kPileUp + "limit=2s assume_preemption=on");
    EXPECT_EQ(assumed.verdict, Verdict::Safe);
    EXPECT_EQ(assumed.cards, Cards::Preempting);
    EXPECT_EQ(judged("desktop", kPileUp + "limit=2s assume_preemption=on").verdict, Verdict::AtRisk)
        << "this PC is known not to";
}

TEST(Preemption, CountsOnlyWhereItIsKnownToBeOn) {
    using State = RegistryValue::State;
    const auto countsPiles = [](SystemKind kind, RegistryValue enabled, bool cardCan) {
        HostFacts host;
        host.system.kind = kind;
        host.system.tdr.enablePreemption = enabled;
        return watchdogOf(host, {.preemption = cardCan}).countsPiles();
    };
    EXPECT_FALSE(countsPiles(SystemKind::Windows, {State::Absent}, true));
    EXPECT_TRUE(countsPiles(SystemKind::Windows, {State::Absent}, false));
    EXPECT_TRUE(countsPiles(SystemKind::Windows, {State::Set, 0}, true));
    EXPECT_TRUE(countsPiles(SystemKind::Windows, {State::Unreadable}, true));
    EXPECT_TRUE(countsPiles(SystemKind::Wsl2, {State::Absent}, true));
}

TEST(Conditions, AreTypedAndLeaveOutTheDesktopsPrograms) {
    HostFacts host;
    host.gpu.otherProcesses = 9;
    EXPECT_EQ(conditionsOf(host, {}, {}).otherCudaPrograms, 9U);
    EXPECT_FALSE(conditionsOf(host, {}, {}).timeoutMayCrash);
    host.system.kind = SystemKind::Windows;
    EXPECT_EQ(conditionsOf(host, {}, {}).otherCudaPrograms, std::nullopt);
    EXPECT_TRUE(conditionsOf(host, {}, {}).timeoutMayCrash) << "an unreadable level";
    for (const unsigned level : {0U, 1U, 3U, 10U}) {
        host.system.tdr.level = {RegistryValue::State::Set, level};
        EXPECT_EQ(conditionsOf(host, {}, {}).timeoutMayCrash, level == 1);
    }
}

TEST(ResetLog, AnEntryThatTrailsTheErrorIsWaitedFor) {
    const auto found = [](Nanos appearsAfter, Nanos age) {
        Nanos waited{};
        const auto read = [&] {
            return ResetLog{"", waited >= appearsAfter ? std::vector{age} : std::vector<Nanos>{}};
        };
        return awaitLoggedReset(
            read, [&] { return 10s + waited; }, [&](Nanos time) { waited += time; });
    };
    EXPECT_EQ(found(2s, 1s), true);
    EXPECT_EQ(found(0s, 1h), false) << "from before the run";
    EXPECT_EQ(found(1h, 1s), false);
}

TEST(Prediction, SaysHowMuchOfTheWorkWasSeen) {
    const Judgement whole = judged("desktop", "chunk=2000", R"("simulated_item_us": 20)");
    EXPECT_EQ(whole.verdict, Verdict::Safe);
    EXPECT_EQ(whole.work.seenShare, 1);
    EXPECT_NEAR(toMillis(whole.exposure.time.expected), 320, 4);
    EXPECT_THAT(sentenceOf(whole), HasSubstr("predicted from timing all of the work"));

    const Judgement sampled = judged("desktop", "chunk=100", R"("simulated_item_us": 400)");
    EXPECT_EQ(sampled.caveat, Caveat::PartlySeen);
    EXPECT_NEAR(sampled.work.seenShare.value(), 0.1, 0.02);
    EXPECT_THAT(sentenceOf(sampled),
                testing::ContainsRegex("timing .+% of the work; the widest stretch that was not seen, .+ rows"));
}

TEST(Prediction, ThatStraddlesTheMarginCannotTell) {
    const Judgement judgement = judged("desktop", "chunk=3100", R"("simulated_item_us": 20)");
    EXPECT_EQ(judgement.reason, Reason::NearMargin);
    EXPECT_THAT(sentenceOf(judgement), testing::AllOf(HasSubstr("Cannot tell"), HasSubstr("Halve the chunk")));
}

TEST(Prediction, ItemsThatRunSideBySideAreNotAddedUp) {
    // All 10,000 fit one wave, which takes 100 ms.
    const Judgement judgement =
        judged("desktop", "chunk=10000 launches=2", R"("simulated_item_us": 0.61, "simulated_waves": true)");
    EXPECT_EQ(judgement.verdict, Verdict::Safe);
    EXPECT_NEAR(toMillis(judgement.exposure.time.expected), 100, 3);
}

TEST(Prediction, WithNoWatchdogItIsAlsoMadeForWindows) {
    const Judgement judgement = judged("server", kPileUp);
    EXPECT_EQ(judgement.verdict, Verdict::Safe);
    EXPECT_EQ(judgement.caveat, Caveat::NotSafeUnderWindows);
    EXPECT_EQ(judgement.underWindows.value().reason, Reason::PileUp);
}

TEST(LiveVerdict, CannotStayGreenOverAHungKernel) {
    Profile profile = loadProfile("modern");
    profile.fault = SimFault::Hang;
    profile.faultAfter = 500ms;
    qs::Run run;
    VirtualPc pc(profile, run);
    pc.inbox.configure(settingsFrom("duration=10s"));
    std::map<std::int64_t, Verdict> byTenth;
    pc.runEngine([&] {
        pc.recorder.refresh();
        byTenth.emplace(pc.host.now() / 100ms, judgeRun(run).verdict);
    });
    EXPECT_EQ(byTenth.at(4), Verdict::Safe);
    EXPECT_EQ(byTenth.at(11), Verdict::AtRisk);
}

TEST(Tune, GivesOneAnswerWheneverTheClockDrops) {
    Profile laptop = loadProfile("laptop");
    std::set<std::tuple<std::uint64_t, std::string>> answers;
    for (const Nanos after : {0s, 1s, 2s, 3s, 4s, 6s, 60s}) {
        laptop.dropAfter = after;
        const Advice advice = tuned(laptop, R"("simulated_item_us": 5, "simulated_growth": 2)").advice.value();
        answers.emplace(advice.items, nameOf(advice.sync));
    }
    EXPECT_EQ(answers.size(), 1U) << testing::PrintToString(answers);
}

TEST(Tune, FillsAWaveThatOutlastsItsFirstTrialsAndEndsInTime) {
    // All 10,000 rows run side by side, in 13 ms.
    const std::string oneWave = R"("simulated_item_us": 0.08, "simulated_waves": true)";
    for (const Nanos dropAfter : {0ms, 100ms, 200ms, 1500ms}) {
        Profile pc = loadProfile("desktop");
        pc.dropFactor = 2.5;
        pc.dropAfter = dropAfter;
        pc.dropFor = 1500ms;
        VirtualBench bench(pc);
        const Report report = tune(bench, {.kernel = kernelWith(oneWave)}, Goal::Balanced);
        EXPECT_GE(report.advice.value().items, 8192U) << reportText(report);
        EXPECT_LT(bench.recorded().state.now, 25s);
    }
}

TEST(Verdict, AllowsForACardThatGoesColdInAPause) {
    EXPECT_EQ(judged("laptop", "chunk=15ms pause=3s duration=3s").verdict, Verdict::AtRisk);
    EXPECT_NE(judged("laptop", "chunk=100 pause=3s launches=1", R"("simulated_item_us": 15)").verdict, Verdict::Safe);
}

TEST(Verdict, SurveysAPlateauOfCostlyItemsWithoutAReset) {
    const Judgement judgement =
        judged("desktop", "chunk=1 launches=10",
               R"("simulated_item_us": 50, "simulated_peaks": [{"first": 4100, "count": 10, "factor": 1000}])");
    EXPECT_NE(judgement.reason, Reason::Reset);
    EXPECT_GE(judgement.exposure.time.high, 400ms);
}

TEST(Verdict, SaysWhenAPileCameOfRepeatingTheJob) {
    const std::string shortJob = R"("simulated_item_us": 0.2)";
    EXPECT_EQ(judged("desktop", "chunk=1000 sync_every=never launches=10", shortJob).verdict, Verdict::Safe);
    const Judgement repeated = judged("desktop", "chunk=1000 sync_every=never duration=3s", shortJob);
    EXPECT_EQ(repeated.verdict, Verdict::AtRisk);
    EXPECT_LT(repeated.work.pileOfOnePass.value(), 20ms);
}

TEST(Tune, GivesUpOnChunkingOnlyWhenOneItemPassesTheMargin) {
    for (const char* micros : {"7000", "25000", "55000"})
        EXPECT_EQ(tuned(loadProfile("desktop"), std::string(R"("simulated_item_us": )") + micros).advice.value().items,
                  1U);
    EXPECT_THAT(tuned(loadProfile("desktop"), R"("simulated_item_us": 64000)").sentence,
                HasSubstr("Chunking cannot fix this"));
}

} // namespace qs::test
