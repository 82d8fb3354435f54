#include "tests/support/sample_traces.hpp"

#include "core/store/files/recording_file.hpp"
#include "tests/support/files.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <map>
#include <random>

namespace qs::test {
namespace {

using Work = TracedStep::Work;

std::int64_t endOf(const SampleProgram& program) {
    std::int64_t end = 0;
    for (const TracedStep& step : program.steps)
        end = std::max({end, step.end, step.finish});
    return end;
}

} // namespace

SampleProgram randomProgram(unsigned seed, std::size_t launches) {
    std::mt19937 random(seed);
    const auto upTo = [&](unsigned most) { return static_cast<std::int64_t>(1 + random() % most); };
    SampleProgram program;
    std::array<std::int64_t, 3> ends{};
    std::int64_t now = 100;
    for (std::size_t launch = 1; launch <= launches; ++launch) {
        const std::size_t stream = random() % ends.size();
        const std::int64_t start = std::max(ends.at(stream), now + 6);
        ends.at(stream) = start + upTo(300);
        program.launch(now, start, ends.at(stream), 7 + static_cast<int>(stream));
        now += 4 + upTo(20);
        if (upTo(200) == 1 || launch == launches) {
            const std::int64_t woken = std::max(now, std::ranges::max(ends)) + 8;
            program.call("cudaDeviceSynchronize", now, woken);
            now = woken + 1;
        }
    }
    return program;
}

QString writePyTorchTrace(const QString& path, const SampleProgram& program, PyTorchStyle style) {
    const bool recent = style == PyTorchStyle::Recent;
    const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(
        gzopen(path.toLocal8Bit().constData(), path.endsWith(".gz") ? "wb1" : "wbT"), gzclose);
    const auto write = [&](const std::string& text) { gzputs(file.get(), text.c_str()); };
    const auto event = [&](const char* category, const std::string& name, std::int64_t begin, std::int64_t end,
                           const std::string& arguments) {
        write(fmt::format(R"({{"ph": "X", "cat": "{}", "name": "{}", "pid": 4242, "tid": {}, "ts": {}, "dur": {}, )"
                          R"("args": {{{}}}}},)"
                          "\n",
                          category, name, recent ? "4242" : R"("4242")",
                          recent ? fmt::format("{}.250", begin + 5'000'000'000'000)
                                 : std::to_string(begin + 1'623'142'623'000'000),
                          end - begin, arguments));
    };
    write(fmt::format(R"({{"schemaVersion": 1, "host_name": "{}", "deviceProperties": [{{"id": 0, "name": "NVIDIA )"
                      R"(GeForce RTX 3080", "computeMajor": 8, "computeMinor": 6}}], "traceEvents": [)",
                      kTracedHost));
    event("user_annotation", program.range, 0, endOf(program), "");
    // As in real traces, calls and work are not in one order of time.
    for (std::size_t index = program.steps.size(); index-- > 0;) {
        const TracedStep& step = program.steps[index];
        const std::string common =
            fmt::format(R"("device": 0, "stream": {}, "correlation": {})", step.stream, index + 1);
        if (step.work == Work::Kernel)
            event(recent ? "kernel" : "Kernel", "void blur<3>(float*)", step.start, step.finish,
                  common + R"(, "registers per thread": 32, "grid": [10, 4, 1], "block": [256, 1, 1])");
        if (step.work == Work::Download || step.work == Work::Upload)
            event(recent ? "gpu_memcpy" : "Memcpy",
                  step.work == Work::Upload ? "Memcpy HtoD (Pageable -> Device)" : "Memcpy DtoH (Device -> Pageable)",
                  step.start, step.finish, common + R"(, "bytes": 4096)");
    }
    for (std::size_t index = 0; index < program.steps.size(); ++index)
        if (const TracedStep& step = program.steps[index]; !step.call.empty())
            event(recent ? "cuda_runtime" : "Runtime", step.call, step.begin, step.end,
                  fmt::format(R"("cbid": 211, "correlation": {})", index + 1));
    // PyTorch does not escape a Windows path.
    write(fmt::format(R"({{"name": "process_name", "ph": "M", "pid": 4242, "args": {{"name": "python3"}}}}], )"
                      R"("traceName": "C:\Users\{}\update\trace.json"{}}})",
                      kTracedUser, recent ? R"(, "baseTimeNanoseconds": 1735632360000000000)" : ""));
    return path;
}

QString writeNsightExport(const QString& path, const SampleProgram& program) {
    constexpr std::int64_t kProcess = (std::int64_t{1} << 48) | (std::int64_t{4242} << 24);
    const Database file(sqliteUri(writeFile(path, ""), false), true);
    file.execute(fmt::format(R"(
        PRAGMA journal_mode = OFF; BEGIN;
        CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value);
        CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, globalTid, correlationId, nameId, returnValue);
        CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, streamId, correlationId, deviceId DEFAULT 0,
            globalPid DEFAULT {0}, demangledName DEFAULT 1, gridX DEFAULT 10, gridY DEFAULT 4, gridZ DEFAULT 1);
        CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (start, end, streamId, correlationId, deviceId DEFAULT 0,
            globalPid DEFAULT {0}, bytes DEFAULT 4096, copyKind DEFAULT 2, srcKind DEFAULT 2, dstKind DEFAULT 0);
        CREATE TABLE NVTX_EVENTS (start, end, eventType, globalTid, text);
        CREATE TABLE PROCESSES (globalPid, name);
        CREATE TABLE TARGET_INFO_GPU (name, uuid, cuDevice, computeMajor, computeMinor);
        CREATE TABLE TARGET_INFO_SYSTEM_ENV (name, value);
        CREATE TABLE TARGET_INFO_CUDA_STREAM (streamId, processId, flag);
        INSERT INTO StringIds VALUES (1, 'void blur<3>(float*)');
        INSERT INTO NVTX_EVENTS VALUES (0, {1}, 59, {0} + 4243, '{2}');
        INSERT INTO PROCESSES VALUES ({0}, '/home/{3}/python3');
        INSERT INTO TARGET_INFO_GPU VALUES ('NVIDIA GeForce RTX 3080', '{4}', 0, 8, 6);
        INSERT INTO TARGET_INFO_SYSTEM_ENV VALUES ('Hostname', '{4}'), ('OsDescription', '{5}'),
            ('SoftwarePlatform', 'PC'), ('SoftwareReleaseVersion', '10');
        INSERT INTO TARGET_INFO_CUDA_STREAM VALUES (6, 4242, 3), (7, 4242, 1), (8, 4242, 2), (9, 4242, 2))",
                             kProcess, 1000 * endOf(program), program.range, kTracedUser, kTracedHost, program.system));
    const auto inserter = [&](const std::string& kind) {
        return file.prepare(
            ("INSERT INTO CUPTI_ACTIVITY_KIND_" + kind + " (start, end, streamId, correlationId) VALUES (?, ?, ?, ?)")
                .c_str());
    };
    Statement kernel = inserter("KERNEL");
    Statement copy = inserter("MEMCPY");
    Statement call = file.prepare("INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (?, ?, ?, ?, ?, ?)");
    std::map<std::string, std::int64_t> names;
    std::int64_t correlation = 0;
    for (const TracedStep& step : program.steps) {
        ++correlation;
        if (step.work != Work::None)
            (step.work == Work::Kernel ? kernel : copy)
                .with(1000 * step.start, 1000 * step.finish, step.stream, correlation)
                .step();
        const std::int64_t name = names.try_emplace(step.call, names.size() + 2).first->second;
        if (!step.call.empty())
            call.with(1000 * step.begin, 1000 * step.end, kProcess + 4243, correlation, name, step.result).step();
    }
    for (const auto& [name, id] : names)
        file.execute(fmt::format("INSERT INTO StringIds VALUES ({}, '{}_v7000')", id, name));
    file.execute("COMMIT");
    return path;
}

} // namespace qs::test
