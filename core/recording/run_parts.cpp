#include "core/recording/run_parts.hpp"

#include "core/base/error.hpp"
#include "core/model/text_form.hpp"
#include "core/recording/codec.hpp"
#include "core/recording/stored_values.hpp"

namespace qs {
namespace {

Segment& segmentOf(Run& run, const Part& part) {
    requireIntact(part.key.segment < run.segments.size(), "a segment is missing");
    return run.segments[part.key.segment];
}

void readSummaries(const RecordingFile& file, std::size_t runIndex, Run& run) {
    file.scan(PartKind::Figures, runIndex, [&](const Part& part) {
        Segment& segment = segmentOf(run, part);
        segment.figures = fromText<Figures>(part.data);
        for (std::size_t trace = 0; trace < kTraceCount; ++trace)
            segment.timeline.traces.at(trace) =
                decodeSeries(file.read({PartKind::Series, runIndex, part.key.segment, trace}));
        segment.summarised = true;
    });
}

} // namespace

PartCounts countParts(const Run& run) {
    PartCounts counts{run.kernels.size(), run.segments.size()};
    for (const Segment& segment : run.segments) {
        counts.fixes += segment.fixes.size();
        counts.blocks += segment.blocks.size();
    }
    for (const std::vector<Counter>& counters : run.counters)
        counts.counters += counters.size();
    return counts;
}

Part headerPart(std::size_t runIndex, const Run& run) {
    return {{PartKind::Run, runIndex}, toText(StoredHeader{run.started, run.programVersion, run.machine})};
}

Part statePart(std::size_t runIndex, const RunState& state, const PartCounts& counts) {
    return {{PartKind::State, runIndex}, toText(StoredState{state, counts})};
}

Part segmentPart(std::size_t runIndex, std::size_t segmentIndex, const Segment& segment) {
    return {{PartKind::Segment, runIndex, segmentIndex},
            toText(StoredSegment{segment.plan, segment.close, segment.end})};
}

void addSummaryParts(std::size_t runIndex, std::size_t segmentIndex, const Segment& segment, std::vector<Part>& parts) {
    parts.push_back({{PartKind::Figures, runIndex, segmentIndex}, toText(segment.figures)});
    for (std::size_t trace = 0; trace < kTraceCount; ++trace)
        parts.push_back(
            {{PartKind::Series, runIndex, segmentIndex, trace}, encodeSeries(segment.timeline.traces.at(trace))});
}

Run readRun(const RecordingFile& file, std::size_t runIndex) {
    auto header = fromText<StoredHeader>(file.read({PartKind::Run, runIndex}));
    auto stored = fromText<StoredState>(file.read({PartKind::State, runIndex}));
    Run run{std::move(header.started), std::move(header.programVersion), std::move(header.machine), {}, {}, {},
            std::move(stored.state)};

    file.scan(PartKind::Kernel, runIndex, [&](const Part& part) { run.kernels.push_back(part.data); });
    file.scan(PartKind::Segment, runIndex, [&](const Part& part) {
        auto values = fromText<StoredSegment>(part.data);
        Segment& segment = run.segments.emplace_back();
        segment.plan = std::move(values.plan);
        segment.close = values.close;
        segment.end = values.end;
    });
    file.scan(PartKind::Fixes, runIndex, [&](const Part& part) { appendFixes(part.data, segmentOf(run, part).fixes); });
    file.scan(PartKind::Counters, runIndex, [&](const Part& part) {
        for (const Counter& counter : decodeCounters(part.data))
            run.counters.at(static_cast<std::size_t>(counter.kind)).push_back(counter);
    });
    file.scan(PartKind::Launches, runIndex, [&](const Part& part) {
        std::vector<BlockEntry>& blocks = segmentOf(run, part).blocks;
        requireIntact(part.key.index == blocks.size(), "some launches are missing");
        blocks.push_back({part.span, static_cast<std::uint32_t>(part.count)});
        segmentOf(run, part).blocksOnDisk = blocks.size();
        segmentOf(run, part).trimmed |= part.count == 0;
    });
    requireIntact(countParts(run) == stored.counts, "some of its parts are missing");
    readSummaries(file, runIndex, run);
    return run;
}

} // namespace qs
