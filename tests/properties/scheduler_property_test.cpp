// Random programs against the scheduler, in virtual time. Each is set against the same program by itself.

#include "tests/properties/program_run.hpp"
#include "tests/properties/seeds.hpp"

#include <gmock/gmock.h>

#include <map>

namespace qs::test {
namespace {

struct Tried {
    unsigned programs = 0; ///< Those that end by themselves.
    unsigned parts = 0;
    unsigned steppedAside = 0;
    std::map<std::string, unsigned> faults; ///< With the first seed of each.
};

Tried tryPrograms(Steered steered, unsigned firstSeed, unsigned programs) {
    Tried tried;
    for (unsigned seed = firstSeed; tried.programs < programs; ++seed) {
        const RandomProgram program = randomProgram(seed);
        const ProgramOutcome alone = runProgram(program, Steered::No, seed);
        EXPECT_EQ(alone.fault, "") << "The model itself breaks a promise, with seed " << seed;
        if (!alone.ended)
            continue;
        const ProgramOutcome outcome = runProgram(program, steered, seed);
        ++tried.programs;
        tried.parts += outcome.parts;
        tried.steppedAside += outcome.steppedAside;
        if (!outcome.ended || !outcome.fault.empty())
            tried.faults.try_emplace(outcome.fault.empty() ? "it hangs" : outcome.fault, seed);
    }
    return tried;
}

struct SchedulerProperty : testing::TestWithParam<unsigned> {};

TEST_P(SchedulerProperty, AProgramEndsIfItDidAndEachCallCoversTheSameWork) {
    const unsigned programs = 1000 * static_cast<unsigned>(seedsToRun(40).size());
    const Tried tried = tryPrograms(Steered::Yes, 1'000'000 * GetParam(), programs);
    EXPECT_THAT(tried.faults, testing::IsEmpty());
    EXPECT_GT(tried.parts, 5 * programs);
    EXPECT_GT(tried.steppedAside, programs / 10);
}

INSTANTIATE_TEST_SUITE_P(Seeds, SchedulerProperty, testing::Range(0U, 4U));

TEST(SchedulerProperties, HoldInCasesThatFewProgramsMeet) {
    // A gate beside another context's held wait, and urgent work behind a kernel that polls unseen.
    for (const unsigned seed : {3'001'151U, 3'031'797U})
        EXPECT_THAT(tryPrograms(Steered::Yes, seed, 1).faults, testing::IsEmpty());
}

TEST(SchedulerProperties, AShareIsKeptWhateverTheKernels) {

    for (const double share : {0.25, 0.5, 0.8}) {
        for (const Nanos time : std::initializer_list<Nanos>{300us, 3ms, 40ms, 300ms}) {
            for (const unsigned variant : {0U, 1U, 2U, 3U}) {
                const bool hasCopy = (variant & 1U) != 0;
                const bool waits = (variant & 2U) != 0;
                RandomProgram program{.streams = {{.isLegacy = true}},
                                      .kernels = {{}, {.hasCopy = hasCopy}},
                                      .threads = {{}},
                                      .queueSlots = 1021,
                                      .share = share,
                                      .sleepsInWaits = false};
                for (Nanos work{}; work < 3s; work += time) {
                    program.threads[0].push_back({ProgramStep::Kind::Launch, 0, 1, time});
                    if (waits)
                        program.threads[0].push_back({ProgramStep::Kind::StreamWait});
                }
                // The last turn's rest is taken only by work that follows it.
                program.threads[0].insert(program.threads[0].end(),
                                          {{ProgramStep::Kind::StreamWait}, {ProgramStep::Kind::Launch, 0, 1, 1us}});
                const ProgramOutcome outcome = runProgram(program, Steered::Yes, variant);
                EXPECT_EQ(outcome.fault, "");
                EXPECT_NEAR(ratio(outcome.busy, outcome.length), share, 0.02)
                    << time.count() << " ns, variant " << variant;
            }
        }
    }
}

TEST(SchedulerProperties, FailWhenARuleIsTakenOut) {
    for (const auto& [steered, fault] : std::map<Steered, std::string>{
             {Steered::WithoutParts, "a launch ran long, and nothing says why"},
             {Steered::WithoutMemoryOfShortKernels, "a short kernel did not run as it was shipped"},
             {Steered::WithoutHoldingLaterCalls, "work started before earlier work had ended"},
             {Steered::WithoutSteppingAside, "it hangs"},
             {Steered::TrustingUnreadCode, "it hangs"},
             {Steered::LoadingAtAnyTime, "it hangs"},
             {Steered::SleepingUnannounced, "it hangs"}})
        EXPECT_THAT(tryPrograms(steered, 0, 1000).faults, testing::Contains(testing::Key(fault)))
            << static_cast<int>(steered);
}

} // namespace
} // namespace qs::test
