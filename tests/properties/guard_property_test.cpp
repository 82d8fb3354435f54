#include "core/analysis/verdict/verdict.hpp"
#include "core/gpu/sync/sync_mode.hpp"
#include "core/gpu/workloads/workload.hpp"
#include "core/model/forms/text_form.hpp"
#include "tests/properties/seeds.hpp"
#include "tests/support/files.hpp"
#include "tests/support/virtual_run.hpp"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

namespace qs::test {
namespace {

constexpr int kCasesPerShard = 2500;

int between(int least, int most) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
}
bool oneIn(int cases) {
    return between(1, cases) == cases;
}
double logBetween(double least, double most) {
    return least * std::pow(most / least, between(0, 1000) / 1000.0);
}
Nanos logBetween(Nanos least, Nanos most) {
    return 1us * std::llround(logBetween(toMicros(least), toMicros(most)));
}

template <class List>
auto anyOf(const List& list) {
    return list[static_cast<std::size_t>(between(0, static_cast<int>(list.size()) - 1))];
}

Profile withLinux(Profile pc) {
    pc.system = SimSystem::Linux;
    pc.batchLaunches = 1;
    pc.watchdog = 5s;
    return pc;
}

Profile anyPc(bool withDrops) {
    static const Profile desktop = loadProfile("desktop");
    Profile pc = desktop;
    pc.seed = static_cast<unsigned>(between(1, 1'000'000));
    pc.slowdown = logBetween(0.5, 60);
    pc.multiprocessors = static_cast<unsigned>(between(2, 132));
    // A card's speed and its size go together: no multiprocessor is over four times slower than the server's.
    pc.slowdown = std::min(pc.slowdown, 4.0 * 132 / pc.multiprocessors);
    pc.batchLaunches = static_cast<unsigned>(logBetween(1, 1000));
    pc.queueLaunches = anyOf(std::array{255U, 1021U, 4093U});
    pc.watchdog = oneIn(4) ? 1s : 2s;
    if (oneIn(8))
        pc = withLinux(pc);
    if (withDrops && oneIn(2)) {
        pc.battery = true;
        pc.dropFactor = oneIn(2) ? 30 : logBetween(1, 30);
        pc.dropAfter = 1ms * between(0, 2500);
        pc.dropFor = logBetween(10ms, 20s);
        pc.dropEvery = oneIn(2) ? 0s : pc.dropFor * 2;
        pc.coldFactor = logBetween(1, 25);
    }
    return pc;
}

Settings anySettings() {
    Settings settings;
    settings.workload = anyOf(workloads())->name;
    settings.sync = anyOf(syncModes()).name;
    settings.chunk = oneIn(4) ? Chunk(static_cast<std::uint64_t>(logBetween(1, 1e11)))
                              : Chunk(logBetween(oneIn(10) ? 10us : 1ms, 4s));
    settings.syncEvery = oneIn(3) ? std::nullopt : std::optional(static_cast<std::uint64_t>(logBetween(1, 2000)));
    settings.ahead = oneIn(3) ? static_cast<std::uint32_t>(between(1, 8)) : 0;
    settings.streams = oneIn(4) ? static_cast<std::uint32_t>(logBetween(2, 16)) : 1;
    settings.flush = oneIn(4) ? anyOf(std::array{Flush::Stream, Flush::Event}) : Flush::None;
    settings.pause = oneIn(5) ? logBetween(100us, 300ms) : 0ns;
    settings.graph = oneIn(5);
    settings.cpuLoad = oneIn(8) ? 16 : 0;
    settings.launches = 3000;
    return settings;
}

void check(int seed, int cases, const std::function<void()>& property) {
    rc::detail::TestParams parameters;
    parameters.seed = static_cast<std::uint64_t>(seed);
    parameters.maxSuccess = cases;
    parameters.maxDiscardRatio = 30;
    const auto result = rc::detail::checkTestable(property, rc::detail::TestMetadata{}, parameters);
    std::ostringstream report;
    rc::detail::printResultMessage(result, report);
    EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << report.str();
}

bool tripsWatchdog(bool unguarded, const std::string& kernel = {}) {
    const Profile pc = anyPc(true);
    const auto settings = [&] {
        Settings chosen = anySettings();
        chosen.unguarded = unguarded;
        chosen.kernel = kernel;
        RC_LOG() << toText(chosen) << "\n";
        return chosen;
    };
    const Settings first = settings();
    std::vector<Move> moves;
    Nanos at{};
    for (int count = between(0, 2); count > 0; --count)
        moves.push_back({at += logBetween(5ms, 2s), settings()});
    moves.push_back({at + 3s});
    const VirtualRun result(pc, first, moves);
    if (!unguarded) {
        RC_ASSERT(!result.failure);
        RC_ASSERT(result.run.state.lostRecords == 0U);
        RC_ASSERT(toSeconds(result.longestBatch) < toSeconds(pc.watchdog) * 0.75);
    }
    return result.watchdogTripped;
}

/// A graph replays the same items, so graphs of different lengths do different work.
double throughputOf(const qs::Run& run) {
    double work = 0;
    for (const Segment& segment : run.segments)
        work += segment.close.value().workDone;
    return work / toSeconds(run.segments.back().end - run.segments[0].plan.begin);
}

/// Discards settings that are not judged safe.
double throughputKept(const Profile& pc, Settings settings) {
    settings.launches = 1;
    settings.cpuLoad = 0; // Its random time slices would differ between the two runs.
    const VirtualRun probe(pc, settings);
    const SegmentPlan& plan = probe.run.segments.at(0).plan;
    // In items, so that both runs do the same work.
    settings.chunk = plan.items;
    // Long enough that one late wake-up is not several percent of the whole.
    const Nanos each = plan.predicted + settings.pause + 1us;
    settings.launches = std::clamp<std::int64_t>(100ms / each, each > 100ms ? 50 : 200, 20000);
    RC_LOG() << toText(settings) << "\n";
    const VirtualRun guarded(pc, settings);
    RC_PRE(judgeRun(guarded.run).verdict == Verdict::Safe);
    RC_PRE(toMillis(guarded.run.segments.back().end - guarded.run.segments[0].plan.begin) > 60);
    settings.unguarded = true;
    const VirtualRun unguarded(pc, settings);

    const double kept = throughputOf(guarded.run) / throughputOf(unguarded.run);
    RC_LOG() << guarded.figures().guardWaits.count << " guard waits in "
             << toMillis(guarded.run.segments[0].span().length()) << " ms\n";
    RC_ASSERT(kept >= 0.95);
    RC_ASSERT(toSeconds(unguarded.longestBatch) <= toSeconds(pc.watchdog) / 4 * 1.05);
    return kept;
}

} // namespace

class GuardProperty : public testing::TestWithParam<unsigned> {};

TEST_P(GuardProperty, TheWatchdogNeverTrips) {
    check(GetParam(), kCasesPerShard, [] { RC_ASSERT_FALSE(tripsWatchdog(false)); });
}

INSTANTIATE_TEST_SUITE_P(Seeds, GuardProperty, testing::ValuesIn(seedsToRun(4)));

TEST(GuardOn, NorDoesItTripOnAUsersKernel) {
    check(8, 1000, [] {
        const std::string cost = fmt::format(R"("simulated_item_us": {:f}, "simulated_growth": {:f})",
                                             logBetween(0.01, 20), logBetween(1, 10));
        RC_LOG() << cost << "\n";
        RC_ASSERT_FALSE(tripsWatchdog(false, kernelWith(cost)));
    });
}

TEST(GuardOff, TheSameCasesTripTheWatchdog) {
    int trips = 0;
    check(1, 500, [&] { trips += tripsWatchdog(true) ? 1 : 0; });
    std::cout << trips << " of 500 unguarded cases tripped the watchdog\n";
    EXPECT_GT(trips, 25);
}

TEST(GuardOn, ARunThatEndsByTheClockIsSafeOnlyIfItIsSoWithoutTheGuard) {
    check(7, 1000, [] {
        const Profile pc = anyPc(false);
        Settings settings = anySettings();
        settings.launches.reset();
        settings.duration = logBetween(10ms, 2s);
        RC_LOG() << toText(settings) << "\n";
        RC_PRE(judgeRun(VirtualRun(pc, settings).run).verdict == Verdict::Safe);
        settings.unguarded = true;
        RC_ASSERT(toSeconds(VirtualRun(pc, settings).longestBatch) <= toSeconds(pc.watchdog) / 4 * 1.05);
    });
}

TEST(GuardCost, SafeSettingsKeepTheirThroughputAndAreTrulySafe) {
    double worst = 1;
    check(5, 500, [&] {
        const Profile pc = anyPc(false);
        worst = std::min(worst, throughputKept(pc, anySettings()));
    });
    std::cout << "The worst safe setting kept " << 100 * worst << "% of its unguarded throughput\n";
}

TEST(GuardCost, SoDoThoseAtTheEdgeOfTheBudgetOnSeveralStreams) {
    double worst = 1;
    check(6, 1000, [&] {
        const Profile pc = oneIn(2) ? withLinux(anyPc(false)) : anyPc(false);
        Settings settings = anySettings();
        settings.workload = oneIn(2) ? "timer" : settings.workload;
        settings.streams = static_cast<std::uint32_t>(logBetween(2, 16));
        settings.graph = oneIn(2);
        const double inFlight = pc.system == SimSystem::Linux
                                    ? logBetween(1, 300)
                                    : static_cast<double>(settings.syncEvery.value_or(200) * (settings.ahead + 1));
        // No closer than the GPU's clock can tell.
        settings.chunk = scaled(pc.watchdog / 4, (1 - logBetween(0.005, 0.5)) / inFlight);
        worst = std::min(worst, throughputKept(pc, settings));
    });
    std::cout << "The worst safe setting kept " << 100 * worst << "% of its unguarded throughput\n";
}

} // namespace qs::test
