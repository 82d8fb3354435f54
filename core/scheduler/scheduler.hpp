#pragma once

// Makes all of steering's decisions. docs/steering-design.md has the rules.
//
// It has no driver, thread or clock: the caller says what happened and when, one call at a time, and does what it is
// told. So the tests can run it in virtual time.

#include "core/scheduler/duty_cycle.hpp"
#include "core/scheduler/pausable_launches.hpp"
#include "core/scheduler/wait_allowance.hpp"

namespace qs::scheduler {

enum class CallResult : std::uint8_t {
    Succeeded,
    Failed,
    RanWhole ///< The first part could not be launched, but the original kernel could.
};

class Scheduler {
public:
    explicit Scheduler(Gpu& gpu) : gpu_(gpu) {}

    void setLimits(const Limits& limits);

    // Each call goes through arrive(), decide() until it may proceed, and finish(). The OpenCall must not move.
    void arrive(OpenCall& call, Nanos now);
    Decision decide(OpenCall& call, Nanos now);
    /// `ownEvent` is the one that the decision asked for, or 0. A call may finish without having proceeded.
    void finish(OpenCall& call, CallResult result, EventHandle ownEvent, Nanos now);

    /// The program has queried a stream or an event, which counts as a wait of that kind here. Gives the right answer:
    /// the driver knows nothing of the parts that are still to come, nor of the calls that are held.
    bool answerQuery(const Call& query, bool driverSaysDone, Nanos now);

    /// For steering's own thread, which is thread 0, and for a thread that has a launch in its per-thread stream.
    std::optional<PartOrder> takeDuePart(ThreadId thread, Nanos now);
    void notePartLaunched(LaunchId launch, bool succeeded, Nanos now);
    [[nodiscard]] std::optional<Nanos> timeToNextLook(ThreadId thread, Nanos now) const;

    /// Whether such work has been seen to outlast the chunk.
    bool isKnownLong(const Work& work);
    [[nodiscard]] bool anyMayWait(int device) const { return streams_.anyMayWait(device); }
    [[nodiscard]] bool hasUnfinishedLaunches() const { return !launches_.empty(); }
    /// Forgets what all kernels cost. Call it after code has been unloaded.
    void forgetKernels() { costs_.clear(); }
    /// These two enclose a call that has had its turn, and may destroy the context.
    void beginEnding(ContextId context) { streams_.beginEnding(context); }
    void finishEnding(ContextId context) { streams_.finishEnding(context); }
    /// Call it after the context has been destroyed, with all its work.
    void forgetContext(ContextId context, Nanos now);

private:
    void plan(OpenCall& call, Nanos now);
    bool isBehindOthers(OpenCall& call, Nanos now);
    void stepAsideIfStalled(const OpenCall& call, Nanos now);
    bool hasStalled(const PausableLaunch& launch, const OpenCall& call, Nanos now);
    bool givesUp(bool mayBeWaiting, Nanos overdue, Nanos now);
    bool givesUpOn(Stream& stream, Nanos since, ThreadId thread, Nanos now);
    bool canPrepareEarly(const OpenCall& call);
    std::optional<Decision> prepare(OpenCall& call, Nanos now);
    std::optional<Decision> findRoom(const OpenCall& call, Nanos now);
    bool hasRoom(const OpenCall& call);
    void lookForShare(ThreadId thread, Nanos now);
    void noteChangeForShare(ThreadId thread, Nanos now);
    bool isGpuBusy(ThreadId thread, Nanos now);
    std::optional<Decision> awaitOpaqueWork(const OpenCall& call, Nanos now);
    bool maySleep(const OpenCall& call, Nanos now);
    /// The forecast GPU time of the work that the call waits for. Empty once that work has ended.
    std::optional<Nanos> awaitedTime(const OpenCall& call, bool asks, Nanos now);
    [[nodiscard]] bool wantsOwnEvent(const OpenCall& call) const;
    Decision proceed(OpenCall& call, Nanos now);
    void noteWaitEnded(const OpenCall& call, Nanos now);

    Gpu& gpu_;
    Limits limits_;
    Nanos askedChunk_{}; ///< The chunk as asked for. A limit on the GPU's share can shorten the one in force.
    DutyCycle duty_;
    Serial serial_ = 0;
    WorkCosts costs_;
    Streams streams_{gpu_, costs_};
    PausableLaunches launches_{gpu_, costs_, streams_, limits_, serial_};
    WaitAllowance allowance_;
    std::uint64_t waitsGivenUp_ = 0;
    std::vector<OpenCall*> calls_; ///< In the order of their arrival.
    std::map<CallKind, Nanos> sleepHeldOthersAt_;
};

} // namespace qs::scheduler
