#pragma once

#include "core/base/platform/clock.hpp"
#include "core/capture/engine/engine_link.hpp"
#include "core/capture/engine/engine_reader.hpp"
#include "core/capture/recorder/run_writer.hpp"
#include "core/capture/session/gpu_claim.hpp"
#include "core/capture/session/recording_target.hpp"
#include "core/capture/session/run_control.hpp"

namespace qs {

/// One engine process from its start to its end, recorded as one run.
class EngineRun {
public:
    /// Throws Error if it cannot start. After that, whatever happens is in the run's ending.
    EngineRun(const std::string& device, const EngineOptions& options, RunControl& control, RecordingTarget& target,
              SharedRun& shared, Machine& greeted);

    /// Returns true once the engine has run these settings or later ones from the RunControl, and false if it ended.
    bool carryOut(const Settings& settings);
    /// Like carryOut(), for the next settings that arrive through the RunControl.
    bool awaitSettings();
    /// Whether the last segment ran, as opposed to being refused.
    [[nodiscard]] bool completed() const;
    /// Makes the figures so far final.
    void summarise() { writer_->summarise(); }

    /// Ends the process and completes the run. Returns a problem that is not the GPU's: the disk, or bad input.
    std::optional<Error> finish(bool refusalIsAnAnswer);

private:
    using Clock = std::chrono::steady_clock;

    void send(const Settings& settings);
    void stop(std::optional<std::string> reason);
    bool follow();
    void enforceLimits();
    bool hasHung();
    RunEnding judge(bool refusalIsAnAnswer);

    EngineOptions options_;
    RunControl& control_;
    RecordingTarget& target_;
    const StoredRun& stored_;
    EngineLink link_;
    EngineReader reader_;
    RingSource source_{link_.records(), reader_};
    std::optional<GpuClaim> claim_;
    std::optional<RunWriter> writer_;

    bool ended_ = false;
    bool stopSent_ = false;
    std::optional<std::string> stopReason_; ///< Empty if the engine had finished by itself.
    std::optional<std::string> death_;
    bool diskNearlyFull_ = false;
    bool waitingForCommand_ = false;
    Nanos pause_{};
    Nanos quiet_{};
    std::uint64_t progress_ = 0;
    Nanos began_ = monotonicNow();
    Clock::time_point lastLook_ = Clock::now();
    Clock::time_point lastLimitCheck_ = Clock::now();
};

/// Adds a run with only its header to the recording and to `shared`.
void beginRun(Machine machine, RecordingTarget& target, SharedRun& shared);

/// Whether the system's log has a GPU reset since this monotonic time. It waits a little for a late entry. Empty if
/// the log cannot be read, or the PC has no real watchdog.
std::optional<bool> resetLoggedSince(Nanos began, const Machine& machine);

} // namespace qs
