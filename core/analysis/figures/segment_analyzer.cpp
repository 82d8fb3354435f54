#include "core/analysis/figures/segment_analyzer.hpp"

#include "core/analysis/figures/mean_cpu.hpp"
#include "core/analysis/program/program_tracker.hpp"

namespace qs {
namespace {

std::vector<double> factorsFor(const SegmentPlan& plan, Scope scope) {
    std::set<double> factors;
    if (scope == Scope::EveryCard)
        factors = {1.2, 1.5, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50, 70, kMostSlowdown};
    if (plan.slower > 1)
        factors.insert(plan.slower);
    return {factors.begin(), factors.end()};
}

} // namespace

SegmentAnalyzer::SegmentAnalyzer(const Segment& segment, Traces& traces, Figures& figures, Scope scope, Span atWork)
    : segment_(segment), traces_(traces), figures_(figures), atWork_(atWork), clocks_(segment), depth_(traces, figures),
      kernels_(!segment.plan.coverage.settings) {
    if (scope == Scope::Launches)
        return;
    if (segment.plan.coverage.settings) {
        activity_.emplace(segment.plan.begin, traces, figures);
        backlog_.emplace(segment.plan);
    } else {
        program_ = std::make_unique<ProgramTracker>(segment, traces, figures, factorsFor(segment.plan, scope), atWork);
    }
}

SegmentAnalyzer::~SegmentAnalyzer() = default;

TimedLaunch SegmentAnalyzer::add(const Launch& launch) {
    if (launch.deviceStart)
        started(*launch.deviceStart, launch.call);
    if (launch.status != LaunchStatus::Unfinished)
        ended(launch.deviceEnd, launch.call);
    const std::uint64_t depth = submitted(launch);
    TimedLaunch timed = settled(launch);
    timed.depth = depth;
    return timed;
}

// A stamp that cannot be placed makes its launch pass through the queue at once, instead of staying for ever.
void SegmentAnalyzer::started(Nanos deviceStart, Span call) {
    if (activity_)
        activity_->started(clocks_.toHost(deviceStart).value_or(call.end));
}

void SegmentAnalyzer::ended(const std::optional<Nanos>& deviceEnd, Span call) {
    const Nanos end = clocks_.toHost(deviceEnd).value_or(call.end);
    depth_.ended(end, call);
    if (activity_)
        activity_->ended(end);
}

std::uint64_t SegmentAnalyzer::submitted(const Launch& launch) {
    if (figures_.launches++ == 0)
        figures_.active = launch.call;
    figures_.streams = std::max<std::uint64_t>(figures_.streams, std::uint64_t{launch.stream} + 1);
    if (activity_)
        activity_->submitted(launch.call);
    const std::uint64_t depth = depth_.submitted(launch.call);
    if (!launch.sharesCall)
        noteCall(launch, depth);
    return depth;
}

void SegmentAnalyzer::noteCall(const Launch& launch, std::uint64_t depth) {
    constexpr std::uint64_t kSmallestQueue = 200;
    const Span call = launch.call;
    // A program mixes launches of graphs with plain ones, which take far less time.
    Nanos& usual = launch.inGraph && !segment_.plan.coverage.settings ? usualGraphCall_ : usualCall_;
    launchTimes_.add(call.length());
    traces_[Trace::LaunchTime].add(call.begin, toMicros(call.length()));
    if (call.end >= atWork_.begin && call.begin <= atWork_.end)
        figures_.launchTime = std::min(figures_.launchTime + call.length(), kTimeHorizon);
    // A blocked call is slow, comes with the queue at its deepest, and returns only because a kernel made room.
    const bool madeRoom = depth < std::exchange(lastDepth_, depth) + segment_.plan.launchesPerCall;
    // Steering keeps the depth level too, and a call that follows one of its sleeps is a little slow.
    const bool isBounded = segment_.plan.settings.steering && segment_.plan.settings.steering->queued != Steering::kOff;
    if (depth < (isBounded ? Steering::slotsOf(segment_.plan.queueLaunches) + 1 : kSmallestQueue))
        usual += (call.length() > usual ? 1 : -1) * (usual / 16);
    else if (madeRoom && call.length() > usual * 9 / 5 &&
             (depth + segment_.plan.launchesPerCall) * 100 >= figures_.maxQueueDepth * 95)
        figures_.stalls.add(call);
}

TimedLaunch SegmentAnalyzer::settled(const Launch& launch) {
    TimedLaunch timed{launch, clocks_.toHost(launch.deviceStart), clocks_.toHost(launch.deviceEnd), {}, {}, 0};
    if (timed.start && timed.end && *launch.deviceEnd >= *launch.deviceStart) {
        timed.gpuTime = *launch.deviceEnd - *launch.deviceStart;
        // With several streams, the last kernel that a wait covers need not be the last to end.
        latestEnd_ = std::max(latestEnd_, *timed.end);
        figures_.active.end = std::max(figures_.active.end, latestEnd_);
        // Some waits are not for all that came before them, and then the kernel that they awaited is not known.
        if (launch.wait && (segment_.plan.coverage.wholeWaits || launch.wait->end >= latestEnd_))
            timed.wake = launch.wait->end - std::max(latestEnd_, launch.wait->begin);
    }

    if (launch.status == LaunchStatus::Cut)
        ++figures_.cut;
    if (launch.status != LaunchStatus::Unfinished && !timed.gpuTime)
        ++figures_.untimed;
    if (launch.status == LaunchStatus::Done && timed.gpuTime) {
        ++figures_.done;
        figures_.itemsDone += static_cast<double>(launch.items);
        doneSeconds_ += toSeconds(*timed.gpuTime);
        noteThroughput(timed);
        gpuTimes_.add(*timed.gpuTime);
        queueWaits_.add(*timed.queueWait());
        if (timed.wake)
            wakes_.add(*timed.wake);
    }
    noteWaits(launch);

    const bool neverEnded = launch.status == LaunchStatus::Unfinished && timed.start;
    const Nanos ran = neverEnded ? std::max<Nanos>(segment_.end - *timed.start, 0ns) : timed.gpuTime.value_or(0ns);
    const Nanos exposed = launch.status == LaunchStatus::Done && timed.gpuTime ? ran : std::max(ran, typicalTime());
    figures_.longestKernel.offer(ran, timed.start.value_or(launch.call.end));
    if (timed.start && (neverEnded || (launch.status == LaunchStatus::Done && timed.gpuTime)))
        kernels_.add(launch, *timed.start, ran);
    // A launch that was dropped early would draw a dip that means nothing.
    if (timed.start && ran == exposed)
        traces_[Trace::GpuTime].add(*timed.start, toMicros(ran));
    if (backlog_) {
        const bool finished = launch.status != LaunchStatus::Unfinished;
        backlog_->inherit(segment_.inherited);
        const Nanos pile =
            backlog_->add(launch, exposed, finished ? std::optional(timed.end.value_or(launch.call.end)) : std::nullopt,
                          figures_.maxQueueDepth, figures_.backlog);
        traces_[Trace::Pile].add(launch.call.begin, toMicros(pile));
    }
    return timed;
}

void SegmentAnalyzer::noteThroughput(const TimedLaunch& launch) {
    // A window ends with a launch, so that it holds no part of one.
    constexpr Nanos kWindow = 100ms;
    rateSince_ = rateSince_.value_or(*launch.start);
    itemsSince_ += static_cast<double>(launch.items);
    if (const Nanos length = latestEnd_ - *rateSince_; length >= kWindow)
        traces_[Trace::Throughput].add(*std::exchange(rateSince_, latestEnd_),
                                       std::exchange(itemsSince_, 0) / toSeconds(length));
}

void SegmentAnalyzer::addToProgram(const EventBlock& block, std::size_t operation) {
    program_->add(block, operation, typicalTime());
}

void SegmentAnalyzer::endBlock(const EventBlock& block) {
    if (program_)
        program_->endBlock(block);
}

void SegmentAnalyzer::advanceTo(Nanos time) {
    depth_.advanceTo(time);
    if (activity_)
        activity_->advanceTo(time);
}

void SegmentAnalyzer::finish(Nanos time) {
    advanceTo(time);
    if (program_)
        program_->finish();
}

void SegmentAnalyzer::noteWaits(const Launch& launch) {
    for (; !waitEnds_.empty() && waitEnds_.front().first <= launch.call.begin; waitEnds_.pop_front())
        awaited_ = waitEnds_.front().second;
    figures_.mostUnawaited = std::max(figures_.mostUnawaited, ++settled_ - awaited_);
    if (launch.wait) {
        figures_.waits.add(*launch.wait);
        waitEnds_.emplace_back(launch.wait->end, settled_);
    }
    if (launch.guardWait) {
        figures_.guardWaits.add(*launch.guardWait);
        traces_[Trace::GuardWait].add(launch.guardWait->begin, toMicros(launch.guardWait->length()));
    }
}

Nanos SegmentAnalyzer::typicalTime() const {
    return figures_.done > 0 ? fromSeconds(doneSeconds_ / static_cast<double>(figures_.done)) : segment_.plan.predicted;
}

void SegmentAnalyzer::conclude(const std::vector<Counter>& cpuWindows) {
    figures_.launch = launchTimes_.distribution();
    figures_.queueWait = queueWaits_.distribution();
    figures_.gpu = gpuTimes_.distribution();
    figures_.wake = wakes_.distribution();
    figures_.clockError = segment_.plan.coverage.clockError ? clocks_.error() : std::nullopt;
    figures_.kernels = kernels_.figures();
    if (program_)
        program_->conclude();
    const Span span = program_ ? figures_.active : segment_.span();
    if (segment_.close && segment_.close->cpuTime && span.length() >= 5ms)
        figures_.cpuPercent = 100 * ratio(*segment_.close->cpuTime, span.length());
    else
        figures_.cpuPercent = MeanCpu().add(cpuWindows, span).percent();
}

} // namespace qs
