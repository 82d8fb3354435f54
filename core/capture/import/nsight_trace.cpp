#include "core/capture/import/trace_readers.hpp"
#include "core/store/files/recording_file.hpp"

#include <fmt/core.h>

#include <set>

namespace qs {
namespace {

/// From the numbers of CUpti_ActivityMemcpyKind.
Direction directionOf(std::int64_t kind) {
    using enum Direction;
    constexpr std::array kDirections{Unknown,  ToDevice, ToHost,   ToDevice, ToHost, OnDevice,
                                     OnDevice, OnDevice, OnDevice, OnHost,   ToPeer};
    return kind >= 0 && std::cmp_less(kind, kDirections.size()) ? kDirections.at(static_cast<std::size_t>(kind))
                                                                : Unknown;
}

/// One row. Its methods take the columns in turn.
class Row {
public:
    explicit Row(const Statement& statement) : statement_(statement) {}

    std::int64_t number() { return statement_.integer(column_++); }
    std::uint32_t id() { return static_cast<std::uint32_t>(number()); }
    std::string_view text() { return statement_.bytes(column_++); }
    Span span() { return {Nanos(number()), Nanos(number())}; }
    LaunchShape::Extent extent() { return {id(), id(), id()}; }
    /// From a globalTid, which holds both ids, as from callKey.
    std::uint64_t thread() {
        constexpr std::uint64_t kIdMask = 0xffffff;
        const auto global = static_cast<std::uint64_t>(number());
        return callKey((global >> 24U) & kIdMask, global & kIdMask);
    }
    /// From a globalPid and a correlationId.
    std::uint64_t key() {
        const std::uint32_t process = processOf(thread());
        return callKey(process, id());
    }

private:
    const Statement& statement_;
    int column_ = 0;
};

class NsightReader {
public:
    NsightReader(const QString& path, ForeignTrace& trace, const ReadProgress& progress)
        : file_(sqliteUri(path, !hasJournal(path)), false), trace_(trace), progress_(progress) {}

    void read() {
        requireUsable(!columnsOf("StringIds").empty(),
                      "is an SQLite file, but neither a QueueScope recording nor an export from Nsight Systems");
        for (const char* kind : {"RUNTIME", "KERNEL", "MEMCPY", "MEMSET", "SYNCHRONIZATION"})
            select(std::string(kActivity) + kind, {"max(rowid)"}, [&](Row row) { rows_ += row.id(); });
        readKernels();
        readCopies();
        readCalls();
        requireKernels(trace_, "holds no CUDA kernels. Profile with --trace=cuda, and let the program end");
        readRanges();
        readMachine();
        readStreams();
        readWarnings();
    }

private:
    static constexpr std::string_view kActivity = "CUPTI_ACTIVITY_KIND_";

    std::set<std::string, std::less<>> columnsOf(const std::string& table) {
        std::set<std::string, std::less<>> names;
        for (Statement columns = file_.prepare(fmt::format("PRAGMA table_info({})", table).c_str()); columns.step();)
            names.emplace(columns.bytes(1));
        return names;
    }

    /// A table that would be empty is left out of an export. A column that ends in ? is not in every version.
    void select(const std::string& table, const std::vector<std::string_view>& wanted,
                const std::function<void(Row)>& visit, std::string_view condition = "1") {
        constexpr std::uint64_t kRowsPerReport = 4096;
        const auto present = columnsOf(table);
        if (present.empty())
            return;
        std::string list;
        for (std::string_view column : wanted) {
            const bool optional = column.ends_with('?');
            column.remove_suffix(optional ? 1 : 0);
            if (!optional && !present.contains(column) && column.find_first_of("(* ") == std::string_view::npos)
                throw UnusableTrace(fmt::format("is of a layout that is not known: {} has no {}", table, column));
            list.append(list.empty() ? "" : ", ").append(optional && !present.contains(column) ? "NULL" : column);
        }
        Statement rows = file_.prepare(fmt::format("SELECT {} FROM {} WHERE {}", list, table, condition).c_str());
        while (rows.step()) {
            visit(Row(rows));
            if (++read_ % kRowsPerReport == 0)
                progress_(std::min(1.0, static_cast<double>(read_) / static_cast<double>(rows_)));
        }
    }

    std::uint32_t nameOf(std::int64_t stringId) {
        const auto [known, isNew] = names_.try_emplace(stringId);
        if (isNew) {
            Statement text = file_.prepare("SELECT value FROM StringIds WHERE id = ?");
            known->second = trace_.numberOf(text.with(stringId).step() ? text.bytes(0) : "unnamed");
        }
        return known->second;
    }

    void selectWork(const char* kind, const std::vector<std::string_view>& more,
                    const std::function<void(Row, TapWork&)>& complete, std::string_view condition = "1") {
        std::vector<std::string_view> columns{"start",    "end",      "globalPid", "correlationId",
                                              "deviceId", "streamId", "graphId?"};
        columns.insert(columns.end(), more.begin(), more.end());
        const auto add = [&](Row row) {
            const Span ran = row.span();
            TapWork work{.key = row.key(), .start = ran.begin, .end = ran.end};
            work.device = row.id();
            work.stream = row.id();
            work.graph = row.id();
            complete(row, work);
            trace_.add(work);
        };
        select(std::string(kActivity) + kind, columns, add, condition);
    }

    void readKernels() {
        const std::vector<std::string_view> columns{"demangledName",
                                                    "gridX",
                                                    "gridY",
                                                    "gridZ",
                                                    "blockX?",
                                                    "blockY?",
                                                    "blockZ?",
                                                    "registersPerThread?",
                                                    "staticSharedMemory?",
                                                    "dynamicSharedMemory?"};
        selectWork("KERNEL", columns, [&](Row row, TapWork& work) {
            work.name = nameOf(row.number());
            const LaunchShape::Extent grid = row.extent();
            const LaunchShape::Extent block = row.extent();
            const std::uint32_t registers = row.id();
            const std::uint32_t staticShared = row.id();
            work.shape = LaunchShape::of(grid, block, registers, staticShared + row.id());
            work.size = std::uint64_t{grid[0]} * grid[1] * grid[2];
        });
        const std::uint64_t kernels = trace_.kernels();
        selectWork("GRAPH_TRACE", {}, [&](Row, TapWork& work) {
            work.name = trace_.numberOf(fmt::format("all of graph {}", work.graph));
        });
        if (trace_.kernels() > kernels)
            trace_.origin.notes.emplace_back("Graphs were traced whole, so each counts as one kernel, which overstates "
                                             "the longest. To see inside them, profile with --cuda-graph-trace=node.");
    }

    void readCopies() {
        const auto complete = [](Row row, TapWork& work) {
            constexpr std::int64_t kPageable = 0;
            work.kind = OperationKind::Copy;
            work.size = static_cast<std::uint64_t>(row.number());
            work.direction = directionOf(row.number());
            work.pageable = row.number() == kPageable;
        };
        // The kinds above these are managed memory's page faults, which no stream queues.
        selectWork("MEMCPY", {"bytes", "copyKind", "coalesce(min(srcKind, dstKind), 1)"}, complete, "copyKind <= 10");
        selectWork("MEMSET", {"bytes"}, [](Row row, TapWork& work) {
            work.kind = OperationKind::Memset;
            work.size = static_cast<std::uint64_t>(row.number());
        });
    }

    void readCalls() {
        select("CUPTI_ACTIVITY_KIND_RUNTIME", {"start", "end", "globalTid", "correlationId", "nameId", "returnValue"},
               [&](Row row) {
                   const Span span = row.span();
                   const std::uint64_t thread = row.thread();
                   trace_.add(TracedCall{.key = callKey(processOf(thread), row.id()),
                                         .span = span,
                                         .thread = static_cast<std::uint32_t>(thread),
                                         .name = nameOf(row.number()),
                                         .result = row.id(),
                                         .resultIsKnown = 1});
               });
        for (const char* kind : {"SYNCHRONIZATION", "CUDA_EVENT"})
            select(std::string(kActivity) + kind, {"globalPid", "correlationId", "streamId", "eventId"}, [&](Row row) {
                trace_.add(TracedTarget{row.key(), row.id(), row.id()});
            });
        trace_.origin.namesEvents = !columnsOf("CUPTI_ACTIVITY_KIND_CUDA_EVENT").empty();
    }

    void readRanges() {
        const auto add = [&](Row row) {
            TracedRange range{row.span(), row.thread()};
            const std::string_view text = row.text();
            range.name = text.empty() ? nameOf(row.number()) : trace_.numberOf(text);
            trace_.add(range);
        };
        // Pushed and started ranges.
        select("NVTX_EVENTS", {"start", "end", "globalTid", "text", "textId?"}, add,
               "eventType IN (59, 60) AND end IS NOT NULL");
    }

    void readMachine() {
        using System = TraceOrigin::System;
        TraceOrigin& origin = trace_.origin;
        std::map<std::string, QString, std::less<>> values;
        select("TARGET_INFO_SYSTEM_ENV", {"name", "value"}, [&](Row row) {
            const std::string_view name = row.text();
            values[std::string(name)] = QString::fromStdString(std::string(row.text()));
        });
        origin.cores = values["CpuCores"].toUInt();
        origin.driver = values["NvDriverVersion"].toStdString();
        origin.systemName = values["OsDescription"].toStdString();
        if ((values["SoftwarePlatform"] + values["OsDescription"]).contains("Windows", Qt::CaseInsensitive))
            origin.system = System::Windows;
        else if (values["SoftwareReleaseVersion"].contains("microsoft", Qt::CaseInsensitive))
            origin.system = System::Wsl;
        else if (!values["SoftwarePlatform"].isEmpty() && !values["SoftwareReleaseVersion"].isEmpty())
            origin.system = System::Linux;

        select("TARGET_INFO_GPU", {"cuDevice?", "name", "computeMajor?", "computeMinor?", "smCount?"}, [&](Row row) {
            TraceOrigin::Gpu& gpu = origin.gpus[row.id()];
            const std::string_view name = row.text();
            // Windows lists its other adapters too, and they have no compute capability.
            if (const unsigned major = row.id(); major > 0)
                gpu = {std::string(name), 10 * major + row.id(), row.id()};
            else if (gpu.name.empty() && name.find("NVIDIA") != std::string_view::npos)
                gpu.name = name;
        });
        select("TARGET_INFO_SESSION_START_TIME", {"utcTime?"}, [&](Row row) {
            if (const std::string_view time = row.text(); !time.empty())
                origin.started = std::string(time) + "Z";
        });
        if (!columnsOf("CUPTI_ACTIVITY_KIND_KERNEL").empty())
            select(
                "PROCESSES", {"name"}, [&](Row row) { origin.program = row.text(); },
                "globalPid = (SELECT globalPid FROM CUPTI_ACTIVITY_KIND_KERNEL)");
        if (origin.program.starts_with("python"))
            origin.framework = Framework::OtherPython;
    }

    void readStreams() {
        constexpr std::int64_t kBlocking = 1;
        constexpr std::int64_t kLegacy = 3;
        select("TARGET_INFO_CUDA_STREAM", {"processId?", "streamId?", "flag?"}, [&](Row row) {
            const std::uint32_t process = row.id();
            const std::uint64_t stream = callKey(process, row.id());
            const std::int64_t flag = row.number();
            if (flag == kBlocking || flag == kLegacy)
                (flag == kLegacy ? trace_.origin.legacyStreams : trace_.origin.blockingStreams).push_back(stream);
        });
    }

    void readWarnings() {
        select(
            "DIAGNOSTIC_EVENT", {"text"},
            [&](Row) { trace_.origin.gap = "Nsight Systems says that it lost CUDA events"; },
            "text LIKE '%CUPTI%dropped%' OR text LIKE '%CUDA%were lost%' OR text LIKE '%incomplete CUPTI%'");
        bool doubts = false;
        select(
            "DIAGNOSTIC_EVENT", {"text"}, [&](Row) { doubts = true; }, "text LIKE 'Not all CUDA events%'");
        if (doubts)
            trace_.origin.notes.emplace_back("Nsight Systems says that it may not have collected all CUDA events.");
    }

    Database file_;
    ForeignTrace& trace_;
    const ReadProgress& progress_;
    std::unordered_map<std::int64_t, std::uint32_t> names_;
    std::uint64_t rows_ = 1;
    std::uint64_t read_ = 0;
};

} // namespace

void readNsightTrace(const QString& path, ForeignTrace& trace, const ReadProgress& progress) {
    trace.origin.tool = "Nsight Systems";
    try {
        NsightReader(path, trace, progress).read();
    } catch (const SqliteError& error) {
        if (error.isOfDisk())
            throw;
        throw UnusableTrace(fmt::format("is cut short or damaged ({})", error.what()));
    }
}

} // namespace qs
