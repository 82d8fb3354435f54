#include "core/engine/segment_runner.hpp"

#include "core/engine/loop/clock_alignment.hpp"
#include "core/engine/sizing/job_survey.hpp"
#include "core/engine/sizing/predictor.hpp"
#include "core/engine/work/built_in_work.hpp"
#include "core/engine/work/user_work.hpp"
#include "core/gpu/sync/sync_mode.hpp"
#include "core/model/forms/text_form.hpp"
#include "core/model/settings/graph_length.hpp"
#include "core/model/settings/setting_rules.hpp"

namespace qs {
namespace {

/// Eight times the deepest queue that the driver can be set to, which leaves room for graphs.
constexpr std::uint32_t kSlotsPerStream = 32768;

std::uint32_t launchesPerCall(const SegmentPlan& plan, const Budget& budget, Nanos backlog) {
    std::uint64_t nodes = askedGraphLength(plan.settings);
    // The backlog of a user's kernel ends with its job, which a graph may go through many times.
    const Nanos room = plan.timing == Timing::Markers ? budget.pile() / 50 * 49 : budget.pile();
    if (backlog > room || plan.timing == Timing::Markers)
        nodes = std::min(nodes, static_cast<std::uint64_t>(room / std::max<Nanos>(plan.predictedWorst, 1us)));
    return static_cast<std::uint32_t>(std::max<std::uint64_t>(nodes, 1));
}

/// The most that this very run would queue, were the guard to leave it alone.
Nanos backlogOfRun(const SegmentPlan& plan, const Work& work, const CostModel& model) {
    const std::uint64_t launches = std::min(plan.prediction->inFlight, plan.settings.launches.value_or(UINT64_MAX));
    const double items = std::min(static_cast<double>(plan.items) * static_cast<double>(launches), 1e15);
    return model.predict(work.shape().worstWork(static_cast<std::uint64_t>(items)), launches);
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

SegmentPlan SegmentRunner::planFor(const Settings& settings) const {
    SegmentPlan plan;
    plan.settings = allowedOn(settings, gpu_.host.simulated());
    plan.settings.kernel = settings.kernel.substr(settings.kernel.find_last_of("/\\") + 1);
    plan.watchdog = machine_.watchdog.asked(settings.question());
    plan.work = work_->traits.name;
    plan.itemName = work_->traits.itemName;
    plan.totalItems = work_->traits.totalItems;
    plan.queueLaunches = machine_.conditions.queueLaunches;
    plan.timing = work_->traits.builtIn ? Timing::Stamps : Timing::Markers;
    plan.coverage.wholeWaits = settings.variant != Variant::FirstOfSeveral;
    return plan;
}

void SegmentRunner::run(const Settings& settings) {
    gpu_.setWaitFlag(syncModeNamed(settings.sync).contextFlag);
    load(settings);
    const SegmentPlan plan = planFor(settings);
    gpu_.host.expectNeighbour(settings.beside);
    try {
        // What a survey may launch depends on the limit, so another limit needs another survey.
        const Budget budget(plan.watchdog, plan.settings, *work_);
        if (!work_->traits.builtIn && (!work_->costs || surveyedUnder_ != budget.ceilingFor(0ns))) {
            work_->costs.reset();
            work_->costs = surveyJob(gpu_, *work_, budget);
            surveyedUnder_ = budget.ceilingFor(0ns);
            warmUntil_ = gpu_.host.now() + kStaysWarm;
        }
        rampAndRun(plan);
    } catch (const Prober::Interrupted&) {
        return;
    }
}

void SegmentRunner::rampAndRun(SegmentPlan plan) {
    const Budget budget(plan.watchdog, plan.settings, *work_);
    for (Remaining remaining{plan.settings.launches, plan.settings.duration}; !remaining.none();) {
        const ChunkSize size = rampUp(gpu_, *work_, plan.settings.chunk, budget, gpu_.host.now() < warmUntil_);
        warmUntil_ = gpu_.host.now() + kStaysWarm;
        plan.items = size.items;
        plan.predicted = size.model.predict(static_cast<double>(size.items));
        plan.predictedWorst = size.model.predict(work_->shape().worstWork(size.items));
        plan.prediction = predictJob(plan, *work_, size,
                                     launchesInFlight(plan, *work_, machine_.conditions.queueLaunches), gpu_.sensors());
        const Nanos backlog = backlogOfRun(plan, *work_, size.model);
        const Budget segmentBudget = budget.forBacklog(backlog);
        plan.launchesPerCall = launchesPerCall(plan, segmentBudget, backlog);
        if (size.refused) {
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
        const SegmentEnding ending = runSegment(plan, size, segmentBudget, remaining);
        if (ending != SegmentEnding::Slowed && ending != SegmentEnding::ClockStep)
            return;
    }
}

SegmentEnding SegmentRunner::runSegment(SegmentPlan plan, const ChunkSize& size, const Budget& budget,
                                        Remaining& remaining) {
    gpu_.resetState();
    work_->clearSamples();
    Ledger ledger(gpu_, plan.settings.streams, kSlotsPerStream);
    ChunkSource chunks(*work_, plan);
    Launcher launcher(gpu_, *work_, chunks, ledger, plan, nextLaunch_);
    Guard guard(ledger, budget, size.model, chunks);
    LaunchLoop loop(gpu_, *work_, plan, ledger, launcher, guard);
    const ClockFix firstFix = alignClocks(gpu_);
    auto load = gpu_.host.keepCoresBusy(plan.settings.cpuLoad);

    plan.begin = gpu_.host.now();
    gpu_.records.writeText(RecordType::SegmentBegin, toText(plan));
    // A deep queue of long chunks could otherwise keep a five-second run going for minutes.
    const Nanos grace = 1s + 2 * (plan.predictedWorst + plan.settings.pause);
    const auto overdueAt = remaining.time ? std::optional(plan.begin + *remaining.time + grace) : std::nullopt;
    Observer observer(gpu_, ledger, firstFix, plan.begin, overdueAt);

    const double roundsBefore = gpu_.host.competingRounds();
    // Between long pauses the card is idle, and its clock says nothing.
    gpu_.sensors().setLoaded(plan.settings.pause < kStaysWarm / 2);
    gpu_.sensors().takeHighest();
    SegmentClose close;
    const auto finish = [&] {
        close.end = gpu_.host.now();
        close.competingRounds = gpu_.host.competingRounds() - roundsBefore;
        close.cpuTime = observer.finish(close.end);
        load.reset();
        gpu_.sensors().setLoaded(false);
    };
    try {
        close.ending = loop.run(observer, remaining);
        finish();
        gpu_.sensors().sampleUnderLoad();
        close.clockDrop = gpu_.sensors().dropFrom(size.megahertz);
        close.aboveLowestClock = gpu_.sensors().dropFrom(gpu_.sensors().takeHighest());
        close.slowestPace = guard.slowestPace();
        observer.acceptFix(alignClocks(gpu_));
        if (observer.alarm() == Observer::Alarm::ClockStep)
            close.ending = SegmentEnding::ClockStep;
        close.workDone = guard.workDone();
        const bool sizeVaries = plan.settings.adaptive() || plan.settings.variant == Variant::FirstOfSeveral;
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
