#pragma once

#include "core/wire/tap_records.hpp"
#include "tests/support/tap_capture.hpp"

#include <map>

namespace qs::test {

/// A program of one thread on a virtual clock, which leaves the records that a tap would. Its GPU runs one thing at a
/// time, in the order in which it was queued.
class ScriptedProgram {
public:
    static constexpr std::uint32_t kMultiprocessors = 100;

    explicit ScriptedProgram(double slowdown = 1);

    void work(Nanos time) { now_ += time; }
    /// The driver sends the next launch this late.
    void holdNext(Nanos time) { hold_ = time; }
    void launch(std::uint64_t stream, Nanos time, const std::string& kernel = "kernel", std::uint64_t blocks = 1);
    void launch(std::uint64_t stream, Nanos time, const std::string& kernel, const LaunchShape& shape);
    /// The tap reads the process's CPU time, which has grown at this many cores since the last reading.
    void readCpu(double cores);
    void copyAsync(std::uint64_t stream, Nanos time);
    void hostFunction(std::uint64_t stream, Nanos time);
    void record(std::uint64_t event, std::uint64_t stream);
    void awaitEvent(std::uint64_t stream, std::uint64_t event);
    void waitForStream(std::uint64_t stream) { waitUntil(TapCall::StreamWait, stream, 0, streamEnds_[stream]); }
    void waitForEvent(std::uint64_t event) { waitUntil(TapCall::EventWait, 0, event, eventEnds_[event]); }
    void waitForDevice() { waitUntil(TapCall::DeviceWait, 0, 0, gpuFreeAt_); }
    /// Another thread waits for the event, while this one goes on.
    void waitOnOtherThread(std::uint64_t event);
    /// A run of queries that ends with the stream ready.
    void poll(std::uint64_t stream, std::uint32_t queries, Nanos time) {
        call({.stream = stream, .call = TapCall::StreamPoll, .queries = queries}, time);
    }
    /// A graph of a memset and then kernels, with gaps between them.
    void launchGraph(std::uint64_t stream, int kernels, Nanos time, Nanos gap = 0ns);
    void memset(std::uint64_t stream, Nanos time) {
        queue(TapCall::Memset, stream, time, {.kind = OperationKind::Memset});
    }
    /// Work that leaves no record follows the last launch.
    void addUnseen(Nanos time) { gpuFreeAt_ += time; }
    /// It ends without a last flush.
    void dieAtOnce() { flushes_ = false; }
    void fail(std::uint64_t error) { call({.call = TapCall::Allocation}, 5us, error); }

    /// The most that the GPU ever had left to do.
    [[nodiscard]] Nanos truePile() const { return truePile_; }
    /// As watched under a 2 s limit, and opened from its file, scripted.qscope in the scratch folder.
    [[nodiscard]] Run watched(double slower = 1, Framework framework = Framework::Cuda) const;

private:
    template <class Struct>
    void write(const Struct& record) {
        capture_.emplace_back(Struct::kType, std::string(reinterpret_cast<const char*>(&record), sizeof record));
    }
    std::uint64_t nameOf(const std::string& text);
    std::uint64_t call(TapEnter enter, Nanos length, std::uint64_t result = 0);
    void queue(TapCall kind, std::uint64_t stream, Nanos time, TapWork work);
    void run(std::uint64_t stream, Nanos time, TapWork work);
    void waitUntil(TapCall kind, std::uint64_t stream, std::uint64_t event, Nanos end);

    double slowdown_;
    bool flushes_ = true;
    Nanos now_;
    Nanos gpuFreeAt_{};
    Nanos hold_{};
    Nanos truePile_{};
    Nanos cpu_{};
    Nanos cpuReadAt_ = now_;
    std::uint32_t calls_ = 0;
    std::uint64_t serial_ = 0;
    std::map<std::uint64_t, Nanos> streamEnds_;
    std::map<std::uint64_t, Nanos> eventEnds_;
    std::map<std::string, std::uint64_t> names_;
    Capture capture_;
};

} // namespace qs::test
