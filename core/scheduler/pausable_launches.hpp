#pragma once

#include "core/scheduler/ordering.hpp"
#include "core/scheduler/streams.hpp"

namespace qs::scheduler {

struct PausableLaunch {
    /// The phase of the launch's newest part.
    enum class Phase : std::uint8_t { BeingLaunched, Queued, Running, LeavesWork };

    LaunchId id = 0; ///< The serial of the call that made it.
    Stream* stream = nullptr;
    Work work{};
    std::vector<std::uint64_t> arguments{}; ///< What `work` refers to.
    Forecast forecast{};
    Nanos budget{};

    Phase phase = Phase::BeingLaunched;
    bool hasEverStarted = false;
    bool isWindingDown = false; ///< Its newest part leaves work, but has not ended yet.
    bool isToRunToEnd = false;  ///< Its next part gets no deadline.
    bool newestHasNoDeadline = false;
    Nanos partQueuedAt{};
    Nanos partStartedAfter{}; ///< When the newest part was last seen not to have started.
    Nanos startedAfter{};     ///< When the first part was last seen not to have started.
    std::uint64_t finishedBlocks = 0;
    Nanos blockFinishedAt{}; ///< When a block last finished, or else when the first part started.
};

struct PartOrder {
    LaunchId launch = 0;
    std::optional<Nanos> budget{};
};

/// The launches that may need more parts. Each has one part queued or running, and the next follows as soon as that one
/// says that it leaves work.
class PausableLaunches {
public:
    PausableLaunches(Gpu& gpu, WorkCosts& costs, Streams& streams, const Limits& limits, Serial& serial)
        : gpu_(gpu), costs_(costs), streams_(streams), limits_(limits), serial_(serial) {}

    /// The program's call launches the first part.
    const PausableLaunch& add(const OpenCall& call, Nanos now);
    /// Drops a launch whose call has failed.
    void cancel(LaunchId launch);
    void observe(ThreadId thread, Nanos now);

    /// The next part to launch in this thread's per-thread stream, or for thread 0, in any other stream. During a
    /// DutyCycle rest only a kernel that polls goes on, since the calls behind it are held for a limited time.
    std::optional<PartOrder> takeDuePart(ThreadId thread, bool isResting);
    /// A part that could not be launched is tried again.
    void notePartLaunched(LaunchId launch, bool succeeded, Nanos now);
    /// The time until the launches that takeDuePart() serves for this thread need a check. Empty if there are none.
    [[nodiscard]] std::optional<Nanos> timeToNextLook(ThreadId thread, Nanos now) const;

    /// Gives up on parts: the first that has not started yet, and does not stop short, gets no deadline.
    void stepAside(PausableLaunch& launch, Nanos now);
    /// Releases the launches that went through stepAside() and have since ended.
    void releaseEnded();

    /// The sum of the unfinished launches' budgets.
    [[nodiscard]] Nanos time() const;
    [[nodiscard]] bool anyIsToRunToEnd() const {
        return std::ranges::any_of(unfinished_, &PausableLaunch::isToRunToEnd);
    }
    [[nodiscard]] bool empty() const { return unfinished_.empty(); }
    [[nodiscard]] auto begin() { return unfinished_.begin(); }
    [[nodiscard]] auto end() { return unfinished_.end(); }

private:
    using Launches = std::list<PausableLaunch>;

    [[nodiscard]] Nanos budgetFor(const PausableLaunch& launch) const;
    void observe(PausableLaunch& launch, ThreadId thread, Nanos now);
    void noteStart(PausableLaunch& launch, const PartState& part, Nanos now);
    void finish(PausableLaunch& launch, LaunchEnd end, Nanos now);
    Launches::iterator find(LaunchId launch);

    Gpu& gpu_;
    WorkCosts& costs_;
    Streams& streams_;
    const Limits& limits_;
    Serial& serial_;
    Launches unfinished_;
    Launches runningToEnd_;
};

} // namespace qs::scheduler
