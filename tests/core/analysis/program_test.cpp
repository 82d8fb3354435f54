#include "core/analysis/figures/metrics.hpp"
#include "core/analysis/findings/finding.hpp"
#include "core/analysis/verdict/verdict.hpp"
#include "core/analysis/verdict/verdict_words.hpp"
#include "tests/support/scripted_program.hpp"

#include <gmock/gmock.h>

#include <random>

namespace qs::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::uint64_t kFirst = 10;
constexpr std::uint64_t kSecond = 11;

template <class Round>
Run repeated(int rounds, Round round, Framework framework = Framework::Cuda) {
    ScriptedProgram program;
    for (int index = 0; index < rounds; ++index)
        round(program, index);
    program.waitForDevice();
    return program.watched(1, framework);
}

std::vector<std::string_view> idsIn(const Run& run) {
    std::vector<std::string_view> ids;
    for (const Finding& finding : findingsOf(run))
        ids.push_back(finding.id);
    return ids;
}

double busyPercent(const Run& run) {
    return std::get<double>(metricNamed("gpu_busy_pct").read(run.segments.at(0)));
}

/// Launches, waits, events and pauses on up to four streams, in a mix of its own.
void playRandom(ScriptedProgram& program, unsigned seed) {
    std::mt19937 random(seed);
    const unsigned streams = 1 + random() % 4;
    const unsigned launchesInHundred = 30 + random() % 65;
    const unsigned mostMicros = 10U << (random() % 9);
    const unsigned kindsOfStep = 3 + random() % 4;
    for (std::uint64_t event = 0; event < 3; ++event)
        program.record(event, kFirst);
    for (int step = 0; step < 400; ++step) {
        const std::uint64_t stream = kFirst + random() % streams;
        const std::uint64_t event = random() % 3;
        const Nanos time = 1us * (1 + random() % mostMicros);
        switch (random() % 100 < launchesInHundred ? kindsOfStep : random() % kindsOfStep) {
        case 0: program.work(5 * time); break;
        case 1: program.waitForStream(stream); break;
        case 2: program.record(event, stream); break;
        case 3: kindsOfStep > 3 ? program.waitForEvent(event) : program.launch(stream, time); break;
        case 4: kindsOfStep > 4 ? program.awaitEvent(stream, event) : program.launch(stream, time); break;
        case 5: kindsOfStep > 5 ? program.waitForDevice() : program.launch(stream, time); break;
        default: program.launch(stream, time);
        }
    }
    program.waitForDevice();
}

} // namespace

TEST(SlowerCard, TheVerdictGivesNoLaunchTheTimeOfWhatWasQueuedBesideIt) {
    const auto verdictWith = [](Nanos behind) {
        return sentenceOf(judgeRun(repeated(1, [&](ScriptedProgram& program, int) {
            program.launch(kFirst, 600ms);
            program.launch(kFirst, behind, "other");
        })));
    };
    EXPECT_THAT(verdictWith(10us), HasSubstr("one launch ran for 600 ms"));
    EXPECT_THAT(verdictWith(200ms), HasSubstr("one launch, with the work queued beside it, ran for 800 ms"));
}

TEST(SlowerCard, ThePileIsNeverUnderThatOfTheSameProgramRunOnOne) {
    std::vector<double> overTruth;
    for (unsigned seed = 0; seed < 300; ++seed) {
        const double slower = std::pow(100, (seed % 20 + 1) / 20.0);
        ScriptedProgram here;
        ScriptedProgram there(slower);
        playRandom(here, seed);
        playRandom(there, seed);
        overTruth.push_back(ratio(judgeRun(here.watched(slower)).exposure.time.high, there.truePile()));
        EXPECT_GE(overTruth.back(), 0.9999) << "seed " << seed;
    }
    std::ranges::sort(overTruth);
    // This GPU finishes all streams' work in turn, which a wait for one of them cannot count on.
    EXPECT_LT(overTruth[overTruth.size() / 4], 1.05);
    EXPECT_LT(overTruth[overTruth.size() * 9 / 10], 2);
}

TEST(SlowerCard, ExposureNeverFallsAndNeverJumpsAsTheCardGetsSlower) {
    for (unsigned seed = 0; seed < 40; ++seed) {
        ScriptedProgram program;
        playRandom(program, seed);
        // No pile can grow by more than all of the program's work does.
        const double allWork = toMillis(program.watched().segments.at(0).figures.kernels.at(0).time.total);
        double slower = 1;
        double exposure = toMillis(judgeRun(program.watched()).exposure.time.expected);
        for (int step = -20; step <= 0; ++step) {
            const double last = std::exchange(slower, 1 + 99 * std::pow(2, step));
            const double before =
                std::exchange(exposure, toMillis(judgeRun(program.watched(slower)).exposure.time.expected));
            ASSERT_GE(exposure - before, -1e-3) << "seed " << seed << " at " << slower;
            ASSERT_LE(exposure - before, allWork * (slower - last) + 1e-3) << "seed " << seed << " at " << slower;
        }
    }
}

TEST(SlowerCard, TheSlowdownThatIsSurvivedReallyIs) {
    for (unsigned seed = 0; seed < 100; ++seed) {
        ScriptedProgram here;
        playRandom(here, seed);
        const JudgedWork work = judgeRun(here.watched()).work;
        for (const auto& [slowdown, line] :
             {std::pair{work.safeSlowdown.value(), 500ms}, {work.survivedSlowdown.value(), 2s}}) {
            ScriptedProgram there(slowdown);
            playRandom(there, seed);
            EXPECT_TRUE(slowdown < 1 || there.truePile() <= line + 100us) << "seed " << seed;
        }
    }
}

TEST(SlowerCard, EveryStreamsQueueCounts) {
    const auto pileOn = [](std::uint64_t streams) {
        ScriptedProgram program;
        for (std::uint64_t launch = 0; launch < 20'000; ++launch)
            program.launch(kFirst + launch % streams, 4us);
        return toMillis(judgeRun(program.watched(50)).exposure.time.high);
    };
    EXPECT_NEAR(pileOn(1), 1021 * 0.2, 0.5);
    EXPECT_NEAR(pileOn(8), 8 * 1021 * 0.2, 0.5);
    EXPECT_NEAR(pileOn(12), 8 * 1021 * 0.2, 0.5);
}

TEST(ProgramFigures, LeaveOutStartUpAndTearDownButNotALoopsOwnPauses) {
    ScriptedProgram program;
    program.launch(kFirst, 2us);
    program.work(400ms);
    program.copyAsync(kFirst, 100ms);
    program.work(300ms);
    for (int round = 0; round < 20; ++round)
        program.launch(kFirst, 10ms);
    program.work(900ms);
    program.copyAsync(kFirst, 10us);
    EXPECT_NEAR(busyPercent(program.watched()), 100, 0.1);
    EXPECT_THAT(idsIn(program.watched()), IsEmpty());

    const qs::Run pausing =
        repeated(100, [](ScriptedProgram& each, int) { each.launch(kFirst, 10ms), each.work(40ms); });
    EXPECT_NEAR(busyPercent(pausing), 25, 0.3);
}

TEST(SlowerCard, OnlyWhatHoldsTheLauncherBackEmptiesThePile) {
    const auto verdictWith = [](auto afterLaunch) {
        ScriptedProgram program;
        for (int round = 0; round < 200; ++round) {
            program.launch(kFirst, 2ms);
            program.record(1, kFirst);
            afterLaunch(program);
        }
        return judgeRun(program.watched(20)).verdict;
    };
    EXPECT_EQ(verdictWith([](ScriptedProgram& each) { each.waitForEvent(1), each.work(1ms); }), Verdict::Safe);
    EXPECT_EQ(verdictWith([](ScriptedProgram& each) { each.poll(kFirst, 30, 3ms); }), Verdict::Safe);
    EXPECT_EQ(verdictWith([](ScriptedProgram& each) { each.poll(kFirst, 2, 3ms); }), Verdict::AtRisk);
    EXPECT_EQ(verdictWith([](ScriptedProgram& each) { each.waitOnOtherThread(1), each.work(3ms); }), Verdict::AtRisk);
    EXPECT_EQ(verdictWith([](ScriptedProgram& each) { each.work(3ms), each.waitForStream(kSecond); }), Verdict::AtRisk);
}

TEST(ProgramVerdict, IsNotSafeWhereWorkMayBeMissing) {
    const auto verdictAfter = [](auto ending) {
        ScriptedProgram program;
        program.launchGraph(kFirst, 4, 1ms);
        ending(program);
        program.waitForDevice();
        return judgeRun(program.watched()).verdict;
    };
    EXPECT_EQ(verdictAfter([](ScriptedProgram&) {}), Verdict::Safe);
    EXPECT_EQ(verdictAfter([](ScriptedProgram& each) { each.addUnseen(1s); }), Verdict::CannotTell);
    EXPECT_EQ(verdictAfter([](ScriptedProgram& each) { each.dieAtOnce(); }), Verdict::CannotTell);
}

TEST(ProgramFigures, ALongMemsetCountsAsAKernelWould) {
    ScriptedProgram program;
    program.launch(kFirst, 1ms);
    program.memset(kFirst, 600ms);
    EXPECT_EQ(longestLaunchOf(program.watched().segments.at(0)).time.high, 600ms);
}

TEST(ProgramFigures, ALongLoopIsNoStartUpAndAStartUpsWaitsAreNotTheLoops) {
    const qs::Run copying = repeated(41, [](ScriptedProgram& each, int round) {
        round < 40 ? each.copyAsync(kFirst, 42ms) : each.launch(kFirst, 3ms);
        each.waitForDevice();
        each.work(12ms);
    });
    EXPECT_THAT(idsIn(copying), ElementsAre("copy-bound"));

    const qs::Run loading = repeated(100, [](ScriptedProgram& each, int round) {
        if (round == 0)
            each.copyAsync(kFirst, 400ms), each.waitForDevice(), each.work(500ms);
        each.launch(kFirst, 2ms);
        each.work(8ms);
    });
    EXPECT_THAT(findingsOf(loading).at(0).text(), HasSubstr("The CPU sets the pace: the thread waits for only 0%"));
}

TEST(ProgramFindings, GraphsThatAreQueuedAheadAreHealthy) {
    for (const int kernels : {500, 2000}) {
        const qs::Run run = repeated(100, [&](ScriptedProgram& each, int round) {
            each.launchGraph(kFirst, kernels, 2us, 1us);
            each.record(round % 2, kFirst);
            round > 0 ? each.waitForEvent((round - 1) % 2) : void();
        });
        EXPECT_THAT(idsIn(run), IsEmpty()) << kernels;
    }
    const qs::Run byTurns = repeated(20, [](ScriptedProgram& each, int) {
        each.launchGraph(kFirst, 10, 1ms), each.waitForDevice(), each.work(8ms);
    });
    EXPECT_THAT(findingsOf(byTurns).at(0).text(), HasSubstr("take turns"));
}

TEST(ProgramFigures, TheClocksErrorIsBoundedByWhatCausesWhat) {
    const qs::Run run = repeated(5, [](ScriptedProgram& each, int) { each.launch(kFirst, 1ms), each.waitForDevice(); });
    EXPECT_EQ(run.segments.at(0).figures.clockError, 8us);
    ScriptedProgram neverWaits;
    neverWaits.launch(kFirst, 1ms);
    EXPECT_EQ(neverWaits.watched().segments.at(0).figures.clockError, std::nullopt);
}

TEST(ProgramFigures, FailedCallsAreCountedByTheirError) {
    const qs::Run run = repeated(3, [](ScriptedProgram& each, int) { each.launch(kFirst, 1ms), each.fail(2); });
    const std::vector<CallFigures>& calls = run.segments.at(0).figures.program->calls;
    const auto failed = std::ranges::find(calls, CallRole::Failed, &CallFigures::role);
    ASSERT_NE(failed, calls.end());
    EXPECT_EQ(failed->error, 2U);
    EXPECT_EQ(failed->time.count, 3U);
}

TEST(ProgramFindings, OnlyAGapThatNothingExplainsIsHeld) {
    const auto before = [](auto cause) {
        return idsIn(repeated(20, [&](ScriptedProgram& each, int) {
            cause(each);
            each.launch(kFirst, 5ms);
            each.waitForDevice();
        }));
    };
    EXPECT_THAT(before([](ScriptedProgram& each) { each.holdNext(10ms); }), ElementsAre("held-in-driver"));
    EXPECT_THAT(before([](ScriptedProgram& each) { each.copyAsync(kFirst, 10ms); }), ElementsAre("copy-bound"));
    EXPECT_THAT(before([](ScriptedProgram& each) { each.copyAsync(kFirst, 3ms); }), IsEmpty());
    EXPECT_THAT(before([](ScriptedProgram& each) { each.hostFunction(kFirst, 10ms); }), ElementsAre("gpu-starved"));
    EXPECT_THAT(before([](ScriptedProgram& each) {
                    each.hostFunction(kSecond, 1ms);
                    each.record(1, kSecond);
                    each.awaitEvent(kFirst, 1);
                }),
                IsEmpty());
    EXPECT_THAT(before([](ScriptedProgram& each) { each.awaitEvent(kFirst, 99), each.holdNext(1ms); }), IsEmpty())
        << "an event of another process";
}

TEST(ProgramFindings, TheCureOfAStarvedGpuFitsItsCause) {
    const auto cureFor = [](Nanos kernel, Nanos cpu, bool waits, Framework framework = Framework::Cuda) {
        const auto round = [&](ScriptedProgram& each, int) {
            each.launch(kFirst, kernel);
            waits ? each.waitForDevice() : void();
            each.work(cpu);
        };
        const std::vector<Finding> findings = findingsOf(repeated(1s / (kernel + cpu), round, framework));
        return findings.size() == 1 ? findings.front().fix : std::to_string(findings.size()) + " findings";
    };
    EXPECT_THAT(cureFor(10ms, 10ms, true), HasSubstr("Two groups in flight"));
    EXPECT_THAT(cureFor(2ms, 20ms, true), HasSubstr("spread it over the cores"));
    EXPECT_THAT(cureFor(2ms, 20ms, false), HasSubstr("spread it over the cores"));
    EXPECT_THAT(cureFor(20us, 100us, false), HasSubstr("cudaGraphLaunch"));
    EXPECT_THAT(cureFor(20us, 100us, false, Framework::PyTorch), HasSubstr("torch.compile"));
    EXPECT_THAT(cureFor(10ms, 10ms, true, Framework::Jax), HasSubstr("block_until_ready"));
    EXPECT_THAT(cureFor(10ms, 10ms, true, Framework::CuPy), HasSubstr("cupy.cuda.Event"));
    EXPECT_EQ(cureFor(10ms, 9ms, false), "0 findings");
}

TEST(ProgramFindings, CostGrowsOnlyWhereItDoesSoForLikeLaunches) {
    const auto with = [](auto timeOf, auto blocksOf) {
        return idsIn(repeated(60, [&](ScriptedProgram& each, int round) {
            each.launch(kFirst, timeOf(round), "gemm", blocksOf(round));
            each.waitForDevice();
        }));
    };
    const auto same = [](int) { return 8; };
    EXPECT_THAT(with([](int round) { return 2ms + 100us * round; }, same), ElementsAre("cost-growing"));
    EXPECT_THAT(with([](int round) { return round < 25 ? 2ms : 9ms; }, same), IsEmpty());
    EXPECT_THAT(with([](int round) { return 2ms * (1 + round / 10); }, [](int round) { return 64 - round / 10; }),
                IsEmpty());
}

} // namespace qs::test
