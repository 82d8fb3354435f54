// Sets the copies of kernels that each try one thing against the originals, on a real GPU.

#include "tests/pausing/harness.hpp"
#include "tests/pausing/toolkit.hpp"

#include <gmock/gmock.h>

#include <random>

namespace qs::test {
namespace {

struct Feature {
    std::string kernel;
    unsigned blocks = 1;
    unsigned threads = 256;
    unsigned turns = 100;
    bool takesAllShared = false;
    unsigned rows = 1;
    unsigned layers = 1;
};

struct FeatureOnGpu : testing::TestWithParam<Feature> {
    void SetUp() override {
        if (unguardedGpu() == nullptr)
            GTEST_SKIP() << "Needs an NVIDIA GPU with no watchdog.";
    }

    static const OriginalModule& module() {
        static const std::string flags = "-arch " + gpuArchitecture();
        static const std::string ptx = compileToPtx(builtFile("programs/pausing_features.cu"), flags);
        static const OriginalModule& loaded = *new OriginalModule(ptx, assemble(ptx, flags));
        return loaded;
    }

    /// Runs the original, or its copy if `pausing` is given.
    std::vector<unsigned> outputOf(Feature feature, const std::optional<Pausing>& pausing = {}) {
        const Driver& gpu = *unguardedGpu();
        const std::size_t words = std::size_t{feature.blocks} * feature.rows * feature.layers * feature.threads + 8192;
        const DeviceBuffer output(gpu, words * sizeof(unsigned));
        output.clear();
        CUdeviceptr address = output.address();
        const int mostShared = gpu.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 0);
        const KernelLaunch launch{{feature.blocks, feature.rows, feature.layers},
                                  {feature.threads, 1, 1},
                                  {&address, &feature.turns},
                                  feature.takesAllShared ? static_cast<unsigned>(mostShared) : 0};
        if (pausing)
            parts = LoadedCopy(module(), feature.kernel, module().copyOf(feature.kernel, {24}))
                        .run(launch, *pausing)
                        .parts.size();
        else
            module().run(feature.kernel, launch);
        return downloaded<unsigned>(address, words);
    }

    const Pausing atOnce{[] { return 0ns; }};
    std::size_t parts = 0;
};

TEST_P(FeatureOnGpu, TheCopyGivesTheSameOutput) {
    const std::vector<unsigned> wanted = outputOf(GetParam());
    EXPECT_THAT(wanted, testing::Contains(testing::Ne(0U)));
    EXPECT_TRUE(outputOf(GetParam(), atOnce) == wanted);
    EXPECT_GT(parts, 1U);
    EXPECT_TRUE(outputOf(GetParam(), Pausing{[] { return 30us; }}) == wanted);
    EXPECT_TRUE(outputOf(GetParam(), Pausing{[] { return Nanos(ptx::kNoDeadline); }}) == wanted);
    EXPECT_EQ(parts, 1U);
}

INSTANTIATE_TEST_SUITE_P(
    Each, FeatureOnGpu,
    testing::Values(Feature{"allStaticShared", 700}, Feature{"allDynamicShared", 150, 1024, 100, true},
                    Feature{"allRegisters", 300, 1024}, Feature{"noLoops", 100'000}, Feature{"lockstepSum", 5},
                    Feature{"chainOfBlocks", 6000, 32}, Feature{"takesWork", 3}, Feature{"countsCycles", 3000},
                    Feature{"namedBarriers", 4}, Feature{"matrixProducts", 2}, Feature{"halves", 2},
                    Feature{"deepRecursion", 2}, Feature{"carriedProduct", 2}),
    [](const auto& feature) { return feature.param.kernel; });

TEST_F(FeatureOnGpu, EachBlockRunsOnceInItsTruePlaceOnAnyWindow) {
    std::mt19937 random(1);
    for (const ptx::Grid& grid : {ptx::Grid{30'011, 1, 1},
                                  {1, 30'011, 1},
                                  {1, 1, 30'011},
                                  {7001, 5, 1},
                                  {173, 181, 1},
                                  {3, 5, 2003},
                                  {31, 29, 37},
                                  {5003, 2, 3}}) {
        const Feature feature{"tellsItsPlace", grid[0], 128, 5000, false, grid[1], grid[2]};
        const std::vector<unsigned> wanted = outputOf(feature);
        for (const unsigned wave : {7U, 200U, UINT_MAX}) {
            const Pausing pausing{.budget = [&] { return 1us * (random() % 60); }, .firstWave = wave, .spareWaves = 1};
            EXPECT_TRUE(outputOf(feature, pausing) == wanted) << testing::PrintToString(grid) << wave;
            EXPECT_GT(parts, 2U);
        }
    }
}

TEST_F(FeatureOnGpu, AWindowThatStopsShortKeepsADeadline) {
    const Feature feature{"awaitsLastBlock", 60'000, 32};
    bool isFirst = true;
    const Pausing pausing{.budget = [&] { return std::exchange(isFirst, false) ? 0ns : Nanos(ptx::kNoDeadline); },
                          .spareWaves = 1};
    EXPECT_TRUE(outputOf(feature, pausing) == outputOf(feature));
    EXPECT_GT(parts, 2U);
}

TEST_F(FeatureOnGpu, TheCopySeesAFullBankOfConstantsAndAManagedVariable) {
    const CUdeviceptr total = module().variable("managedTotal").first;
    for (const unsigned filling : {3U, 11U}) {
        upload(module().variable("fullBank").first, std::vector<unsigned>(16384, filling));
        upload(total, std::vector{0U});
        const std::vector<unsigned> wanted = outputOf({"allConstants"});
        const unsigned once = downloaded<unsigned>(total, 1).front();
        EXPECT_TRUE(outputOf({"allConstants"}, atOnce) == wanted);
        EXPECT_EQ(downloaded<unsigned>(total, 1).front(), 2 * once);
    }
}

TEST_F(FeatureOnGpu, TheCopyAndTheOriginalShareTheHeapAndStaticVariables) {
    const Feature list{"growsList", 2, 32};
    EXPECT_EQ(outputOf(list)[40], 1U);
    EXPECT_EQ(outputOf(list, atOnce)[40], 2U);
    EXPECT_EQ(outputOf(list)[40], 3U);
}

TEST_F(FeatureOnGpu, TheLanesOfAWarpStayInTheSameIterationOfAnOuterLoop) {
    constexpr std::size_t kRounds = 10;
    const std::vector<unsigned> times = outputOf({"raggedNest", 1, 32, 1000 * kRounds}, atOnce);
    EXPECT_GT(parts, 2 * kRounds);
    // Odd and even lanes end an iteration in different parts. No lane may end the next one before both have.
    for (std::size_t round = 2; round < kRounds; ++round)
        for (const std::size_t lane : {0U, 1U})
            EXPECT_GT(static_cast<int>(times[32 * round + lane] - times[32 * (round - 1) + 1 - lane]), 0) << round;
}

TEST_F(FeatureOnGpu, AFailedAssertionNamesTheTrueBlock) {
    // The failure ends CUDA in its process.
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const auto fail = [&] {
        try {
            outputOf({"failsInOneBlock", 50}, Pausing{atOnce.budget, 4});
        } catch (const CudaError& error) {
            std::_Exit(error.result() == CUDA_ERROR_ASSERT ? 0 : 1);
        }
    };
    EXPECT_EXIT(fail(), testing::ExitedWithCode(0), R"(block: \[37,0,0\], thread: \[5,0,0\])");
}

} // namespace
} // namespace qs::test
