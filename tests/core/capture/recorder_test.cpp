// Feeds the sink directly, as an importer would.

#include "core/analysis/verdict/verdict.hpp"
#include "core/capture/recorder/recorder.hpp"
#include "core/store/format/event_codec.hpp"
#include "core/store/replay/stored_run.hpp"
#include "tests/support/files.hpp"

#include <gmock/gmock.h>

namespace qs::test {
namespace {

using testing::ElementsAre;

/// A watched program whose GPU clock is the host's.
class Sink : public testing::Test {
protected:
    void begin(Nanos time) {
        recorder.beginSegment({.watchdog = Watchdog().asked({.limit = 2s}),
                               .begin = time,
                               .coverage = {.settings = false, .wholeWaits = false, .waitCpu = true}});
        recorder.add(ClockFix{time, time});
    }

    void launch(std::uint64_t id, Nanos time) {
        recorder.add(HostCall{.span = {time, time + 5us}},
                     std::array{GpuOperation{.id = id, .name = recorder.addName("kernel")}});
    }

    StoredRun reopened(Nanos end) {
        recorder.endSegment({.ending = SegmentEnding::Completed, .end = end});
        run.state.ending.emplace();
        RecordingFile(writeFile(scratch("a.qscope"), ""), RecordingFile::Mode::Create).put(recorder.takeChanges());
        return openRecording(scratch("a.qscope")).front();
    }

    qs::Run run;
    Recorder recorder{run, 0};
};

} // namespace

TEST_F(Sink, EveryKindOfEventComesBackWithItsTracksAndNames) {
    begin(0s);
    const CallStack site{{.function = recorder.addName("main"), .file = recorder.addName("app.cu"), .line = 12},
                         {.module = recorder.addName("libc.so"), .offset = 99}};
    const std::uint32_t thread = recorder.addThread({.process = 1});
    const std::uint32_t stream = recorder.addStream({.process = 1, .device = 2});
    const HostCall copyCall{.span = {1ms, 2ms},
                            .thread = thread,
                            .name = recorder.addName("cuMemcpyAsync"),
                            .stack = recorder.addStack(site)};
    const GpuOperation copy{.id = 1,
                            .size = 1U << 30U,
                            .start = 2ms,
                            .end = 9ms,
                            .stream = stream,
                            .call = 0,
                            .kind = OperationKind::Copy,
                            .status = LaunchStatus::Done};
    const GpuOperation unannounced{.id = 2,
                                   .start = 9ms,
                                   .end = 700ms,
                                   .noticed = 3ms,
                                   .stream = stream,
                                   .graph = 4,
                                   .part = 2,
                                   .status = LaunchStatus::Done};
    const HostCall wait{.span = {4ms, 701ms},
                        .cpu = 30us,
                        .lastCovered = 2,
                        .thread = thread,
                        .awaitedStream = stream,
                        .error = 1,
                        .kind = CallKind::Wait,
                        .awaited = Awaited::Stream};
    const Range step{.span = {1ms, 702ms}, .thread = thread, .name = recorder.addName("step")};
    recorder.add(copyCall, {&copy, 1});
    recorder.add(unannounced);
    recorder.add(wait, {});
    recorder.add(step);
    EXPECT_EQ(recorder.addStack(site), copyCall.stack);
    EXPECT_EQ(recorder.addName("step"), step.name);

    const StoredRun stored = reopened(1s);
    EventBlock block;
    decodeEvents(RecordingFile(stored.path, RecordingFile::Mode::Read).read({PartKind::Events}), block);
    EXPECT_THAT(block.calls(), ElementsAre(copyCall, wait));
    EXPECT_THAT(block.operations(), ElementsAre(copy, unannounced));
    EXPECT_THAT(block.ranges(), ElementsAre(step));
    EXPECT_THAT(stored.run.tables.stacks, ElementsAre(site));
    EXPECT_THAT(stored.run.tables.threads, ElementsAre(ThreadTrack{1}));
    EXPECT_THAT(stored.run.tables.streams, ElementsAre(StreamTrack{1, 2}));
    EXPECT_EQ(stored.run.name(step.name), "step");
    EXPECT_EQ(stored.run.launches(), 1U) << "a copy is no launch";
    EXPECT_EQ(judgeRun(stored.run).verdict, Verdict::AtRisk) << "a kernel counts though its call was not seen";
}

TEST_F(Sink, WorkThatRunsOnIntoTheNextSegmentIsTimedAndCountsInItsPile) {
    begin(0s);
    launch(0, 1ms);
    begin(10ms);
    launch(1, 11ms);
    recorder.add(Progress{0, 2ms, 302ms, LaunchStatus::Done});
    recorder.advanceTo(400ms);
    recorder.add(Progress{1, 302ms, 602ms, LaunchStatus::Done});

    const qs::Run stored = reopened(1s).run;
    ASSERT_EQ(stored.segments.size(), 2U);
    EXPECT_EQ(stored.segments[0].figures.done, 1U);
    EXPECT_EQ(stored.segments[0].end, 400ms);
    EXPECT_EQ(judgeSegment(stored, 0).verdict, Verdict::Safe);
    EXPECT_EQ(stored.segments[1].figures.backlog.value, 602ms - 11ms);
    EXPECT_EQ(run.segments[1].figures.backlog.value, 602ms - 11ms) << "live too";
    EXPECT_EQ(judgeRun(stored).verdict, Verdict::AtRisk);
}

TEST_F(Sink, ACallsTimeGoesToItsFirstKernel) {
    begin(0s);
    recorder.add(HostCall{.span = {1ms, 2ms}}, std::array{GpuOperation{.id = 0, .kind = OperationKind::Memset},
                                                          GpuOperation{.id = 1}, GpuOperation{.id = 2}});
    EXPECT_EQ(reopened(1s).run.segments[0].figures.launchTime, 1ms);
}

TEST_F(Sink, AKernelThatHangsAcrossSegmentsCountsToTheEnd) {
    begin(0s);
    launch(0, 1ms);
    recorder.add(Progress{0, 2ms});
    begin(10ms);
    const StoredRun stored = reopened(1002ms);
    EXPECT_EQ(judgeRun(stored.run).verdict, Verdict::AtRisk);
    EXPECT_EQ(findLaunchInFlight(RecordingFile(stored.path, RecordingFile::Mode::Read), 0, stored.run).value().hadRun,
              1s);
}

TEST_F(Sink, ManyWaitsAndRangesBetweenLaunchesLoseNothing) {
    begin(0s);
    launch(0, 1ms);
    for (Nanos time = 2ms; time < 52ms; time += 1us) {
        recorder.add(HostCall{.span = {time, time}, .lastCovered = 0, .kind = CallKind::Wait}, {});
        recorder.add(Range{.span = {time, time}});
    }
    launch(1, 60ms);
    recorder.add(Progress{0, 2ms, 3ms, LaunchStatus::Done});
    recorder.add(Progress{1, 61ms, 62ms, LaunchStatus::Done});

    const StoredRun stored = reopened(1s);
    const RecordingFile file(stored.path, RecordingFile::Mode::Read);
    std::size_t events = 0;
    EventBlock block;
    for (std::size_t index = 0; index < stored.run.segments[0].blocks.size(); ++index) {
        decodeEvents(file.read({PartKind::Events, 0, 0, index}), block);
        events += block.calls().size() + block.ranges().size();
    }
    EXPECT_EQ(events, 100'002U);
    EXPECT_EQ(stored.run.segments[0].figures.done, 2U);
}

} // namespace qs::test
