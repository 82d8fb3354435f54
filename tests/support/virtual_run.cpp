#include "tests/support/virtual_run.hpp"

#include "core/engine/engine.hpp"
#include "core/recording/codec.hpp"
#include "core/session/recorder.hpp"
#include "core/sim/sim_host.hpp"
#include "tests/support/files.hpp"
#include "tests/support/programs.hpp"

namespace qs::test {

VirtualRun::VirtualRun(const std::string& profile, const std::string& settings, const std::vector<Move>& moves)
    : VirtualRun(loadProfile(profile), settingsFrom(settings), moves) {}

VirtualRun::VirtualRun(const Profile& profile, const Settings& settings, const std::vector<Move>& moves,
                       bool keepRecords) {
    struct alignas(64) CacheLine {
        std::array<std::byte, 64> bytes;
    };
    std::vector<CacheLine> memory(ringBytes(1U << 22U) / sizeof(CacheLine));
    RingReader reader(std::as_writable_bytes(std::span(memory)));
    RingWriter writer(std::as_writable_bytes(std::span(memory)));
    Recorder recorder(run, 0);
    const auto drain = [&] {
        reader.read(SIZE_MAX, [&](const Record& record) {
            recorder.take(record);
            if (keepRecords)
                records.emplace_back(record.type, record.payload);
        });
        reader.markDurable(reader.position());
    };

    SimHost host(profile);
    Inbox inbox;
    inbox.configure(settings);
    auto move = moves.begin();
    const auto session = host.every(2ms, [&] {
        drain();
        const bool idle = recorder.takeIdle();
        if (move != moves.end() && host.now() >= move->at) {
            move->settings ? inbox.configure(*move->settings) : inbox.stop();
            ++move;
        } else if (idle && move == moves.end()) {
            inbox.stop();
        }
    });
    runEngine({"sim:test", 0, [] { return openDriver(findSimEntryPoint); }}, host, writer, inbox);
    drain();
    recorder.finish();

    failure = recorder.failure();
    run.state.lostRecords = reader.lostRecords();
    run.state.ending = RunEnding{failure ? Outcome::Fault : Outcome::Completed, {}, {}, false};
    parts_ = recorder.takeChanges();
    host.pc().withGpu([&](SimGpu& gpu) {
        watchdogTripped = gpu.resetAt().has_value();
        longestBatch = gpu.longestBatch();
    });
}

StoredRun VirtualRun::save(const QString& path) const {
    {
        RecordingFile file(writeFile(path, ""), RecordingFile::Mode::Create);
        file.put(parts_);
        Run stored = readRun(file, 0);
        std::vector<Part> summaries;
        for (std::size_t index = 0; index < stored.segments.size(); ++index) {
            adopt(stored.segments[index], summarise(file, 0, stored, index));
            addSummaryParts(0, index, stored.segments[index], summaries);
        }
        file.put(summaries);
        file.seal();
    }
    return openRecording(path).front();
}

std::vector<TimedLaunch> VirtualRun::launches(std::size_t segment) const {
    Summary summary;
    SegmentAnalyzer analyzer(run.segments.at(segment), summary.timeline, summary.figures);
    std::vector<TimedLaunch> timed;
    std::vector<Launch> block;
    for (const Part& part : parts_) {
        if (part.key.kind != PartKind::Launches || part.key.segment != segment)
            continue;
        decodeLaunches(part.data, block);
        for (const Launch& launch : block)
            timed.push_back(analyzer.add(launch));
    }
    return timed;
}

} // namespace qs::test
