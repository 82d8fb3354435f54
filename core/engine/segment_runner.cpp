#include "core/engine/segment_runner.hpp"

#include "core/engine/built_in_work.hpp"
#include "core/engine/clock_alignment.hpp"
#include "core/engine/ramp.hpp"
#include "core/engine/user_work.hpp"
#include "core/model/graph_length.hpp"
#include "core/model/text_form.hpp"
#include "core/sync/sync_mode.hpp"

namespace qs {
namespace {

/// Eight times the deepest queue that the driver can be set to, which leaves room for graphs.
constexpr std::uint32_t kSlotsPerStream = 32768;

constexpr Nanos kStaysWarm = 100ms;

std::uint32_t launchesPerCall(const SegmentPlan& plan, const Budget& budget, Nanos backlog) {
    std::uint64_t nodes = askedGraphLength(plan.settings);
    // The backlog of a user's kernel ends with its job, which a graph may go through many times.
    if (backlog > budget.pile() || plan.timing == Timing::Markers)
        nodes = std::min(nodes, static_cast<std::uint64_t>(budget.pile() / std::max<Nanos>(plan.predictedWorst, 1us)));
    return static_cast<std::uint32_t>(std::max<std::uint64_t>(nodes, 1));
}

Nanos predictedBacklog(const SegmentPlan& plan, const Work& work, const CostModel& model,
                       std::optional<std::uint64_t> mostLaunches = {}) {
    const Settings& settings = plan.settings;
    const std::uint64_t queueHolds = std::uint64_t{1024} * settings.streams * askedGraphLength(settings);
    // A user's job ends with its range.
    const std::uint64_t job = work.traits.builtIn ? queueHolds : plan.chunksInJob(plan.items);
    const std::uint64_t launches = std::min(
        {settings.syncEvery.value_or(queueHolds) * (settings.ahead + 1), queueHolds, job, mostLaunches.value_or(job)});
    return model.predict(work.shape->worstWork(std::min(plan.items * launches, kMostItems * 1000)), launches);
}

} // namespace

void SegmentRunner::load(const Settings& settings) {
    const bool wide = settings.variant == Variant::WideArguments;
    if (const std::tuple wanted{settings.workload, settings.kernel, settings.memory, wide};
        std::exchange(loadedAs_, wanted) == wanted)
        return;
    work_.reset();
    if (settings.kernel.empty())
        work_ = std::make_unique<BuiltInWork>(gpu_, workloadNamed(settings.workload), settings.memory, wide);
    else
        work_ = std::make_unique<UserWork>(gpu_, readKernelDescription(settings.kernel), settings.memory);
}

void SegmentRunner::run(const Settings& settings) {
    gpu_.setWaitFlag(syncModeNamed(settings.sync).contextFlag);
    load(settings);

    SegmentPlan plan;
    plan.settings = settings;
    plan.settings.unguarded &= gpu_.host.simulated();
    plan.watchdog = watchdog_.loweredTo(settings.limit);
    plan.settings.kernel = settings.kernel.substr(settings.kernel.find_last_of("/\\") + 1);
    plan.work = work_->traits.name;
    plan.itemName = work_->traits.itemName;
    plan.totalItems = work_->traits.totalItems;
    plan.timing = work_->traits.builtIn ? Timing::Stamps : Timing::Markers;
    gpu_.host.expectNeighbour(settings.beside);
    const Budget budget(plan.watchdog, plan.settings, *work_);
    for (Remaining remaining{settings.launches, settings.duration}; !remaining.none();) {
        const auto size = rampUp(gpu_, *work_, settings.chunk, budget, gpu_.host.now() < warmUntil_ ? 0ms : 80ms);
        if (!size)
            return;
        warmUntil_ = gpu_.host.now() + kStaysWarm;
        plan.items = size->items;
        plan.predicted = size->model.predict(static_cast<double>(size->items));
        plan.predictedWorst = size->model.predict(work_->shape->worstWork(size->items));
        plan.predictedBacklog = predictedBacklog(plan, *work_, size->model);
        const Nanos backlogOfRun = predictedBacklog(plan, *work_, size->model, settings.launches);
        const Budget segmentBudget = budget.forBacklog(backlogOfRun);
        plan.launchesPerCall = launchesPerCall(plan, segmentBudget, backlogOfRun);
        if (size->refused) {
            plan.begin = gpu_.host.now();
            gpu_.records.writeText(RecordType::SegmentBegin, toText(plan));
            gpu_.records.writeText(RecordType::SegmentEnd,
                                   toText(SegmentClose{SegmentEnding::Refused, plan.begin, {}, 0}));
            return;
        }
        gpu_.records.writeText(RecordType::Attempt,
                               toText(Attempt{plan.work, plan.items, plan.predictedWorst, gpu_.host.now()}));
        if (budget.guarded())
            gpu_.awaitDisk();
        const SegmentEnding ending = runSegment(plan, size->model, segmentBudget, remaining);
        if (ending != SegmentEnding::Slowed && ending != SegmentEnding::ClockStep)
            return;
    }
}

SegmentEnding SegmentRunner::runSegment(SegmentPlan plan, const CostModel& model, const Budget& budget,
                                        Remaining& remaining) {
    gpu_.resetState();
    work_->clearSamples();
    Ledger ledger(gpu_, plan.settings.streams, kSlotsPerStream);
    ChunkSource chunks(*work_, plan);
    Launcher launcher(gpu_, *work_, chunks, ledger, plan, nextLaunch_);
    Guard guard(ledger, budget, model, chunks);
    LaunchLoop loop(gpu_, *work_, plan, ledger, launcher, guard);
    const ClockFix firstFix = alignClocks(gpu_);
    auto load = gpu_.host.keepCoresBusy(plan.settings.cpuLoad);

    plan.begin = gpu_.host.now();
    gpu_.records.writeText(RecordType::SegmentBegin, toText(plan));
    // A deep queue of long chunks could otherwise keep a five-second run going for minutes.
    const auto overdueAt =
        remaining.time ? std::optional(plan.begin + *remaining.time + 1s + 2 * plan.predictedWorst) : std::nullopt;
    Observer observer(gpu_, ledger, firstFix, plan.begin, overdueAt);

    const double roundsBefore = gpu_.host.competingRounds();
    SegmentClose close;
    const auto finish = [&] {
        close.end = gpu_.host.now();
        close.competingRounds = gpu_.host.competingRounds() - roundsBefore;
        close.cpuTime = observer.finish(close.end);
        load.reset();
    };
    try {
        close.ending = loop.run(observer, remaining);
        finish();
        observer.acceptFix(alignClocks(gpu_));
        if (observer.alarm() == Observer::Alarm::ClockStep)
            close.ending = SegmentEnding::ClockStep;
        close.workDone = guard.workDone();
        const bool sizeVaries =
            std::holds_alternative<Adaptive>(plan.settings.chunk) || plan.settings.variant == Variant::FirstOfSeveral;
        close.checkedSamples = work_->checkSamples(guard.workDone() == 0 ? 0 : sizeVaries ? 1 : plan.items);
    } catch (...) {
        if (close.end == 0ns)
            finish();
        close.ending = SegmentEnding::Failed;
        gpu_.records.writeText(RecordType::SegmentEnd, toText(close));
        gpu_.abandonWork();
        throw;
    }
    gpu_.records.writeText(RecordType::SegmentEnd, toText(close));
    warmUntil_ = close.end + kStaysWarm;
    if (remaining.time)
        *remaining.time -= close.end - plan.begin;
    return close.ending;
}

} // namespace qs
