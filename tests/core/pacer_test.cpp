#include "tests/support/pacer_model.hpp"
#include "tests/support/virtual_run.hpp"

#include <queuescope/pacer.hpp>

#include <gtest/gtest.h>

namespace qs::test {

TEST(Pacer, KeepsThroughputAndShortChunksOnEveryCostProfile) {
    for (const CostProfile& profile : costProfiles()) {
        for (const double item : {1e-12, 1e-9, 1e-6, 1e-4}) {
            const ModelResult result = runModel(pacerSizer(), profile, item);
            EXPECT_GE(result.throughput, 0.97) << profile.name << " " << item;
            EXPECT_LE(result.overlongShare, 0.03) << profile.name << " " << item;
        }
    }
}

TEST(Pacer, OnSteadyCostTheMedianChunkIsNearTheTarget) {
    for (const double item : {1e-12, 1e-7, 1e-3, 2.2e-3, 3.4e-3, 5e-3, 9e-3})
        EXPECT_NEAR(runModel(pacerSizer(), costProfiles().front(), item).medianChunk, 0.9, 0.2) << item;
}

TEST(Pacer, FillsAWaveThatTakesLongerThanTheTarget) {
    for (const CostProfile& profile : {costProfiles().front(), costProfiles().back()})
        for (const std::uint64_t wave : {7U, 1056U, 270336U})
            for (const double waveTime : {0.009, 0.015, 0.1})
                EXPECT_NEAR(static_cast<double>(
                                runModel(pacerSizer(), profile, waveTime / static_cast<double>(wave), wave).lastSize) /
                                static_cast<double>(wave),
                            0.995, 0.0051)
                    << profile.name << " " << wave << " " << waveTime;
}

TEST(Pacer, StartsTinyGrowsTwofoldAndShrinksAtOnce) {
    queuescope::Pacer pacer(10ms);
    std::uint64_t last = pacer.next();
    EXPECT_EQ(last, 1U);
    for (int launch = 0; launch < 60; ++launch) {
        pacer.done(last, 1us * last);
        EXPECT_LE(pacer.next(), 2 * last);
        last = pacer.next();
    }
    pacer.done(last, 10us * last);
    EXPECT_LE(pacer.next(), last / 9);
}

TEST(Pacer, KeepsToItsLimitsWhateverItIsTold) {
    queuescope::Pacer pacer(10ms, {100, 5000, 32});
    for (const double seconds : std::initializer_list<double>{1e-9, 0, -1, NAN, INFINITY, 1e9, 0.02, 1e-3}) {
        for (int launch = 0; launch < 40; ++launch) {
            const std::uint64_t items = pacer.next();
            ASSERT_TRUE(items >= 128 && items <= 4992 && items % 32 == 0) << items;
            pacer.done(items, std::chrono::duration<double>(seconds));
        }
    }
    EXPECT_THROW(queuescope::Pacer(0ms), std::invalid_argument);
    EXPECT_THROW(queuescope::Pacer(10ms, {33, 63, 32}), std::invalid_argument);
}

TEST(Pacer, InTheEngineItFollowsAGrowingCost) {
    const VirtualRun result("server", "workload=growing chunk=auto:10ms sync=event ahead=1 duration=2s");
    const std::vector<TimedLaunch> launches = result.launches();
    EXPECT_EQ(launches.front().items, 1U);
    EXPECT_GT(launches[80].items, 2 * launches.back().items);
    EXPECT_NEAR(toMillis(result.figures().gpu->p50), 8.5, 1.5);
    EXPECT_LT(result.figures().gpu->max, 11ms);
}

} // namespace qs::test
