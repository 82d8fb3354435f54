#include "core/analysis/findings/finding.hpp"
#include "core/engine/machine/machine_facts.hpp"
#include "core/jobs/tune/goal.hpp"
#include "tests/support/files.hpp"
#include "tests/support/programs.hpp"
#include "tests/support/virtual_run.hpp"

#include <gmock/gmock.h>

namespace qs::test {
namespace {

using testing::Contains;
using testing::Not;

std::vector<std::string> idsOf(const Run& run) {
    std::vector<std::string> ids;
    for (const Finding& finding : findingsOf(run)) {
        ids.emplace_back(finding.id);
        EXPECT_FALSE(finding.fix.empty());
        EXPECT_TRUE(finding.evidence.overlaps(run.segments[finding.segment].span())) << finding.id;
        EXPECT_THAT(finding.text(), Not(testing::HasSubstr("Tdr"))) << "advice never leads with changing the watchdog";
    }
    return ids;
}

struct Case {
    const char* id;
    const char* pc;
    const char* raises;
    const char* nearMiss; ///< Laid over `raises`.
};

Candidate candidate(Nanos chunk, double throughput, double cpu, bool safe = true) {
    return {{}, 0, chunk, chunk, chunk, {throughput}, {cpu}, safe ? Standing::Advisable : Standing::NotSafe};
}

} // namespace

class Findings : public testing::TestWithParam<Case> {};

TEST_P(Findings, AreRaisedButNotByANearCase) {
    const Case& tried = GetParam();
    EXPECT_THAT(idsOf(VirtualRun(tried.pc, tried.raises).run), Contains(tried.id));
    EXPECT_THAT(idsOf(VirtualRun(tried.pc, std::string(tried.raises) + " " + tried.nearMiss).run),
                Not(Contains(tried.id)));
}

INSTANTIATE_TEST_SUITE_P(
    Each, Findings,
    testing::Values(
        Case{"near-timeout", "laptop", "workload=timer chunk=55ms launches=5", "chunk=45ms"},
        Case{"batch-exposure", "desktop", "workload=timer chunk=100ms sync_every=6 launches=12", "sync_every=4"},
        Case{"held-in-driver", "desktop", "chunk=200us sync_every=never pause=2ms launches=100", "flush=stream"},
        Case{"queue-full", "server", "workload=timer chunk=2ms sync_every=never launches=1040", "launches=1020"},
        Case{"queue-full", "server", "workload=timer chunk=276us sync_every=never launches=1030", "sync_every=1000"},
        Case{"desktop-lag", "desktop", "chunk=400ms sync=blocking launches=3", "chunk=80ms"},
        Case{"spinning-on-full-queue", "server",
             "workload=timer chunk=200us sync=blocking sync_every=never launches=5000", "launches=1100"},
        Case{"spinning-wait", "server", "chunk=2ms sync=spin launches=100", "chunk=300us launches=1000"},
        Case{"wake-up-cost", "server", "chunk=200us sync=blocking launches=100", "ahead=1"},
        Case{"gpu-starved", "server", "chunk=2ms sync=blocking pause=1ms launches=100", "pause=400us"},
        Case{"launch-bound", "server", "workload=timer chunk=2us sync_every=100 launches=2000", "graph=on"},
        Case{"throttled", "laptop", "sync=blocking duration=6s", "duration=4s"},
        Case{"cost-growing", "server", "workload=growing sync=blocking duration=1s", "workload=spiky"}),
    [](const auto& tried) {
        return QString(tried.param.id).replace('-', '_').toStdString() + std::to_string(tried.index);
    });

TEST(Finding, CannotSplitIsForOneLongItem) {
    const auto idsWith = [](const std::string& cost) {
        Settings settings = settingsFrom("chunk=2ms launches=3");
        settings.kernel = kernelWith(R"("simulated_item_us": )" + cost);
        return idsOf(VirtualRun(loadProfile("server"), settings).run);
    };
    EXPECT_THAT(idsWith("600000"), Contains("cannot-split"));
    EXPECT_THAT(idsWith("400000"), Not(Contains("cannot-split")));
}

TEST(Finding, LaunchBlockingIsForTheValueOne) {
    qs::Run run = VirtualRun("server", "launches=3").run;
    for (const auto& [value, raised] : {std::pair{"1", true}, {"0", false}, {"10", false}}) {
        run.machine.conditions = conditionsOf({.cudaEnvironment = {{"CUDA_LAUNCH_BLOCKING", value}}}, {}, {});
        EXPECT_EQ(std::ranges::count(idsOf(run), "launch-blocking-set") == 1, raised);
    }
}

TEST(Finding, AHungLaunchIsAStallThatSplittingCannotCure) {
    Profile pc = loadProfile("desktop");
    pc.fault = SimFault::Hang;
    pc.faultAfter = 1s;
    const qs::Run run = VirtualRun(pc, settingsFrom("sync=blocking duration=3s")).run;
    EXPECT_THAT(idsOf(run), testing::ElementsAre("stalled-launch"));
    EXPECT_THAT(findingsOf(run).at(0).text(), testing::HasSubstr("Splitting cures nothing"));
}

TEST(Finding, APeakInTheItemsIsNoStall) {
    Settings settings = settingsFrom("chunk=10 sync=blocking launches=1000");
    settings.kernel =
        kernelWith(R"("simulated_item_us": 100, "simulated_peaks": [{"first": 5000, "count": 10, "factor": 600}])");
    EXPECT_THAT(idsOf(VirtualRun(loadProfile("server"), settings).run),
                testing::AllOf(Contains("near-timeout"), Not(Contains("stalled-launch"))));
}

TEST(Finding, WorkThatTheDriverHoldsIsNotCalledAnEmptyQueue) {
    EXPECT_THAT(idsOf(VirtualRun("desktop", "workload=timer chunk=20us sync_every=4 pause=200us duration=1s").run),
                testing::AllOf(Contains("held-in-driver"), Not(Contains("gpu-starved"))));
}

TEST(Finding, AHealthyRunHasNone) {
    for (const char* pc : {"server", "desktop", "laptop"})
        for (const char* settings :
             {"sync=event sync_every=4 ahead=1", "sync=blocking chunk=10ms", "sync=predictive chunk=auto:10ms",
              "sync=event chunk=100us sync_every=256 ahead=1"})
            EXPECT_THAT(idsOf(VirtualRun(pc, std::string("duration=2s ") + settings).run), testing::IsEmpty())
                << pc << " " << settings;
}

TEST(Finding, GuardWaitsFeedNoneAboutWaiting) {
    EXPECT_THAT(idsOf(VirtualRun("desktop", "workload=timer chunk=100ms sync=spin sync_every=never launches=20").run),
                testing::ElementsAre("batch-exposure"));
}

TEST(Goal, EachPicksItsOwnChunk) {
    const std::vector candidates{candidate(100us, 90, 9), candidate(1ms, 99.2, 6), candidate(4ms, 99.3, 2),
                                 candidate(16ms, 100, 1), candidate(600ms, 110, 1, false)};
    EXPECT_EQ(chooseChunk(candidates, Goal::Balanced)->chunk, 4ms);
    EXPECT_EQ(chooseChunk(candidates, Goal::Throughput)->chunk, 16ms);
    EXPECT_EQ(chooseChunk(std::span(candidates).subspan(2), Goal::Smooth)->chunk, 4ms);
    EXPECT_EQ(chooseChunk(std::span(candidates).subspan(3), Goal::Smooth), nullptr);
    EXPECT_EQ(chooseChunk(std::span(candidates).subspan(4), Goal::Throughput), nullptr);
}

TEST(Goal, OnlyThroughputPaysACoreForSpeed) {
    const std::vector candidates{candidate(1ms, 100, 2), candidate(1ms, 100.5, 1), candidate(1ms, 105, 100)};
    EXPECT_EQ(&chooseWait(candidates, Goal::Balanced), candidates.data());
    EXPECT_EQ(&chooseWait(candidates, Goal::Throughput), &candidates[2]);
}

} // namespace qs::test
