#pragma once

#include "core/session/recorder.hpp"
#include "core/session/shared_run.hpp"

#include <future>

namespace qs {

/// Moves one run from a ring into a SharedRun and onto disk. The disk is written on another thread, so that a slow
/// one delays neither the ring nor the charts.
class RunWriter {
public:
    /// Gets each record first, under the run's lock, and gives the recorder what it makes of it.
    using Translator = std::function<void(const Record&, Recorder&)>;

    /// `shared` already holds the run's header.
    RunWriter(RecordingFile& file, SharedRun& shared, RingReader& ring, Translator translator = {});

    [[nodiscard]] Recorder& recorder() { return recorder_; }

    /// Takes what is waiting in the ring, and returns whether there was anything. Throws DamagedData.
    bool pump();
    /// Set once the disk has failed. Nothing more is stored, and the run should be stopped.
    [[nodiscard]] const std::optional<std::string>& diskProblem() const { return diskProblem_; }

    /// Between segments: stores all so far, and replaces the provisional figures with ones from the whole clock
    /// alignment.
    void summarise();
    /// The same at the end of the run.
    void complete();
    void end(RunEnding ending);

private:
    void commit();
    void collectCommit();
    void adoptSummaries();

    RecordingFile& file_;
    SharedRun& shared_;
    RingReader& ring_;
    Translator translator_;
    Recorder recorder_;
    std::future<void> commit_;
    std::uint64_t committingPosition_ = 0;
    std::vector<std::size_t> committingBlocks_;
    std::chrono::steady_clock::time_point lastCommit_;
    std::chrono::steady_clock::time_point lastRefresh_;
    std::optional<std::string> diskProblem_;
};

} // namespace qs
