#include "tests/support/scripted_program.hpp"

#include "core/capture/recorder/recorder.hpp"
#include "core/capture/watch/tap_reader.hpp"
#include "core/store/replay/stored_run.hpp"
#include "tests/support/files.hpp"

namespace qs::test {
namespace {

constexpr Nanos kOrigin = 100s;
constexpr std::uint32_t kProcess = 7;

} // namespace

ScriptedProgram::ScriptedProgram(double slowdown) : slowdown_(slowdown), now_(kOrigin + 1ms) {}

std::uint64_t ScriptedProgram::nameOf(const std::string& text) {
    const auto [name, isNew] = names_.try_emplace(text, names_.size() + 1);
    if (isNew)
        capture_.emplace_back(RecordType::TapName, std::string(reinterpret_cast<const char*>(&name->second), 8) + text);
    return name->second;
}

std::uint64_t ScriptedProgram::call(TapEnter enter, Nanos length, std::uint64_t result) {
    enter.key = callKey(kProcess, ++calls_);
    enter.time = now_;
    enter.name = nameOf("call " + std::to_string(static_cast<int>(enter.call)));
    write(enter);
    now_ += length;
    write(TapReturn{.key = enter.key, .time = now_, .cpu = std::min<Nanos>(length, 20us), .result = result});
    return enter.key;
}

void ScriptedProgram::queue(TapCall kind, std::uint64_t stream, Nanos time, TapWork work) {
    work.key = call({.work = work.name, .blocks = work.size, .stream = stream, .call = kind}, 5us);
    run(stream, time, work);
}

void ScriptedProgram::launchGraph(std::uint64_t stream, int kernels, Nanos time, Nanos gap) {
    const std::uint64_t key = call({.stream = stream, .call = TapCall::Graph}, 5us);
    run(stream, 1us, {.key = key, .graph = 1, .kind = OperationKind::Memset});
    for (int kernel = 0; kernel < kernels; ++kernel) {
        gpuFreeAt_ += gap;
        run(stream, time, {.key = key, .name = nameOf("node"), .size = 1, .graph = 1});
    }
}

void ScriptedProgram::waitOnOtherThread(std::uint64_t event) {
    const Nanos before = now_;
    call({.thread = 1, .call = TapCall::EventWait, .event = event},
         std::max<Nanos>(eventEnds_[event] - now_, 0ns) + 8us);
    now_ = before;
}

void ScriptedProgram::run(std::uint64_t stream, Nanos time, TapWork work) {
    work.serial = ++serial_;
    work.start = std::max({now_ + std::exchange(hold_, 0ns), gpuFreeAt_, streamEnds_[stream]});
    work.end = gpuFreeAt_ = streamEnds_[stream] = work.start + scaled(time, slowdown_);
    truePile_ = std::max(truePile_, gpuFreeAt_ - now_);
    write(work);
}

void ScriptedProgram::launch(std::uint64_t stream, Nanos time, const std::string& kernel, std::uint64_t blocks) {
    queue(TapCall::Launch, stream, time, {.name = nameOf(kernel), .size = blocks});
}

void ScriptedProgram::launch(std::uint64_t stream, Nanos time, const std::string& kernel, const LaunchShape& shape) {
    queue(TapCall::Launch, stream, time, {.name = nameOf(kernel), .size = shape.blocks(), .shape = shape});
}

void ScriptedProgram::readCpu(double cores) {
    cpu_ += scaled(now_ - std::exchange(cpuReadAt_, now_), cores);
    write(TapPulse{.time = now_, .processCpu = cpu_, .process = kProcess});
}

void ScriptedProgram::copyAsync(std::uint64_t stream, Nanos time) {
    queue(TapCall::AsyncCopy, stream, time,
          {.size = 1000, .kind = OperationKind::Copy, .direction = Direction::ToDevice});
}

void ScriptedProgram::hostFunction(std::uint64_t stream, Nanos time) {
    call({.stream = stream, .call = TapCall::HostFunction}, 5us);
    streamEnds_[stream] = std::max(now_, streamEnds_[stream]) + time;
}

void ScriptedProgram::record(std::uint64_t event, std::uint64_t stream) {
    call({.stream = stream, .call = TapCall::RecordEvent, .event = event}, 0us);
    eventEnds_[event] = streamEnds_[stream];
}

void ScriptedProgram::awaitEvent(std::uint64_t stream, std::uint64_t event) {
    call({.stream = stream, .call = TapCall::AwaitEvent, .event = event}, 0us);
    streamEnds_[stream] = std::max(streamEnds_[stream], eventEnds_[event]);
}

void ScriptedProgram::waitUntil(TapCall kind, std::uint64_t stream, std::uint64_t event, Nanos end) {
    call({.stream = stream, .call = kind, .event = event}, std::max<Nanos>(end - now_, 0ns) + 8us);
}

Run ScriptedProgram::watched(double slower, Framework framework) const {
    Run run;
    run.machine.watchdog.batched = true;
    run.machine.conditions.multiprocessors = kMultiprocessors;
    Recorder recorder(run, 0);
    TapReader reader({.watchdog = Watchdog().asked({.limit = 2s}), .work = "app", .slower = slower}, kOrigin);
    const TapHello hello{.time = kOrigin, .process = kProcess, .framework = framework};
    reader.take({TapHello::kType, {reinterpret_cast<const char*>(&hello), sizeof hello}}, recorder);
    for (const auto& [type, payload] : capture_)
        reader.take({type, payload}, recorder);
    const Nanos end = std::max(now_, gpuFreeAt_) + 1ms;
    if (const TapPulse last{.time = end, .reported = end, .process = kProcess, .whole = end}; flushes_)
        reader.take({TapPulse::kType, {reinterpret_cast<const char*>(&last), sizeof last}}, recorder);
    reader.finish(end, recorder);
    run.state.ending.emplace();
    RecordingFile(writeFile(scratch("scripted.qscope"), ""), RecordingFile::Mode::Create).put(recorder.takeChanges());
    return openRecording(scratch("scripted.qscope")).front().run;
}

} // namespace qs::test
