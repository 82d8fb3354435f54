#pragma once

#include "core/scheduler/call.hpp"

namespace qs::scheduler {

struct StreamFacts {
    ContextId context = 0;
    int device = 0;
    int priority = 0; ///< Lower is more urgent.
    bool isLegacy = false;
    bool isBlocking = true; ///< Its work and the legacy stream's wait for each other.
};

enum class StreamState : std::uint8_t {
    Busy,
    Idle,
    Failed, ///< The context has had an error, so nothing more will run.
    Unknown ///< It is being captured, and a query would spoil that.
};

/// The state of the newest part of a pausable launch.
struct PartState {
    bool hasStarted = false;
    bool leavesWork = false; ///< Another part will be needed. This is known just before the part ends.
    bool hasNoDeadline = false;
    bool stopsShort = false;          ///< It was launched without the grid's last blocks, so it is sure to leave work.
    std::uint64_t finishedBlocks = 0; ///< How many blocks the earlier parts finished.
};

enum class Readiness : std::uint8_t {
    Ready,
    WantsMemory, ///< It can be launched, but some of its blocks could not pause.
    NotReady
};

enum class LaunchEnd : std::uint8_t {
    Finished,
    SteppedAside, ///< Its newest part has no deadline.
    NeverStarted, ///< The driver launched the original kernel instead.
    Failed
};

/// What the scheduler asks of the GPU. None of these may block.
class Gpu {
public:
    Gpu() = default;
    Gpu(const Gpu&) = delete;
    Gpu& operator=(const Gpu&) = delete;
    virtual ~Gpu() = default;

    virtual StreamFacts factsOfStream(const Call& call) = 0;
    virtual StreamState stateOf(StreamId stream, ContextId context) = 0;
    /// Whether the event has completed. It is true after an error too.
    virtual bool isReached(EventHandle event, ContextId context) = 0;
    /// The scheduler has no more use for an event that it asked for.
    virtual void releaseEvent(EventHandle event, ContextId context) = 0;

    virtual Readiness readinessFor(const Call& launch) = 0;
    virtual PartState newestPartOf(LaunchId launch) = 0;
    /// A part reads its budget as it starts. Without one it runs to the launch's end, unless it stops short.
    virtual void setBudget(LaunchId launch, std::optional<Nanos> budget) = 0;
    /// The launch gets no more parts.
    virtual void noteEnd(LaunchId launch, LaunchEnd end) = 0;
    /// The launch's last part has ended, so its memory can be used again.
    virtual void releaseLaunch(LaunchId launch) = 0;
};

} // namespace qs::scheduler
