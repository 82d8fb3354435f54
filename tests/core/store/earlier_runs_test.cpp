#include "core/store/format/earlier_runs.hpp"

#include <gmock/gmock.h>

namespace qs::test {

TEST(EarlierRuns, CpuTimeThatWasReadLateIsSpreadOverTheTimeInWhichItWasUsed) {
    qs::Run run;
    run.state.program.emplace();
    run.segments.emplace_back();
    // One core throughout, as a release whose flush blocked for a second recorded it.
    run.counters.at(static_cast<std::size_t>(CounterKind::CpuPercent)) = {
        {{0ms, 100ms}, 100}, {{100ms, 200ms}, 1100}, {{200ms, 1300ms}, 100.0 / 11}};
    bringUpToDate(run);
    const std::vector<Counter>& cpu = run.counter(CounterKind::CpuPercent);
    EXPECT_THAT(cpu, testing::Each(testing::Field(&Counter::value, testing::DoubleNear(100, 0.01))));
    EXPECT_EQ(cpu.back().window.end, 1300ms);
}

} // namespace qs::test
