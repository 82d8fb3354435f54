#pragma once

#include "core/capture/recorder/event_source.hpp"
#include "core/capture/recorder/recorder.hpp"
#include "core/capture/recorder/shared_run.hpp"

#include <future>

namespace qs {

/// Moves one run from its source into a SharedRun and onto disk. The disk is written on another thread, so that a slow
/// one delays neither the source nor the charts.
class RunWriter {
public:
    /// `shared` already holds the run's header.
    RunWriter(RecordingFile& file, SharedRun& shared, EventSource& source);

    /// Calls `add(sink)` under the run's lock, for what does not come through the source.
    template <class Add>
    void feed(Add add) {
        shared_.write([&](StoredRun&) { add(static_cast<EventSink&>(recorder_)); });
    }

    /// Takes what is waiting in the source, and returns whether there was anything. Throws DamagedData.
    bool pump();
    /// Set once the disk has failed. Nothing more is stored, and the run should be stopped.
    [[nodiscard]] const std::optional<std::string>& diskProblem() const { return diskProblem_; }

    /// Between segments: stores all so far, and replaces the provisional figures with ones from the whole clock
    /// alignment.
    void summarise();
    /// Like summarise(), for the end of the run.
    void complete();
    void end(RunEnding ending);

private:
    void commit();
    void collectCommit();
    void adoptSummaries();

    RecordingFile& file_;
    SharedRun& shared_;
    EventSource& source_;
    Recorder recorder_;
    std::future<void> commit_;
    std::vector<std::size_t> committingBlocks_;
    std::chrono::steady_clock::time_point lastCommit_;
    std::chrono::steady_clock::time_point lastRefresh_;
    std::optional<std::string> diskProblem_;
};

} // namespace qs
