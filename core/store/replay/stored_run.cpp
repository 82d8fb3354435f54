#include "core/store/replay/stored_run.hpp"

#include "core/analysis/verdict/post_mortem.hpp"
#include "core/base/error.hpp"
#include "core/store/format/event_codec.hpp"
#include "core/store/format/run_parts.hpp"

namespace qs {

void forEachBlock(const RecordingFile& file, PartKey firstBlock, std::size_t blocks,
                  const std::function<void(const EventBlock&)>& visit) {
    EventBlock block;
    for (PartKey key = firstBlock; key.index < firstBlock.index + blocks; ++key.index) {
        decodeEvents(file.read(key), block);
        visit(block);
    }
}

void forEachBlock(const StoredRun& stored, const std::function<void(std::size_t, const EventBlock&)>& visit,
                  std::optional<std::size_t> onlySegment) {
    const RecordingFile file(stored.path, RecordingFile::Mode::Read);
    try {
        const std::size_t end = onlySegment ? *onlySegment + 1 : stored.run.segments.size();
        for (std::size_t index = onlySegment.value_or(0); index < end; ++index)
            forEachBlock(file, {PartKind::Events, stored.index, index}, stored.run.segments[index].blocks.size(),
                         [&](const EventBlock& block) { visit(index, block); });
    } catch (const DamagedData& damage) {
        file.explainDamage(damage.what());
    }
}

void forEachLaunch(const RecordingFile& file, PartKey firstBlock, std::size_t blocks,
                   const std::function<void(const Launch&)>& visit) {
    forEachBlock(file, firstBlock, blocks, [&](const EventBlock& block) { block.forEachLaunch(std::cref(visit)); });
}

void forEachTimedLaunch(const StoredRun& stored, const std::function<void(std::size_t, const TimedLaunch&)>& visit,
                        std::optional<std::size_t> onlySegment) {
    Summary scratch;
    std::optional<SegmentAnalyzer> analyzer;
    std::size_t analyzed = SIZE_MAX;
    const auto replay = [&](std::size_t index, const EventBlock& block) {
        if (std::exchange(analyzed, index) != index)
            analyzer.emplace(stored.run.segments[index], scratch.traces, scratch.figures = {}, Scope::Launches);
        // No one looks at these traces, and they would grow with the file.
        scratch.traces = Traces();
        analyzer->add(block, [&](const TimedLaunch& launch) { visit(index, launch); });
    };
    forEachBlock(stored, replay, onlySegment);
}

Summary summarise(const RecordingFile& file, std::size_t runIndex, const Run& run, std::size_t segmentIndex) {
    const Segment& segment = run.segments[segmentIndex];
    const auto pass = [&](Scope scope, Span atWork) {
        Summary summary;
        SegmentAnalyzer analyzer(segment, summary.traces, summary.figures, scope, atWork);
        forEachBlock(file, {PartKind::Events, runIndex, segmentIndex}, segment.blocks.size(),
                     [&](const EventBlock& block) { analyzer.add(block, [](const TimedLaunch&) {}); });
        analyzer.finish(segment.end);
        analyzer.conclude(run.counter(CounterKind::CpuPercent));
        return summary;
    };
    Summary summary = pass(Scope::Program, {-kTimeHorizon, kTimeHorizon});
    return summary.figures.program ? pass(Scope::EveryCard, summary.figures.active) : std::move(summary);
}

void adopt(Segment& segment, Summary summary) {
    segment.figures = std::move(summary.figures);
    segment.traces = std::move(summary.traces);
    segment.summarised = true;
}

std::optional<LaunchInFlight> findLaunchInFlight(const RecordingFile& file, std::size_t runIndex, const Run& run) {
    std::optional<LaunchInFlight> found;
    for (std::size_t index = 0; index < run.segments.size(); ++index) {
        const Segment& segment = run.segments[index];
        const ClockMap clocks(segment);
        const auto consider = [&](const Launch& launch) {
            const auto start = clocks.toHost(launch.deviceStart);
            const bool tellsMore = !found || (start && !found->hadRun);
            if (launch.status != LaunchStatus::Unfinished)
                return;
            if (!tellsMore) {
                ++found->later;
                found->lastKernel = run.name(launch.kernel);
                return;
            }
            found = {.id = launch.id,
                     .kernel = std::string(run.name(launch.kernel)),
                     .items = launch.items,
                     .submittedAt = launch.call.begin};
            if (start)
                found->hadRun = std::max<Nanos>(segment.end - *start, 0ns);
        };
        // Only the last, and one whose work ran on into it.
        if (segment.end < run.segments.back().end)
            continue;
        for (std::size_t block = 0; block < segment.blocks.size(); ++block)
            if (segment.blocks[block].span.end >= kTimeHorizon)
                forEachLaunch(file, {PartKind::Events, runIndex, index, block}, 1, consider);
    }
    return found;
}

std::vector<StoredRun> openRecording(const QString& path) {
    const RecordingFile file(path, RecordingFile::Mode::Read);
    try {
        std::vector<StoredRun> runs;
        const std::size_t count = file.runCount();
        requireIntact(count > 0, "it holds no run");
        for (std::size_t index = 0; index < count; ++index) {
            Run run = readRun(file, index);
            for (std::size_t segment = 0; segment < run.segments.size(); ++segment)
                if (!run.segments[segment].summarised)
                    adopt(run.segments[segment], summarise(file, index, run, segment));
            if (!run.state.ending)
                run.state.ending = endingOfInterruptedRun(run, findLaunchInFlight(file, index, run));
            shareSteeringLog(run);
            runs.push_back({path, index, std::move(run)});
        }
        return runs;
    } catch (const DamagedData& damage) {
        file.explainDamage(damage.what());
    }
}

} // namespace qs
