#include "core/report/launch_csv.hpp"

#include "core/analysis/findings/site_words.hpp"
#include "core/base/named_enum.hpp"
#include "core/report/settings_csv.hpp"

#include <future>

namespace qs {
namespace {

// Scripts rely on these. Add new columns at the end only.
constexpr std::array kColumns{"launch",       "segment",    "stream",        "kernel",        "items",   "status",
                              "submit_us",    "launch_us",  "queue_wait_us", "gpu_us",        "wake_us", "queue_depth",
                              "cpu_core_pct", "sync",       "sync_every",    "ahead",         "device",  "simulated",
                              "gpu_start_us", "gpu_end_us", "wait_us",       "guard_wait_us", "thread",  "call_site",
                              "range",        "chunk_us"};

std::optional<Nanos> lengthOf(const std::optional<Span>& span) {
    return span ? std::optional(span->length()) : std::nullopt;
}

class CpuAtTime {
public:
    explicit CpuAtTime(const Run& run) : windows_(run.counter(CounterKind::CpuPercent)) {}

    /// Times must not go back.
    std::optional<double> at(Nanos time) {
        while (next_ < windows_.size() && windows_[next_].window.end <= time)
            ++next_;
        return next_ < windows_.size() && windows_[next_].window.begin <= time ? std::optional(windows_[next_].value)
                                                                               : std::nullopt;
    }

private:
    const std::vector<Counter>& windows_;
    std::size_t next_ = 0;
};

/// From `sync` to `simulated`, which are the same in every row of a segment.
std::string cellsSharedBy(const Run& run, const Segment& segment, CsvDialect dialect) {
    dialect.byteOrderMark = false;
    CsvWriter csv(dialect);
    writeWaiting(csv, segment.plan);
    csv.text(run.machine.device.id);
    csv.text(run.machine.simulated ? "true" : "false");
    return std::move(csv.buffer());
}

void writeRow(CsvWriter& csv, const Run& run, std::size_t segment, const TimedLaunch& launch, std::optional<double> cpu,
              const std::string& sharedCells, const std::vector<std::string>& callSites) {
    csv.count(launch.id);
    csv.count(segment);
    csv.count(launch.stream);
    csv.text(run.name(launch.kernel));
    csv.count(launch.items);
    csv.text(nameOf(launch.status));
    csv.micros(launch.call.begin);
    csv.micros(launch.launchTime());
    csv.micros(launch.queueWait());
    csv.micros(launch.gpuTime);
    csv.micros(launch.wake);
    // With launches missing from the file, the depth cannot be worked out.
    if (run.segments[segment].trimmed)
        csv.text("");
    else
        csv.count(launch.depth);
    csv.number(cpu);
    csv.buffer() += sharedCells;
    csv.micros(launch.start);
    csv.micros(launch.end);
    csv.micros(lengthOf(launch.wait));
    csv.micros(lengthOf(launch.guardWait));
    if (launch.site.thread == kNone)
        csv.text("");
    else
        csv.count(launch.site.thread);
    csv.text(launch.site.stack < callSites.size() ? std::string_view(callSites[launch.site.stack]) : "");
    csv.text(run.name(launch.site.range));
    csv.micros(askedChunkOf(run.segments[segment].plan));
    csv.endRow();
}

} // namespace

void exportLaunchCsv(const StoredRun& stored, const QString& path, bool overwrite, CsvDialect dialect,
                     const ExportProgress& progress) {
    if (isSameFile(path, stored.path))
        throw cannotWrite(path, "it is the recording itself");
    OutputFile file(path, overwrite);
    CsvWriter csv(dialect);
    for (const char* column : kColumns)
        csv.text(column);
    csv.endRow();

    std::vector<std::string> sharedCells;
    for (const Segment& segment : stored.run.segments)
        sharedCells.push_back(cellsSharedBy(stored.run, segment, dialect));
    std::vector<std::string> callSites;
    for (const CallStack& stack : stored.run.tables.stacks)
        callSites.push_back(stack.empty() ? "" : frameWords(stored.run, stack.front()));
    // The system's share grows with the file, so it runs beside the formatting.
    std::string writing;
    std::future<void> written;
    const auto writeBehind = [&] {
        if (written.valid())
            written.get();
        writing.swap(csv.buffer());
        csv.buffer().clear();
        written = std::async(std::launch::async, [&] { file.write(writing); });
    };

    CpuAtTime cpu(stored.run);
    double rows = 0;
    forEachTimedLaunch(stored, [&](std::size_t segment, const TimedLaunch& launch) {
        writeRow(csv, stored.run, segment, launch, cpu.at(launch.call.begin), sharedCells[segment], callSites);
        ++rows;
        if (csv.buffer().size() < (1U << 20U))
            return;
        writeBehind();
        reportProgress(progress, rows / std::max(rows, static_cast<double>(stored.run.launches())));
    });
    writeBehind();
    written.get();
    file.commit();
}

} // namespace qs
