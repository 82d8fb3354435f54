#include "core/scheduler/wait_predictor.hpp"

#include <gtest/gtest.h>

#include <functional>
#include <random>

namespace qs::test {
namespace {

struct SleepCost {
    double speed = 0;
    double cpu = 0;
};

/// Against waits that only spin, on a clock of the test's own. A sleep ends 40 to 70 µs late and costs 15 µs of CPU.
/// The kernels' timings give this share of each wait.
SleepCost costOf(const std::function<Nanos(int)>& workOf, double foreseen = 0) {
    std::mt19937 random(5);
    scheduler::WaitPredictor predictor;
    Nanos work{};
    Nanos wall{};
    Nanos cpu{};
    for (int wait = 0; wait < 500; ++wait) {
        const Nanos ends = workOf(wait);
        Nanos now{};
        Nanos lastBusy{};
        while (now < ends) {
            lastBusy = now;
            const Nanos sleep = predictor.sleepAt(now, 64us, scaled(ends, foreseen));
            now += sleep > 0ns ? sleep + 1us * static_cast<int>(40 + random() % 31) : 2us;
            cpu += sleep > 0ns ? 15us : 2us;
        }
        predictor.ended(lastBusy, now);
        work += ends;
        wall += now;
    }
    return {ratio(work, wall), ratio(cpu, wall)};
}

} // namespace

TEST(WaitPredictor, ASteadyWaitKeepsItsSpeedForLittleCpu) {
    for (const Nanos work : {2ms, 25ms, 300ms}) {
        const SleepCost cost = costOf([&](int wait) { return work + 1us * (wait * 7 % 10); });
        EXPECT_GT(cost.speed, 0.995) << work.count();
        EXPECT_LT(cost.cpu, 0.06) << work.count();
    }
}

TEST(WaitPredictor, AStallAmongSteadyWaitsIsSleptThrough) {
    EXPECT_LT(costOf([](int wait) { return wait % 50 == 49 ? Nanos(1s) : Nanos(2ms); }).cpu, 0.03);
}

TEST(WaitPredictor, AWaitThatChangesCostsLittleSpeed) {
    EXPECT_GT(costOf([](int wait) { return wait % 2 == 0 ? Nanos(20ms) : Nanos(20us); }).speed, 0.96);
    EXPECT_GT(costOf([](int wait) { return wait < 5 ? Nanos(20ms) : Nanos(200us); }).speed, 0.93);
    EXPECT_GT(costOf([](int wait) { return 1ms * (1 + wait * 37 % 50); }).speed, 0.95);
    EXPECT_EQ(costOf([](int) { return 20us; }).speed, 1);
}

TEST(WaitPredictor, AWaitThatOnlyTheTimingsForeseeEndsSooner) {
    const auto irregular = [](int wait) { return wait % 2 == 0 ? Nanos(20us) : 1ms * (20 + wait * 37 % 50); };
    const SleepCost foreseen = costOf(irregular, 1.1);
    EXPECT_LT(1 - foreseen.speed, (1 - costOf(irregular).speed) / 2);
    EXPECT_LT(foreseen.cpu, 0.08);
}

TEST(ShortSleeps, ServeOnlyShortWaitsAndOnlyWhereTheyAreCheap) {
    const auto suitAfter = [](Nanos cpuEach) {
        scheduler::ShortSleeps sleeps;
        for (int wait = 0; wait < 50; ++wait)
            sleeps.slept(2ms, wait == 10 ? 1ms : cpuEach);
        return sleeps.suits(2ms, 55us);
    };
    EXPECT_TRUE(suitAfter(50us)) << "one interruption does not end them";
    EXPECT_FALSE(suitAfter(200us));
    EXPECT_FALSE(scheduler::ShortSleeps().suits(20ms, 55us));
    EXPECT_FALSE(scheduler::ShortSleeps().suits(2ms, 500us)) << "as with the timers of Windows";
}

} // namespace qs::test
