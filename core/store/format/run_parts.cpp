#include "core/store/format/run_parts.hpp"

#include "core/analysis/figures/segment_analyzer.hpp"
#include "core/base/error.hpp"
#include "core/model/forms/text_form.hpp"
#include "core/store/format/codec.hpp"
#include "core/store/format/earlier_runs.hpp"
#include "core/store/format/stored_values.hpp"
#include "core/store/format_1/reader.hpp"

namespace qs {
namespace {

Segment& segmentOf(Run& run, const Part& part) {
    requireIntact(part.key.segment < run.segments.size(), "a segment is missing");
    return run.segments[part.key.segment];
}

template <class Entry>
void addEntries(PartKind kind, std::size_t runIndex, const std::vector<Entry>& table, std::size_t first,
                std::vector<Part>& parts) {
    for (std::size_t index = first; index < table.size(); ++index) {
        if constexpr (std::is_same_v<Entry, std::string>)
            parts.push_back({{kind, runIndex, 0, index}, table[index]});
        else
            parts.push_back({{kind, runIndex, 0, index}, toText(table[index])});
    }
}

Tables readTables(const RecordingFile& file, std::size_t runIndex) {
    Tables tables;
    const auto read = [&]<class Entry>(PartKind kind, std::vector<Entry>& table) {
        file.scan(kind, runIndex, [&](const Part& part) { table.push_back(fromText<Entry>(part.data)); });
    };
    file.scan(PartKind::Name, runIndex, [&](const Part& part) { tables.names.push_back(part.data); });
    read(PartKind::Thread, tables.threads);
    read(PartKind::Stream, tables.streams);
    read(PartKind::Stack, tables.stacks);
    return tables;
}

void readSummaries(const RecordingFile& file, std::size_t runIndex, Run& run) {
    file.scan(PartKind::Figures, runIndex, [&](const Part& part) {
        Segment& segment = segmentOf(run, part);
        auto stored = fromText<StoredFigures>(part.data);
        // A trimmed segment no longer has the events to work it out from.
        if (stored.analysisVersion != kAnalysisVersion && !segment.trimmed)
            return;
        segment.figures = std::move(stored.figures);
        // Analysis 3 added the traces from Pile on.
        const std::size_t traces = stored.analysisVersion < 3 ? static_cast<std::size_t>(Trace::Pile) : kTraceCount;
        for (std::size_t trace = 0; trace < traces; ++trace)
            segment.traces.series.at(trace) =
                decodeSeries(file.read({PartKind::Series, runIndex, part.key.segment, trace}));
        segment.summarised = true;
    });
}

} // namespace

PartCounts countParts(const Run& run) {
    PartCounts counts{.names = run.tables.names.size(),
                      .threads = run.tables.threads.size(),
                      .streams = run.tables.streams.size(),
                      .stacks = run.tables.stacks.size(),
                      .segments = run.segments.size()};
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
    return {{PartKind::Segment, runIndex, segmentIndex}, toText<SegmentOutline>(segment)};
}

void addTableParts(std::size_t runIndex, const Tables& tables, const PartCounts& stored, std::vector<Part>& parts) {
    addEntries(PartKind::Name, runIndex, tables.names, stored.names, parts);
    addEntries(PartKind::Thread, runIndex, tables.threads, stored.threads, parts);
    addEntries(PartKind::Stream, runIndex, tables.streams, stored.streams, parts);
    addEntries(PartKind::Stack, runIndex, tables.stacks, stored.stacks, parts);
}

void addSummaryParts(std::size_t runIndex, std::size_t segmentIndex, const Segment& segment, std::vector<Part>& parts) {
    parts.push_back(
        {{PartKind::Figures, runIndex, segmentIndex}, toText(StoredFigures{kAnalysisVersion, segment.figures})});
    for (std::size_t trace = 0; trace < kTraceCount; ++trace)
        parts.push_back(
            {{PartKind::Series, runIndex, segmentIndex, trace}, encodeSeries(segment.traces.series.at(trace))});
}

Run readRun(const RecordingFile& file, std::size_t runIndex) {
    auto header = fromText<StoredHeader>(file.read({PartKind::Run, runIndex}));
    auto stored = fromText<StoredState>(file.read({PartKind::State, runIndex}));
    Run run{.started = std::move(header.started),
            .programVersion = std::move(header.programVersion),
            .machine = std::move(header.machine),
            .tables = readTables(file, runIndex),
            .state = std::move(stored.state)};

    file.scan(PartKind::Segment, runIndex, [&](const Part& part) {
        run.segments.push_back({fromText<SegmentOutline>(part.data), Traces()});
    });
    file.scan(PartKind::Fixes, runIndex, [&](const Part& part) { appendFixes(part.data, segmentOf(run, part).fixes); });
    file.scan(PartKind::Counters, runIndex, [&](const Part& part) {
        for (const Counter& counter : decodeCounters(part.data))
            run.counters.at(static_cast<std::size_t>(counter.kind)).push_back(counter);
    });
    file.scan(PartKind::Events, runIndex, [&](const Part& part) {
        std::vector<BlockEntry>& blocks = segmentOf(run, part).blocks;
        requireIntact(part.key.index == blocks.size(), "some events are missing");
        blocks.push_back({part.span, static_cast<std::uint32_t>(part.count)});
        segmentOf(run, part).blocksOnDisk = blocks.size();
        segmentOf(run, part).trimmed |= part.emptied;
    });
    requireIntact(countParts(run) == stored.counts, "some of its parts are missing");
    readSummaries(file, runIndex, run);
    if (file.format() == 1)
        format1::completeRun(file.read({PartKind::State, runIndex}), run);
    bringUpToDate(run);
    return run;
}

} // namespace qs
