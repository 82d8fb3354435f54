#include "core/capture/engine/engine_run.hpp"

#include "core/analysis/verdict/post_mortem.hpp"
#include "core/base/platform/reset_log.hpp"
#include "core/base/quantity.hpp"
#include "core/base/version.hpp"
#include "core/model/forms/text_form.hpp"
#include "core/wire/commands.hpp"

#include <QDateTime>

#include <fmt/core.h>

namespace qs {

void beginRun(Machine machine, RecordingTarget& target, SharedRun& shared) {
    const std::size_t index = target.file().runCount();
    shared.write([&](StoredRun& stored) {
        stored = {target.path(), index, {}};
        stored.run.started = QDateTime::currentDateTimeUtc().toString(Qt::ISODate).toStdString();
        stored.run.programVersion = kVersion;
        stored.run.machine = std::move(machine);
    });
}

std::optional<bool> resetLoggedSince(Nanos began, const Machine& machine) {
    if (machine.simulated || !machine.watchdog.limit)
        return std::nullopt;
    return awaitLoggedReset(
        readResetLog, [&] { return monotonicNow() - began; }, preciseSleep);
}

EngineRun::EngineRun(const std::string& device, const EngineOptions& options, RunControl& control,
                     RecordingTarget& target, SharedRun& shared, Machine& greeted)
    : options_(options), control_(control), target_(target), stored_(shared.unlocked()), link_(device, options) {
    Greeting greeting = link_.awaitGreeting([&] { return control.stopped(); });
    greeted = greeting.machine;
    if (greeting.problem)
        throw Error(*greeting.problem);
    // Each simulated run has a PC of its own.
    if (!greeting.machine.simulated)
        claim_.emplace(greeting.gpuKey, GpuClaim::Use::Alone);
    beginRun(std::move(greeting.machine), target, shared);
    writer_.emplace(target.file(), shared, source_);
}

bool EngineRun::carryOut(const Settings& settings) {
    if (!control_.stopped())
        send(settings);
    return follow();
}

bool EngineRun::awaitSettings() {
    waitingForCommand_ = true;
    return follow();
}

bool EngineRun::completed() const {
    const std::deque<Segment>& segments = stored_.run.segments;
    return !segments.empty() && segments.back().close && !segments.back().endedBy(SegmentEnding::Refused);
}

void EngineRun::send(const Settings& settings) {
    link_.send(toText(settings));
    pause_ = settings.pause;
    waitingForCommand_ = false;
    quiet_ = 0ns;
}

void EngineRun::stop(std::optional<std::string> reason) {
    if (std::exchange(stopSent_, true))
        return;
    stopReason_ = std::move(reason);
    link_.send(std::string(kStopCommand));
    waitingForCommand_ = false;
    quiet_ = 0ns;
}

bool EngineRun::follow() {
    for (;;) {
        bool busy = false;
        try {
            busy = !death_ && writer_->pump();
        } catch (const DamagedData& damage) {
            death_ = fmt::format("The engine sent nonsense ({}).", damage.what());
        }
        if (!ended_ && !death_ && hasHung())
            death_ = fmt::format("The engine made no progress for {}, and was ended.", formatDuration(quiet_));
        if (death_ || (ended_ && !busy))
            return false;

        const bool idle = reader_.takeIdle();
        enforceLimits();
        if (control_.stopped())
            stop("");
        else if (const auto settings = control_.takeSettings(); settings && !stopSent_)
            send(*settings);
        else if (idle && !stopSent_)
            return true;
        ended_ = ended_ || link_.endsWithin(busy ? 0ms : 2ms);
    }
}

void EngineRun::enforceLimits() {
    if (writer_->diskProblem())
        stop("The recording could not be written any further.");
    if (Clock::now() - lastLimitCheck_ < 50ms)
        return;
    lastLimitCheck_ = Clock::now();
    if (stored_.run.launches() > options_.mostLaunches)
        stop(fmt::format("A recording holds {} launches, so the run was stopped there.",
                         formatCount(options_.mostLaunches)));
    if (stored_.run.state.now > kLongestRun + 1min)
        stop("A run lasts at most two hours, so it was stopped there.");
    if (!stopSent_ && target_.diskNearlyFull()) {
        diskNearlyFull_ = true;
        stop("The disk is full, so the run was stopped. The recording is whole up to that moment.");
    }
}

bool EngineRun::hasHung() {
    constexpr Nanos kPatienceWithStop = 5s;
    // A long gap between two looks means that this process slept, which says nothing of the engine.
    const auto now = Clock::now();
    quiet_ += std::min<Nanos>(now - std::exchange(lastLook_, now), 100ms);
    if (waitingForCommand_ || progress_ != reader_.progress())
        quiet_ = 0ns;
    progress_ = reader_.progress();
    if (stopSent_)
        return quiet_ > std::min(kPatienceWithStop, options_.patience);
    const std::optional<Attempt>& attempt = stored_.run.state.attempt;
    return quiet_ > options_.patience + pause_ + 2 * (attempt ? attempt->predicted.value_or(0ns) : 0ns);
}

std::optional<Error> EngineRun::finish(bool refusalIsAnAnswer) {
    if (!ended_ && !death_) {
        stop(std::nullopt);
        follow();
    }
    link_.kill();
    writer_->complete();
    const RunEnding ending = judge(refusalIsAnAnswer);
    if (ending.gpuMayHaveReset && !stored_.run.machine.simulated)
        noteGpuReset();
    writer_->end(ending);
    if (writer_->diskProblem())
        return Error(*writer_->diskProblem() + " The recording is whole up to that moment.");
    if (const auto& failure = reader_.failure(); failure && ending.outcome == Outcome::Refused)
        return Error(failure->message, failure->kind == Failure::Kind::NoGpu     ? ExitCode::NoGpu
                                       : failure->kind == Failure::Kind::Refused ? ExitCode::Refused
                                                                                 : ExitCode::BadInput);
    return diskNearlyFull_ ? std::optional(Error(stopReason_.value_or(""))) : std::nullopt;
}

RunEnding EngineRun::judge(bool refusalIsAnAnswer) {
    const Run& run = stored_.run;
    const auto inFlight = [&] { return findLaunchInFlight(target_.file(), stored_.index, run); };
    if (const auto& failure = reader_.failure())
        return endingAfterFailure(run, *failure, inFlight());
    if (death_ || !stopSent_ || !link_.endedCleanly())
        return endingAfterDeath(run, death_.value_or("The engine process crashed or was killed."),
                                resetLoggedSince(began_, run.machine), inFlight());
    if (stopReason_)
        return {Outcome::Stopped, {}, *stopReason_, false};
    return {completed() || refusalIsAnAnswer ? Outcome::Completed : Outcome::Refused, {}, "", false};
}

} // namespace qs
