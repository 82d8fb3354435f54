// Moments too brief for the random programs of tests/properties to meet.

#include "core/scheduler/scheduler.hpp"

#include <gtest/gtest.h>

#include <set>

namespace qs::scheduler {
namespace {

/// A GPU that says what the test has set.
class SchedulerRace : public testing::Test, public Gpu {
protected:
    SchedulerRace() { scheduler.setLimits({.chunk = 10ms, .watchdog = 2s, .longestBudget = 1s, .queueSlots = 1000}); }

    static Call callOf(CallKind kind, ThreadId thread) {
        return {.kind = kind, .thread = thread, .context = 1, .stream = {7}};
    }

    void launchFirstPart() {
        OpenCall call{callOf(CallKind::Work, 1)};
        call.work = {.identity = 1, .hasCopy = true};
        scheduler.arrive(call, 1s);
        ASSERT_NE(scheduler.decide(call, 1s).launch, 0U);
        scheduler.finish(call, CallResult::Succeeded, 0, 1s);
        streamState = StreamState::Busy;
    }

    StreamFacts factsOfStream(const Call& call) override { return {call.context}; }
    StreamState stateOf(StreamId /*stream*/, ContextId context) override {
        askedAbout.insert(context);
        return streamState;
    }
    bool isReached(EventHandle /*event*/, ContextId context) override {
        askedAbout.insert(context);
        return true;
    }
    void releaseEvent(EventHandle /*event*/, ContextId /*context*/) override {}
    Readiness readinessFor(const Call& /*launch*/) override { return Readiness::Ready; }
    PartState newestPartOf(LaunchId /*launch*/) override { return part; }
    void setBudget(LaunchId /*launch*/, std::optional<Nanos> /*budget*/) override {}
    void noteEnd(LaunchId /*launch*/, LaunchEnd end) override { ended = end; }
    void releaseLaunch(LaunchId /*launch*/) override {}

    Scheduler scheduler{*this};
    StreamState streamState = StreamState::Idle;
    PartState part;
    std::optional<LaunchEnd> ended;
    std::set<ContextId> askedAbout;
};

TEST_F(SchedulerRace, AHandleIsGivenOutAgainBeforeItsDestroyHasReturned) {
    OpenCall destroy{callOf(CallKind::DestroyStream, 2)};
    scheduler.arrive(destroy, 0s);
    ASSERT_EQ(scheduler.decide(destroy, 0s).step, Decision::Step::Proceed);
    launchFirstPart();
    scheduler.finish(destroy, CallResult::Succeeded, 0, 1s);
    EXPECT_FALSE(scheduler.answerQuery(callOf(CallKind::StreamWait, 1), true, 1s));

    part.hasStarted = true;
    streamState = StreamState::Idle;
    scheduler.takeDuePart(0, 2s);
    EXPECT_EQ(ended, LaunchEnd::Finished);
}

TEST_F(SchedulerRace, APartThatFoundNoDeadlineHoldsNoCallAndStillCountsAsUnfinished) {
    launchFirstPart();
    part = {.hasStarted = true, .hasNoDeadline = true};
    scheduler.takeDuePart(0, 2s);
    EXPECT_EQ(ended, LaunchEnd::SteppedAside);
    EXPECT_FALSE(scheduler.hasUnfinishedLaunches());
    EXPECT_FALSE(scheduler.answerQuery(callOf(CallKind::StreamWait, 1), true, 2s)) << "an answer from between parts";
    streamState = StreamState::Idle;
    EXPECT_TRUE(scheduler.answerQuery(callOf(CallKind::StreamWait, 1), true, 3s));
}

TEST_F(SchedulerRace, APartThatStopsShortIsFollowedByTheRestBeforeAnyCallIsLetGo) {
    launchFirstPart();
    part = {.hasStarted = true, .leavesWork = true};
    const LaunchId launch = scheduler.takeDuePart(0, 1100ms).value().launch;
    scheduler.notePartLaunched(launch, true, 1100ms);
    part = {.stopsShort = true};

    OpenCall behind{callOf(CallKind::Work, 1)};
    scheduler.arrive(behind, 1100ms);
    EXPECT_EQ(scheduler.decide(behind, 9s).step, Decision::Step::Hold);
    EXPECT_EQ(scheduler.decide(behind, 10s).step, Decision::Step::Hold);
    EXPECT_EQ(ended, std::nullopt);
    EXPECT_EQ(scheduler.takeDuePart(0, 10s).value().budget, std::nullopt);
    scheduler.notePartLaunched(launch, true, 10s);
    EXPECT_EQ(ended, LaunchEnd::SteppedAside);
}

TEST_F(SchedulerRace, NothingIsAskedOfAContextThatAnotherThreadIsDestroying) {
    const auto makeCall = [&](Call made, EventHandle ownEvent) {
        OpenCall call{made};
        scheduler.arrive(call, 0s);
        static_cast<void>(scheduler.decide(call, 0s));
        scheduler.finish(call, CallResult::Succeeded, ownEvent, 0s);
    };
    const Call freeInOther{.kind = CallKind::ProcessWide, .thread = 2, .context = 2, .maySleep = true};
    streamState = StreamState::Busy;
    for (const EventHandle ownEvent : {0, 9}) {
        makeCall(callOf(CallKind::Work, 1), ownEvent);
        askedAbout.clear();
        scheduler.beginEnding(1);
        makeCall(freeInOther, 0);
        EXPECT_EQ(askedAbout, std::set<ContextId>());
        scheduler.finishEnding(1);
        makeCall(freeInOther, 0);
        EXPECT_EQ(askedAbout, std::set<ContextId>{1});
    }
}

} // namespace
} // namespace qs::scheduler
