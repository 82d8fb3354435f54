#pragma once

#include "core/session/engine_run.hpp"

#include <thread>

namespace qs {

/// Work on a GPU, carried out on a thread of its own and recorded into one file. The window and the command line
/// both watch one of these.
class Session {
public:
    /// With no path the recording is an unsaved run. Throws Error if the path cannot be used.
    Session(RunOrder order, const QString& path, bool overwrite);
    /// Stops the run, and waits until its recording is complete.
    ~Session();
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;

    void configure(Settings settings) { control_.configure(std::move(settings)); }
    void stop() { control_.stop(); }

    [[nodiscard]] bool finished() const { return finished_; }
    [[nodiscard]] std::shared_ptr<SharedRun> run() const { return run_; }

    // Once finished:
    [[nodiscard]] bool recorded() const { return recorded_; }
    /// Why it could not start, or what went wrong with the disk.
    [[nodiscard]] const std::optional<Error>& problem() const { return problem_; }

private:
    void work(const RunOrder& order);

    RunControl control_;
    RecordingTarget target_;
    std::shared_ptr<SharedRun> run_ = std::make_shared<SharedRun>();
    std::optional<Error> problem_;
    bool recorded_ = false;
    std::atomic<bool> finished_ = false;
    std::jthread thread_;
};

} // namespace qs
