#include "core/engine/engine_process.hpp"
#include "core/export/launch_csv.hpp"
#include "core/model/text_form.hpp"
#include "core/session/engine_run.hpp"
#include "tests/bench/bench.hpp"

#include <QFileInfo>

#include <fmt/core.h>

#include <random>
#include <thread>

namespace qs::bench {
namespace {

/// Made-up launches, 200,000 to a second, written as fast as the recorder takes them.
void writeLaunches(RingWriter& ring, std::uint64_t launches) {
    constexpr Nanos kDeviceAhead = 1000h;
    SegmentPlan plan;
    plan.itemName = "items";
    ring.writeText(RecordType::KernelName, "made-up");
    ring.writeText(RecordType::SegmentBegin, toText(plan));
    ring.write(ClockFix{kDeviceAhead, 0ns, 1us});
    std::minstd_rand random(1);
    Nanos now{};
    for (std::uint64_t launch = 0; launch < launches; ++launch) {
        const Span call{now, now + 3500ns + Nanos(random() % 2000)};
        const Nanos start = kDeviceAhead + call.end + 3us;
        ring.write(SubmitRecord{launch, 1, call, 0, 0, 0, 0});
        ring.write(ProgressRecord{launch, start, start + 1500ns + Nanos(random() % 1000), LaunchStatus::Done});
        now = call.end + 500ns;
        if (launch % 1000 == 0)
            ring.write(TickRecord{now});
        while (launch % 1000 == 0 && ring.isHalfFull())
            std::this_thread::sleep_for(1ms);
    }
    ring.writeText(RecordType::SegmentEnd, toText(SegmentClose{SegmentEnding::Completed, now + 10us, {}, 0}));
    ring.writeText(RecordType::Idle, "");
}

struct Made {
    double seconds = 0;
    double finishingSeconds = 0;
    std::uint64_t lost = 0;
};

Made record(const QString& path, std::uint64_t launches) {
    const SharedMemory memory(ringBytes(kRingCapacity));
    RingReader reader(memory.bytes());
    RingWriter ring(memory.bytes());
    RecordingTarget target(path, true);
    SharedRun shared;
    Machine machine;
    machine.simulated = true;
    beginRun(machine, target, shared);
    RunWriter writer(target.file(), shared, reader);
    const Nanos recording = timeOf([&] {
        const std::jthread engine([&] { writeLaunches(ring, launches); });
        while (!writer.recorder().takeIdle())
            writer.pump();
    });
    const Nanos finishing = timeOf([&] {
        writer.complete();
        writer.end({});
        target.close();
    });
    return {toSeconds(recording), toSeconds(finishing), reader.lostRecords()};
}

QString pathFor(std::uint64_t launches) {
    return scratch(QString("%1.qscope").arg(launches));
}

} // namespace

QString longRecording(std::uint64_t launches) {
    if (!QFileInfo::exists(pathFor(launches)))
        record(pathFor(launches), launches);
    return pathFor(launches);
}

void printExport(const QString& path) {
    const StoredRun stored = std::move(openRecording(path).front());
    printNumbers({toSeconds(timeOf([&] { exportLaunchCsv(stored, scratch("a.csv"), true); })), peakMegabytes()});
}

void storageBench() {
    std::vector<std::vector<double>> costs;
    for (const std::uint64_t launches : {1'000'000U, 10'000'000U}) {
        const auto count = static_cast<double>(launches);
        const Made made = record(pathFor(launches), launches);
        const double bytes = static_cast<double>(QFileInfo(pathFor(launches)).size());
        const std::vector<double> exported = numbersFrom({"--export", pathFor(launches)});
        const std::vector<double> opened = numbersFrom({"--open", pathFor(launches)});
        fmt::print("  {} million made-up launches\n", launches / 1'000'000);
        row("  recorder", fmt::format("{:.2f} million a second, {} lost, {:.1f} bytes each; {:.2f} s to finish",
                                      count / made.seconds / 1e6, made.lost, bytes / count, made.finishingSeconds));
        row("  CSV export",
            fmt::format("{:.2f} million rows a second, {:.0f} MB", count / exported[0] / 1e6, exported[1]));
        row("  opening in the window", fmt::format("first picture in {:.2f} s, {:.0f} MB, longest freeze {:.0f} ms",
                                                   opened[0], opened[1], opened[2]));
        costs.push_back({made.seconds + made.finishingSeconds, bytes, exported[0], exported[1], opened[0], opened[1]});
    }
    const auto growth = [&](std::size_t figure) { return costs[1][figure] / costs[0][figure]; };
    row("growth from 1 to 10 million",
        fmt::format("recording {:.1f}, file {:.1f}, export {:.1f} (memory {:.1f}), opening {:.1f} (memory {:.1f})",
                    growth(0), growth(1), growth(2), growth(3), growth(4), growth(5)));
}

} // namespace qs::bench
