#include "core/session/engine_run.hpp"

#include "core/analysis/post_mortem.hpp"
#include "core/base/quantity.hpp"
#include "core/base/version.hpp"
#include "core/engine/device_id.hpp"
#include "core/engine/engine_process.hpp"
#include "core/model/text_form.hpp"
#include "core/platform/reset_log.hpp"
#include "core/session/gpu_claim.hpp"
#include "core/session/run_writer.hpp"

#include <QDateTime>

#include <fmt/core.h>

namespace qs {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Nanos kPatienceWithStop = 5s;

class EngineRun {
public:
    EngineRun(const RunOrder& order, RunControl& control, EngineLink& link, RecordingTarget& target, SharedRun& shared)
        : order_(order), control_(control), link_(link), target_(target), run_(shared.unlocked().run),
          runIndex_(shared.unlocked().index), writer_(target.file(), shared, link.records()) {}

    std::optional<Error> run() {
        send(order_.settings);
        try {
            follow();
        } catch (const DamagedData& damage) {
            death_ = fmt::format("The engine sent nonsense ({}).", damage.what());
        }
        link_.kill();
        writer_.complete();
        const RunEnding ending = judge();
        if (ending.gpuMayHaveReset && !run_.machine.simulated)
            noteGpuReset();
        writer_.end(ending);
        if (writer_.diskProblem())
            return Error(*writer_.diskProblem() + " The recording is whole up to that moment.");
        return diskNearlyFull_ ? std::optional(Error(stopReason_.value_or(""))) : std::nullopt;
    }

private:
    void send(const Settings& settings) {
        link_.send(toText(settings));
        pause_ = settings.pause;
        waitingForCommand_ = false;
        quiet_ = 0ns;
    }

    void stop(std::optional<std::string> reason) {
        if (std::exchange(stopSent_, true))
            return;
        stopReason_ = std::move(reason);
        link_.send(std::string(kStopCommand));
        waitingForCommand_ = false;
        quiet_ = 0ns;
    }

    void follow() {
        for (bool ended = false;;) {
            const bool busy = writer_.pump();
            if (ended && !busy)
                return;
            obeyControl();
            enforceLimits();
            if (!ended && hasHung()) {
                death_ = fmt::format("The engine made no progress for {}, and was ended.", formatDuration(quiet_));
                link_.kill();
                ended = true;
            }
            ended = ended || link_.endsWithin(busy ? 0ms : 2ms);
        }
    }

    void obeyControl() {
        const bool idle = writer_.recorder().takeIdle();
        if (control_.stopped())
            stop("");
        else if (const auto settings = control_.takeSettings(); settings && !stopSent_)
            send(*settings);
        else if (idle && order_.interactive && !completed())
            waitingForCommand_ = true;
        else if (idle)
            stop(std::nullopt);
    }

    [[nodiscard]] bool completed() const {
        return !run_.segments.empty() && run_.segments.back().close &&
               !run_.segments.back().endedBy(SegmentEnding::Refused);
    }

    void enforceLimits() {
        if (writer_.diskProblem())
            stop("The recording could not be written any further.");
        if (Clock::now() - lastLimitCheck_ < 50ms)
            return;
        lastLimitCheck_ = Clock::now();
        if (run_.launches() > order_.mostLaunches)
            stop(fmt::format("A recording holds {} launches, so the run was stopped there.",
                             formatCount(order_.mostLaunches)));
        if (run_.state.now > kLongestRun + 1min)
            stop("A run lasts at most two hours, so it was stopped there.");
        if (!stopSent_ && target_.diskNearlyFull()) {
            diskNearlyFull_ = true;
            stop("The disk is full, so the run was stopped. The recording is whole up to that moment.");
        }
    }

    bool hasHung() {
        // A long gap between two looks means that this process slept, which says nothing of the engine.
        const auto now = Clock::now();
        quiet_ += std::min<Nanos>(now - std::exchange(lastLook_, now), 100ms);
        if (waitingForCommand_ ||
            std::exchange(progress_, writer_.recorder().progress()) != writer_.recorder().progress())
            quiet_ = 0ns;
        if (stopSent_)
            return quiet_ > std::min(kPatienceWithStop, order_.engine.patience);
        return quiet_ > order_.engine.patience + pause_ +
                            2 * (run_.state.attempt ? run_.state.attempt->predicted.value_or(0ns) : 0ns);
    }

    [[nodiscard]] std::optional<bool> resetLogged() const {
        const auto log = run_.machine.simulated ? std::nullopt : readResetLog();
        return log ? std::optional(!log->ages.empty() && log->ages.front() <= Clock::now() - began_) : std::nullopt;
    }

    RunEnding judge() {
        const auto inFlight = [&] { return findLaunchInFlight(target_.file(), runIndex_, run_); };
        if (const auto& failure = writer_.recorder().failure())
            return endingAfterFailure(run_, *failure, inFlight());
        if (death_ || !stopSent_ || !link_.endedCleanly())
            return endingAfterDeath(run_, death_.value_or("The engine process crashed or was killed."), resetLogged(),
                                    inFlight());
        if (stopReason_)
            return {Outcome::Stopped, {}, *stopReason_, false};
        return {completed() ? Outcome::Completed : Outcome::Refused, {}, "", false};
    }

    const RunOrder& order_;
    RunControl& control_;
    EngineLink& link_;
    RecordingTarget& target_;
    const Run& run_;
    std::size_t runIndex_;
    RunWriter writer_;

    bool stopSent_ = false;
    std::optional<std::string> stopReason_; ///< Empty if the engine had finished by itself.
    std::optional<std::string> death_;
    bool diskNearlyFull_ = false;
    bool waitingForCommand_ = false;
    Nanos pause_{};
    Nanos quiet_{};
    std::uint64_t progress_ = 0;
    Clock::time_point began_ = Clock::now();
    Clock::time_point lastLook_ = began_;
    Clock::time_point lastLimitCheck_ = began_;
};

} // namespace

std::optional<Error> driveEngine(const RunOrder& order, RunControl& control, RecordingTarget& target,
                                 SharedRun& shared) {
    if (order.settings.unguarded && !parseDeviceId(order.device).simulated())
        throw Error("Only a simulated device can run without the guard. Leave --unguarded out.");
    EngineLink link(order.device, order.engine);
    Greeting greeting = link.awaitGreeting([&] { return control.stopped(); });
    if (greeting.problem)
        throw Error(*greeting.problem);
    // Each simulated run has a PC of its own.
    std::optional<GpuClaim> claim;
    if (!greeting.machine.simulated)
        claim.emplace(greeting.gpuKey);

    const std::size_t index = target.file().runCount();
    shared.write([&](StoredRun& stored) {
        stored = {target.path(), index, {}};
        stored.run.started = QDateTime::currentDateTimeUtc().toString(Qt::ISODate).toStdString();
        stored.run.programVersion = kVersion;
        stored.run.machine = std::move(greeting.machine);
    });
    return EngineRun(order, control, link, target, shared).run();
}

} // namespace qs
