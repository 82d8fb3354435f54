#include "core/analysis/findings/finding.hpp"
#include "tests/support/scripted_program.hpp"

#include <gmock/gmock.h>

namespace qs::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// Two blocks of this size fit a multiprocessor, whatever the card.
LaunchShape inWaves(double waves) {
    return LaunchShape::of({static_cast<std::uint32_t>(waves * 2 * ScriptedProgram::kMultiprocessors), 1, 1},
                           {1024, 1, 1}, 32, 0);
}

Finding findingOfOneSecondIn(const std::string& kernel, const LaunchShape& shape,
                             Framework framework = Framework::Cuda) {
    ScriptedProgram program;
    program.launch(1, 1s, kernel, shape);
    program.waitForDevice();
    return findingsOf(program.watched(1, framework)).at(0);
}

} // namespace

TEST(KernelCure, ShortBlocksAreLaunchedInWholeWaves) {
    const Finding finding = findingOfOneSecondIn("void paint<3>(float*)", inWaves(1010));
    EXPECT_THAT(finding.cause, HasSubstr("202,000 blocks of 1,024 threads"));
    EXPECT_THAT(finding.cure, HasSubstr("launch 10,000 at a time"));
    EXPECT_THAT(finding.fix, AllOf(HasSubstr("__global__ void paint("), HasSubstr("paint<<<"), HasSubstr("= 10000;")));
}

TEST(KernelCure, AWaveThatIsSafeByItselfNeedsNoLoopSplit) {
    EXPECT_THAT(findingOfOneSecondIn("paint(float*)", inWaves(10)).cure,
                HasSubstr("launch 200 at a time, which take about 100 ms"));
}

TEST(KernelCure, LongThreadsHaveTheirLoopSplitHoweverManyBlocksThereAre) {
    for (const double waves : {0.05, 1.0, 4.0}) {
        const Finding finding = findingOfOneSecondIn("search(int*)", inWaves(waves));
        EXPECT_THAT(finding.cure, AllOf(HasSubstr("Split its outer loop"), HasSubstr("20 launches"))) << waves;
        EXPECT_THAT(finding.fix, Not(HasSubstr("blocksPerLaunch"))) << waves;
    }
}

TEST(KernelCure, APartThatAHugeGridMakesLongIsNotBlamedOnOneBlock) {
    const auto findingsWith = [](const LaunchShape& shape) {
        ScriptedProgram program;
        program.launch(1, 50ms, "paint(float*)", shape);
        program.waitForDevice();
        qs::Run run = program.watched();
        Segment& segment = run.segments.at(0);
        segment.plan.settings.steering = Steering{.chunk = 1ms};
        run.state.steering.emplace().kernels.push_back(
            {.kernel = segment.figures.kernels.at(0).kernel, .splitLaunches = 1, .leastPart = 49ms});
        std::string causes;
        for (const Finding& finding : findingsOf(run))
            causes += finding.cause;
        return causes;
    };
    EXPECT_THAT(findingsWith(inWaves(1)), HasSubstr("One block of paint"));
    EXPECT_THAT(findingsWith(inWaves(250'000)),
                AllOf(HasSubstr("pass over a grid of 50,000,000 blocks"), Not(HasSubstr("One block"))));
}

TEST(KernelCure, NumbasKernelGoesByItsAuthorsNameAndIsCuredInPython) {
    const Finding finding =
        findingOfOneSecondIn("_ZN8__main__6searchB2v1B4cw51E5ArrayIxLi1E1C7mutable7alignedEx", inWaves(1));
    EXPECT_THAT(finding.cause, HasSubstr("Kernel search,"));
    EXPECT_THAT(finding.fix, AllOf(HasSubstr("def search(first, end)"), HasSubstr("cuda.synchronize()")));
}

TEST(KernelCure, ALibrarysKernelHasItsInputSliced) {
    const Finding attention =
        findingOfOneSecondIn("void pytorch_flash::flash_fwd_kernel<64>(Params)", inWaves(100), Framework::PyTorch);
    EXPECT_THAT(attention.cure, AllOf(HasSubstr("slice its input"), HasSubstr("20 slices")));
    EXPECT_THAT(attention.fix, HasSubstr("query.chunk(20"));
    EXPECT_THAT(findingOfOneSecondIn("ampere_sgemm_128x64_nn", inWaves(100)).fix, HasSubstr("slices = 20;"));
    EXPECT_THAT(findingOfOneSecondIn("my_extension(float*)", inWaves(100), Framework::PyTorch).fix,
                HasSubstr("my_extension<<<"));
}

} // namespace qs::test
