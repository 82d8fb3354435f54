#pragma once

#include "core/session/engine_link.hpp"
#include "core/session/recording_target.hpp"
#include "core/session/shared_run.hpp"

#include <atomic>

namespace qs {

/// Commands from any thread to the one that drives an engine.
class RunControl {
public:
    void configure(Settings settings) {
        const std::scoped_lock lock(mutex_);
        next_ = std::move(settings);
    }
    void stop() { stopped_ = true; }

    [[nodiscard]] bool stopped() const { return stopped_; }
    std::optional<Settings> takeSettings() {
        const std::scoped_lock lock(mutex_);
        return std::exchange(next_, std::nullopt);
    }

private:
    std::mutex mutex_;
    std::optional<Settings> next_;
    std::atomic<bool> stopped_ = false;
};

struct RunOrder {
    std::string device;
    Settings settings;
    EngineOptions engine{};
    /// After a refusal, wait for other settings instead of ending.
    bool interactive = false;
    std::uint64_t mostLaunches = kMostLaunches;
};

/// Runs one engine process to its end and records it. Throws Error if it cannot start; after that, whatever
/// happens is in the run's ending. Returns a problem with the disk, if there was one.
std::optional<Error> driveEngine(const RunOrder& order, RunControl& control, RecordingTarget& target,
                                 SharedRun& shared);

} // namespace qs
