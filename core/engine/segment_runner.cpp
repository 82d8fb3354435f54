#include "core/engine/segment_runner.hpp"

#include "core/engine/clock_alignment.hpp"
#include "core/engine/ramp.hpp"
#include "core/model/text_form.hpp"
#include "core/sync/sync_mode.hpp"

namespace qs {
namespace {

/// Eight times the deepest queue that the driver can be set to, which leaves room for graphs.
constexpr std::uint32_t kSlotsPerStream = 32768;

constexpr Nanos kStaysWarm = 100ms;

std::uint32_t launchesPerCall(const SegmentPlan& plan, const Budget& budget) {
    constexpr std::uint64_t kLargestGraph = 1000;
    constexpr std::uint64_t kGraphWithoutWaits = 100;
    if (!plan.settings.graph)
        return 1;
    std::uint64_t nodes = std::min(plan.settings.syncEvery.value_or(kGraphWithoutWaits), kLargestGraph);
    if (budget.guarded())
        nodes =
            std::min(nodes, static_cast<std::uint64_t>(budget.ceiling() / std::max<Nanos>(plan.predictedWorst, 1us)));
    return static_cast<std::uint32_t>(std::max<std::uint64_t>(nodes, 1));
}

} // namespace

void SegmentRunner::load(const Settings& settings) {
    if (workload_ && workload_->definition().name == settings.workload && workload_->memory() == settings.memory)
        return;
    workload_.emplace(gpu_, workloadNamed(settings.workload), settings.memory);
}

void SegmentRunner::run(const Settings& settings) {
    gpu_.setWaitFlag(syncModeNamed(settings.sync).contextFlag);
    load(settings);

    SegmentPlan plan;
    plan.settings = settings;
    plan.settings.unguarded &= gpu_.host.simulated();
    plan.watchdog = watchdog_.loweredTo(settings.limit);
    plan.itemName = workload_->definition().itemName;
    const Budget budget(plan.watchdog, plan.settings);
    for (Remaining remaining{settings.launches, settings.duration}; !remaining.none();) {
        const auto size = rampUp(gpu_, *workload_, settings.chunk, budget, gpu_.host.now() < warmUntil_ ? 0ms : 80ms);
        if (!size)
            return;
        warmUntil_ = gpu_.host.now() + kStaysWarm;
        plan.items = size->items;
        plan.predicted = size->model.predict(static_cast<double>(size->items));
        plan.predictedWorst = size->model.predict(workload_->shape().worstWork(size->items));
        plan.launchesPerCall = launchesPerCall(plan, budget);
        if (size->refused) {
            plan.begin = gpu_.host.now();
            gpu_.records.writeText(RecordType::SegmentBegin, toText(plan));
            gpu_.records.writeText(RecordType::SegmentEnd,
                                   toText(SegmentClose{SegmentEnding::Refused, plan.begin, {}, 0}));
            return;
        }
        gpu_.records.writeText(RecordType::Attempt,
                               toText(Attempt{settings.workload, plan.items, plan.predictedWorst, gpu_.host.now()}));
        if (budget.guarded())
            gpu_.awaitDisk();
        const SegmentEnding ending = runSegment(plan, size->model, remaining);
        if (ending != SegmentEnding::Slowed && ending != SegmentEnding::ClockStep)
            return;
    }
}

SegmentEnding SegmentRunner::runSegment(SegmentPlan plan, const CostModel& model, Remaining& remaining) {
    gpu_.resetState();
    workload_->clearSamples();
    Ledger ledger(gpu_, plan.settings.streams, kSlotsPerStream);
    Launcher launcher(gpu_, *workload_, ledger, plan, nextLaunch_);
    Guard guard(ledger, Budget(plan.watchdog, plan.settings), model);
    LaunchLoop loop(gpu_, plan, ledger, launcher, guard);
    const ClockFix firstFix = alignClocks(gpu_);
    auto load = gpu_.host.keepCoresBusy(plan.settings.cpuLoad);

    plan.begin = gpu_.host.now();
    gpu_.records.writeText(RecordType::SegmentBegin, toText(plan));
    // A deep queue of long chunks could otherwise keep a five-second run going for minutes.
    const auto overdueAt =
        remaining.time ? std::optional(plan.begin + *remaining.time + 1s + 2 * plan.predictedWorst) : std::nullopt;
    Observer observer(gpu_, ledger, firstFix, plan.begin, overdueAt);

    SegmentClose close;
    const auto finish = [&] {
        close.end = gpu_.host.now();
        close.cpuTime = observer.finish(close.end);
        load.reset();
    };
    try {
        close.ending = loop.run(observer, remaining);
        finish();
        observer.acceptFix(alignClocks(gpu_));
        if (observer.alarm() == Observer::Alarm::ClockStep)
            close.ending = SegmentEnding::ClockStep;
        close.checkedSamples = workload_->checkSamples(guard.sawDone() ? plan.items : 0);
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
