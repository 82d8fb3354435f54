#include "core/scheduler/pausable_launches.hpp"

#include "core/model/settings/steering.hpp"

#include <algorithm>

namespace qs::scheduler {
namespace {

using Phase = PausableLaunch::Phase;

} // namespace

const PausableLaunch& PausableLaunches::add(const OpenCall& call, Nanos now) {
    PausableLaunch& launch =
        unfinished_.emplace_back(PausableLaunch{.id = call.serial,
                                                .stream = call.itsStream,
                                                .work = call.work,
                                                .arguments = {call.work.arguments.begin(), call.work.arguments.end()},
                                                .forecast = call.forecast,
                                                .partQueuedAt = now,
                                                .partStartedAfter = now});
    launch.work.arguments = launch.arguments;
    launch.budget = budgetFor(launch);
    ++launch.stream->references;
    return launch;
}

PausableLaunches::Launches::iterator PausableLaunches::find(LaunchId launch) {
    return std::ranges::find(unfinished_, launch, &PausableLaunch::id);
}

void PausableLaunches::cancel(LaunchId launch) {
    finish(*find(launch), LaunchEnd::Failed, {});
}

/// The parts of all launches may be queued at once, so they share the bound on queued work.
Nanos PausableLaunches::budgetFor(const PausableLaunch& launch) const {
    // Dragging the chunk to "off" must not let the rest of a long launch run whole.
    if (limits_.chunk == 0ns)
        return launch.budget;
    const auto sharing = std::ranges::count(unfinished_, launch.stream->facts.device,
                                            [](const PausableLaunch& other) { return other.stream->facts.device; });
    const Nanos share = limits_.queued == 0ns ? limits_.chunk : std::min(limits_.chunk, limits_.queued / sharing);
    // The first part takes this long to pass over the grid, so a shorter budget would only cost speed.
    return std::max(share, std::min(Steering::timeToPassOver(launch.work.size), limits_.longestBudget));
}

void PausableLaunches::observe(ThreadId thread, Nanos now) {
    for (auto next = unfinished_.begin(); next != unfinished_.end();)
        observe(*next++, thread, now);
    releaseEnded();
}

void PausableLaunches::observe(PausableLaunch& launch, ThreadId thread, Nanos now) {
    if (launch.phase == Phase::BeingLaunched)
        return;
    // The stream is asked first. If it is idle, what the part has written is then complete.
    const StreamState stream = streams_.query(*launch.stream, thread);
    const PartState part = gpu_.newestPartOf(launch.id);
    if (launch.phase == Phase::Queued && part.hasStarted)
        noteStart(launch, part, now);

    if (stream == StreamState::Failed) {
        finish(launch, LaunchEnd::Failed, now);
    } else if (part.leavesWork) {
        launch.phase = Phase::LeavesWork;
        launch.isWindingDown = stream == StreamState::Busy;
    } else if (stream == StreamState::Idle) {
        finish(launch, part.hasStarted ? LaunchEnd::Finished : LaunchEnd::NeverStarted, now);
    } else if (part.hasNoDeadline) { // It started at the very moment that stepAside had lifted its budget.
        finish(launch, LaunchEnd::SteppedAside, now);
    } else if (!part.hasStarted) {
        launch.partStartedAfter = now;
        streams_.followOwnEvents(*launch.stream, now);
        if (const Nanos budget = budgetFor(launch); std::exchange(launch.budget, budget) != budget)
            gpu_.setBudget(launch.id, budget);
    }
}

void PausableLaunches::noteStart(PausableLaunch& launch, const PartState& part, Nanos now) {
    launch.phase = Phase::Running;
    launch.isWindingDown = false;
    if (!launch.hasEverStarted) {
        launch.startedAfter = launch.partStartedAfter;
        streams_.noteEnded(*launch.stream, serial_, now);
    }
    if (!launch.hasEverStarted || part.finishedBlocks > launch.finishedBlocks)
        launch.blockFinishedAt = now;
    launch.finishedBlocks = part.finishedBlocks;
    launch.hasEverStarted = true;
}

void PausableLaunches::finish(PausableLaunch& launch, LaunchEnd end, Nanos now) {
    if (end == LaunchEnd::SteppedAside) {
        const Queued rest{.forecast = {.mayWait = launch.work.polls},
                          .serial = ++serial_,
                          .since = launch.hasEverStarted ? launch.startedAfter : launch.partQueuedAt,
                          .launch = launch.id};
        streams_.add(*launch.stream, rest, time());
        launch.stream->isStalled = true;
        if (launch.isToRunToEnd && launch.work.polls)
            costs_.noteWaitedInVain(launch.forecast);
    } else if (end == LaunchEnd::Finished) {
        costs_.notePausableLaunch(launch.work, now - launch.startedAfter, limits_);
    }
    // Nothing below allocates, so a lack of memory leaves the launch as it was.
    --launch.stream->references;
    gpu_.noteEnd(launch.id, end);
    if (end == LaunchEnd::SteppedAside) {
        runningToEnd_.splice(runningToEnd_.end(), unfinished_, find(launch.id));
    } else {
        gpu_.releaseLaunch(launch.id);
        unfinished_.erase(find(launch.id));
    }
}

void PausableLaunches::releaseEnded() {
    if (runningToEnd_.empty())
        return;
    for (const auto& [id, atMost] : streams_.takeEndedLaunches()) {
        const auto launch = std::ranges::find(runningToEnd_, id, &PausableLaunch::id);
        // A kernel that is always behind a gate has no other way to prove short.
        if (atMost <= limits_.chunk)
            costs_.notePausableLaunch(launch->work, atMost, limits_);
        gpu_.releaseLaunch(id);
        runningToEnd_.erase(launch);
    }
}

std::optional<PartOrder> PausableLaunches::takeDuePart(ThreadId thread, bool isResting) {
    for (PausableLaunch& launch : unfinished_) {
        if (launch.phase != Phase::LeavesWork || launch.stream->id.thread != thread ||
            (isResting && !launch.work.polls && !launch.isToRunToEnd))
            continue;
        launch.phase = Phase::BeingLaunched;
        launch.budget = budgetFor(launch);
        launch.newestHasNoDeadline = launch.isToRunToEnd;
        return PartOrder{launch.id, launch.isToRunToEnd ? std::nullopt : std::optional(launch.budget)};
    }
    return std::nullopt;
}

void PausableLaunches::notePartLaunched(LaunchId id, bool succeeded, Nanos now) {
    PausableLaunch& launch = *find(id);
    launch.phase = succeeded ? Phase::Queued : Phase::LeavesWork;
    launch.partQueuedAt = now;
    launch.partStartedAfter = launch.hasEverStarted ? now : launch.partStartedAfter;
    if (succeeded && launch.newestHasNoDeadline)
        finish(launch, LaunchEnd::SteppedAside, now);
}

std::optional<Nanos> PausableLaunches::timeToNextLook(ThreadId thread, Nanos now) const {
    std::optional<Nanos> soonest;
    for (const PausableLaunch& launch : unfinished_) {
        if (launch.stream->id.thread != thread)
            continue;
        Nanos time = timeBetweenLooks(now - (launch.hasEverStarted ? launch.startedAfter : launch.partQueuedAt));
        // The GPU idles from the end of one part until the next is launched, so the deadline is watched closely.
        const Nanos toDeadline = launch.partStartedAfter + launch.budget - now;
        if (launch.phase == Phase::Running)
            time = std::min(time, toDeadline > 0ns ? toDeadline : timeBetweenLooks(-8 * toDeadline));
        else if (launch.hasEverStarted)
            time = timeBetweenLooks(8 * (now - launch.partQueuedAt));
        soonest = std::min(soonest.value_or(time), time);
    }
    return soonest;
}

void PausableLaunches::stepAside(PausableLaunch& launch, Nanos now) {
    launch.isToRunToEnd = launch.work.polls && launch.hasEverStarted;
    if (launch.phase != Phase::Queued)
        return;
    if (const PartState part = gpu_.newestPartOf(launch.id); part.stopsShort) {
        // It cannot run the launch to its end, so the part that does is queued behind it.
        if (!part.hasStarted) {
            launch.phase = Phase::LeavesWork;
            launch.isToRunToEnd = true;
        }
        return;
    }
    // A part says that it has started before it reads its budget. So if it still has not, it will find none.
    gpu_.setBudget(launch.id, std::nullopt);
    if (!gpu_.newestPartOf(launch.id).hasStarted)
        finish(launch, LaunchEnd::SteppedAside, now);
    else
        gpu_.setBudget(launch.id, launch.budget);
}

Nanos PausableLaunches::time() const {
    Nanos sum{};
    for (const PausableLaunch& launch : unfinished_)
        sum += launch.budget;
    return sum;
}

} // namespace qs::scheduler
