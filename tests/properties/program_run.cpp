#include "tests/properties/program_run.hpp"

#include "core/scheduler/scheduler.hpp"
#include "tests/properties/program_promises.hpp"

#include <array>
#include <random>
#include <set>

namespace qs::test {
namespace {

using namespace scheduler;
using StepKind = ProgramStep::Kind;
using Step = Decision::Step;

constexpr Nanos kChunk = 20ms;
constexpr Nanos kLimit = 400ms;
/// No program's work adds up to this.
constexpr Nanos kForEver = 30s;

CallKind callKindOf(StepKind kind) {
    constexpr std::array kKinds{CallKind::Work,          CallKind::Gate,        CallKind::BlockingCopy,
                                CallKind::RecordEvent,   CallKind::AwaitEvent,  CallKind::BeginCapture,
                                CallKind::DestroyStream, CallKind::StreamWait,  CallKind::EventWait,
                                CallKind::DeviceWait,    CallKind::ProcessWide, CallKind::StreamWait};
    return kKinds.at(static_cast<std::size_t>(kind));
}

class ProgramRun final : Gpu {
public:
    ProgramRun(const RandomProgram& program, Steered steered, unsigned seed)
        : program_(program), steered_(steered), random_(seed), flags_(program.flags), threads_(program.threads.size()) {
        flags_[0] = true;
        std::vector<ModelGpu::HardwareQueue*> queues(program.hardwareQueues);
        std::ranges::generate(queues, [&] { return &gpu_.addQueue(); });
        for (const ProgramStream& each : program.streams)
            streams_.push_back({&gpu_.addStream(
                {queues[streams_.size() % queues.size()], each.context, each.isLegacy, each.isBlocking})});
        const bool isPatient = steered == Steered::WithoutSteppingAside;
        scheduler_.setLimits(
            {kChunk, 2 * kChunk, isPatient ? 2 * kForEver : kLimit, kChunk, program.queueSlots, program.share});
    }

    ProgramOutcome run() {
        while (now_ < kForEver && promises_.fault.empty()) {
            gpu_.advanceTo(now_);
            bool isOver = true;
            Nanos next = Nanos::max();
            for (Thread& thread : threads_) {
                advance(thread);
                isOver &= thread.next == stepsOf(thread).size();
                next = thread.wakeAt > now_ ? std::min(next, thread.wakeAt) : next;
            }
            if (now_ >= partThreadWakesAt_)
                partThreadWakesAt_ = now_ + launchDueParts(0);
            gpu_.advanceTo(now_);
            if (isOver && !scheduler_.hasUnfinishedLaunches() && haveEnded(gpu_.allWork()))
                return conclude();
            const bool mayGoOn = std::ranges::any_of(threads_, [&](Thread& thread) { return canGoOn(thread); });
            now_ = mayGoOn ? now_ + 1us : std::min({next, gpu_.nextChange(), partThreadWakesAt_, kForEver});
        }
        outcome_.fault = promises_.fault;
        return outcome_;
    }

private:
    struct Thread {
        std::size_t next = 0;
        Nanos wakeAt{};
        std::function<bool()> isUnblocked{};
        std::function<void()> then{};
        OpenCall call{};
        std::array<std::uint64_t, 1> arguments{};
        MadeCall* made = nullptr;
        EventHandle ownEvent = 0;
    };
    struct StreamNow {
        ModelGpu::Stream* model = nullptr;
        bool isCaptured = false;
        bool isKnownCaptured = false; ///< The driver says so only once the call has returned.
    };
    struct Launch {
        MadeCall* made = nullptr;
        std::optional<Nanos> budget{};
        std::shared_ptr<PartState> newest = std::make_shared<PartState>();
    };

    [[nodiscard]] ThreadId idOf(const Thread& thread) const {
        return static_cast<ThreadId>(&thread - threads_.data() + 1);
    }
    [[nodiscard]] const std::vector<ProgramStep>& stepsOf(const Thread& thread) const {
        return program_.threads[idOf(thread) - 1];
    }
    [[nodiscard]] bool canGoOn(const Thread& thread) const {
        return thread.next < stepsOf(thread).size() && thread.wakeAt <= now_ &&
               (!thread.isUnblocked || thread.isUnblocked());
    }

    void advance(Thread& thread) {
        while (canGoOn(thread)) {
            thread.isUnblocked = nullptr;
            caller_ = idOf(thread);
            if (const std::function<void()> then = std::exchange(thread.then, nullptr))
                then();
            else
                begin(thread, stepsOf(thread)[thread.next]);
        }
    }

    /// A sleep ends a little late, and now and then much later.
    Nanos late(Nanos time) { return time + 1us * (random_() % 200 == 0 ? 3000 : 2 + random_() % 50); }
    void after(Thread& thread, Nanos time, std::function<void()> then) {
        thread.wakeAt = now_ + time;
        thread.then = std::move(then);
    }
    static void once(Thread& thread, std::function<bool()> isUnblocked, std::function<void()> then) {
        thread.isUnblocked = std::move(isUnblocked);
        thread.then = std::move(then);
    }
    static void onceEnded(Thread& thread, ModelOperations work, std::function<void()> then) {
        once(
            thread, [work = std::move(work)] { return haveEnded(work); }, std::move(then));
    }

    void begin(Thread& thread, const ProgramStep& step) {
        const auto goOn = [&thread] { ++thread.next; };
        if (step.kind >= StepKind::Sleep) {
            flags_[step.setsFlag] = true;
            after(thread, step.kind == StepKind::Sleep ? step.time : 0ns, goOn);
            thread.isUnblocked = [&] { return flags_[step.awaitsFlag]; };
            return;
        }
        const bool usesEvent = step.kind == StepKind::AwaitEvent || step.kind == StepKind::EventWait;
        thread.made = &promises_.add({.step = step,
                                      .stream = streams_[step.stream].model,
                                      .arrivedAt = now_,
                                      .awaitedRecord = usesEvent ? records_[step.event] : nullptr});
        if (step.kind == StepKind::RecordEvent)
            records_[step.event] = thread.made;
        thread.call = {callFor(thread, step)};
        if (step.kind == StepKind::QueryUntilIdle)
            query(thread);
        else if (steered_ == Steered::SleepingUnannounced && thread.call.maySleep)
            onceEnded(thread, coveredBy(*thread.made), [&] { after(thread, 20ms, [&] { arrive(thread); }); });
        else
            arrive(thread);
    }

    Call callFor(Thread& thread, const ProgramStep& step) {
        const ProgramStream& stream = program_.streams[step.stream];
        const auto context = static_cast<ContextId>(stream.context) + 1;
        const bool hasEvent = step.kind == StepKind::RecordEvent || thread.made->awaitedRecord != nullptr;
        Call call{.kind = callKindOf(step.kind),
                  .thread = idOf(thread),
                  .context = context,
                  .stream = {step.stream, 0, static_cast<ThreadId>(stream.owner + 1)},
                  .event = hasEvent ? step.event + 1 : 0,
                  .work = {.identity = 100},
                  .isCopy = step.kind == StepKind::Copy};
        call.maySleep = program_.sleepsInWaits && (onlyWaits(call.kind) || call.isCopy);
        const bool isSeen = steered_ != Steered::WithoutSteppingAside;
        if (step.kind == StepKind::Launch) {
            const ProgramKernel& kernel = program_.kernels[step.kernel];
            thread.arguments[0] = kernel.showsTimeInArgument ? static_cast<std::uint64_t>(step.time / 1us) : 0;
            call.work = {step.kernel + 1,
                         1,
                         std::span(thread.arguments).first(kernel.hasCopy ? 1 : 0),
                         kernel.hasCopy && steered_ != Steered::WithoutParts,
                         kernel.polls && isSeen,
                         !kernel.hasCopy && steered_ != Steered::TrustingUnreadCode};
        }
        call.kind = call.kind == CallKind::Gate && !isSeen ? CallKind::Work : call.kind;
        return call;
    }

    void query(Thread& thread) {
        const bool isIdle = haveEnded(coveredBy(*thread.made));
        if (steered_ == Steered::No ? isIdle : scheduler_.answerQuery(thread.call, isIdle, now_))
            finish(thread);
        else
            after(thread, 1ms, [&] { query(thread); });
    }

    void arrive(Thread& thread) {
        if (steered_ == Steered::WithoutMemoryOfShortKernels)
            scheduler_.forgetKernels();
        if (steered_ == Steered::No || (steered_ == Steered::WithoutHoldingLaterCalls && !thread.call.work.hasCopy))
            return after(thread, late(0ns) / 8, [&] { callDriver(thread); });
        if (steered_ == Steered::LoadingAtAnyTime && thread.call.work.hasCopy &&
            loaded_.insert(thread.call.work.identity).second)
            return onceEnded(thread, gpu_.allWork(), [&] { arrive(thread); });
        scheduler_.arrive(thread.call, now_);
        ask(thread, [&] { callDriver(thread); });
    }

    void ask(Thread& thread, const std::function<void()>& proceed) {
        const Nanos ownParts = launchDueParts(idOf(thread));
        const Decision decision = scheduler_.decide(thread.call, now_);
        const auto again = [&, proceed] { ask(thread, proceed); };
        if (decision.step == Step::Hold) {
            after(thread, late(std::min(decision.time, ownParts)), again);
        } else if (decision.step == Step::Sleep) {
            after(thread, late(1ms * (random_() % 8)), again);
        } else if (decision.step == Step::Prepare) {
            // Loading waits for all that is on the GPU by the time the code has been compiled.
            after(thread, 5ms, [&, again] { onceEnded(thread, gpu_.allWork(), again); });
            loaded_.insert(thread.call.work.identity);
        } else {
            if (decision.recordsEvent)
                thread.ownEvent = ++lastEvent_;
            if (decision.launch != 0)
                launches_[decision.launch] = {thread.made, decision.time};
            if (decision.isHeldUp)
                letGo(*thread.made);
            // A thread that has slept may be slow to reach the driver. Any other is as quick as it is by itself.
            after(thread, thread.call.wasDelayed ? late(0ns) : late(0ns) / 8, proceed);
        }
    }

    [[nodiscard]] ModelOperations coveredBy(const MadeCall& wait) {
        if (wait.step.kind == StepKind::DeviceWait || wait.step.kind == StepKind::Free)
            return gpu_.allWork(wait.stream->context);
        if (wait.step.kind == StepKind::EventWait || wait.step.kind == StepKind::AwaitEvent)
            return events_[wait.step.event + 1];
        if (wait.stream->isLegacy || wait.step.kind == StepKind::Copy)
            return gpu_.inFrontOf(*wait.stream);
        return wait.stream->last ? ModelOperations{wait.stream->last} : ModelOperations{};
    }

    void callDriver(Thread& thread) {
        const ProgramStep& step = thread.made->step;
        StreamNow& stream = streams_[step.stream];
        if (thread.ownEvent != 0)
            events_[thread.ownEvent] = {gpu_.queue(*stream.model, {.takesSlot = false}, now_)};
        if (step.kind >= StepKind::StreamWait)
            return onceEnded(thread, coveredBy(*thread.made), [&] { finish(thread); });
        const bool sharesQueue = program_.hardwareQueues < program_.streams.size();
        if (step.kind == StepKind::DestroyStream)
            stream.model = &gpu_.addStream(
                {sharesQueue ? stream.model->queue : &gpu_.addQueue(), 0, false, stream.model->isBlocking});
        stream.isCaptured = step.kind == StepKind::Capture;
        if (step.kind >= StepKind::Capture)
            return after(thread, 100us, [&] { finish(thread); });
        const auto hasRoom = [&] {
            return step.kind > StepKind::Copy || stream.model->queue->slotsTaken < program_.queueSlots;
        };
        once(thread, hasRoom, [&] {
            const ModelOperations queued{queueWork(*thread.made, thread.call.launch)};
            if (step.kind == StepKind::RecordEvent)
                events_[step.event + 1] = queued;
            onceEnded(thread, step.kind == StepKind::Copy ? queued : ModelOperations(), [&] { finish(thread); });
        });
    }

    /// A part of it, or with launch 0, the whole.
    std::shared_ptr<const ModelOperation> queueWork(MadeCall& made, LaunchId launch, bool stopsShort = false) {
        const ProgramStep& step = made.step;
        const bool isKernel = step.kind == StepKind::Launch;
        for (const StreamNow& other : streams_)
            promises_.require(!other.isCaptured || launch == 0 || !ModelGpu::areOrdered(*other.model, *made.stream),
                              "a part spoilt a capture");
        const auto part = std::make_shared<PartState>(PartState{.stopsShort = stopsShort});
        if (launch != 0)
            launches_.at(launch).newest = part;
        ModelOperation operation{.takesSlot = step.kind <= StepKind::Copy,
                                 .fillsGpu = isKernel && program_.kernels[step.kernel].fillsGpu,
                                 .blocksQueue = step.kind == StepKind::Gate};
        operation.start = [this, &made, launch, part] {
            promises_.checkStart(made);
            promises_.require(!made.hasEnded, "work ran twice");
            const Nanos left = made.step.awaitsFlag != 0 ? kForEver : made.step.time - made.ran;
            if (launch == 0)
                return left;
            ++outcome_.parts;
            part->hasStarted = true;
            if (part->stopsShort)
                return std::min(left / 2, launches_.at(launch).budget.value_or(0ns));
            return std::min(left, launches_.at(launch).budget.value_or(left));
        };
        operation.end = [this, &made, launch, part](Span ran) {
            made.ran += ran.length();
            made.hasEnded = !part->stopsShort &&
                            (made.step.awaitsFlag != 0 ? flags_[made.step.awaitsFlag] : made.ran >= made.step.time);
            part->leavesWork = !made.hasEnded;
            noteEnded(made, launch, ran.length());
        };
        if (step.awaitsFlag != 0)
            operation.isReleased = [&] { return flags_[step.awaitsFlag]; };
        if (step.kind == StepKind::AwaitEvent)
            operation.after = coveredBy(made);
        return gpu_.queue(*const_cast<ModelGpu::Stream*>(made.stream), std::move(operation), now_);
    }

    void noteEnded(const MadeCall& made, LaunchId launch, Nanos time) {
        const ProgramStep& step = made.step;
        outcome_.busy += time;
        flags_[step.setsFlag] = flags_[step.setsFlag] || made.hasEnded;
        const ProgramKernel& kernel = program_.kernels[step.kernel];
        if (step.kind != StepKind::Launch || !kernel.hasCopy || steered_ == Steered::No)
            return;
        // A proved argument may double unseen. Of other causes, nothing can be seen.
        const bool hasProvedShort = provedShort_.contains(step.kernel) && (kernel.polls || !kernel.showsTimeInArgument);
        const bool isReported = letGo_.contains(&made) || (kernel.polls && pollerWasLetGo_);
        promises_.require(time <= (launch != 0 ? kChunk : 2 * kChunk) || isReported || (launch == 0 && hasProvedShort),
                          "a launch ran long, and nothing says why");
        if (launch != 0 && made.hasEnded && made.ran <= kChunk)
            provedShort_.insert(step.kernel);
        steadyLaunches_[launch != 0 ? 1 : 0] += step.kernel == kSteadyKernel ? 1 : 0;
    }

    void finish(Thread& thread) {
        MadeCall& made = *thread.made;
        made.returnedAt = now_;
        if (made.step.kind >= StepKind::StreamWait)
            promises_.checkReturnOfWait(made);
        if (thread.call.serial != 0)
            scheduler_.finish(thread.call, CallResult::Succeeded, std::exchange(thread.ownEvent, 0), now_);
        if (thread.call.launch != 0 || (program_.share < 1 && partThreadWakesAt_ > now_ + 2 * kJitter))
            partThreadWakesAt_ = std::min(partThreadWakesAt_, now_ + late(0ns));
        StreamNow& stream = streams_[made.step.stream];
        if (made.step.kind == StepKind::Capture) {
            stream.isKnownCaptured = true;
            after(thread, made.step.time, [&] { stream = {stream.model}, ++thread.next; });
        } else if (thread.call.launch != 0 && thread.call.stream.thread != 0) {
            thread.call = {{CallKind::OtherInStream, idOf(thread), thread.call.context, 0, thread.call.stream}};
            scheduler_.arrive(thread.call, now_);
            ask(thread, [&] { scheduler_.finish(thread.call, CallResult::Failed, 0, now_), ++thread.next; });
        } else {
            ++thread.next;
        }
    }

    /// Gives when to do so again.
    Nanos launchDueParts(ThreadId thread) {
        caller_ = thread;
        while (const std::optional<PartOrder> order = scheduler_.takeDuePart(thread, now_)) {
            Launch& launch = launches_.at(order->launch);
            launch.budget = order->budget;
            // The driver refuses one now and then.
            const bool isLaunched = random_() % 50 != 0;
            if (isLaunched)
                queueWork(*launch.made, order->launch, order->budget && random_() % 2 == 0);
            scheduler_.notePartLaunched(order->launch, isLaunched, now_);
        }
        return late(scheduler_.timeToNextLook(thread, now_).value_or(kForEver));
    }

    void letGo(const MadeCall& made) {
        ++outcome_.steppedAside;
        letGo_.insert(&made);
        pollerWasLetGo_ |= program_.kernels[made.step.kernel].polls;
        promises_.require(program_.waitsForItself, "steering gave up on work that waits for nothing");
    }

    ProgramOutcome conclude() {
        promises_.checkEnd();
        for (ContextId context = 1; context <= 2; ++context)
            scheduler_.forgetContext(context, now_);
        promises_.require(launches_.empty() && events_.upper_bound(kLastProgramEvent) == events_.end(),
                          "something was left behind");
        // Behind a gate, or beside work that slows it, a kernel may be in doubt for a while.
        promises_.require(program_.waitsForItself || steadyLaunches_[1] <= 10 + steadyLaunches_[0] / 4,
                          "a short kernel did not run as it was shipped");
        outcome_.ended = true;
        outcome_.length = now_;
        outcome_.fault = promises_.fault;
        return outcome_;
    }

    StreamFacts factsOfStream(const Call& call) override {
        const ProgramStream& stream = program_.streams[call.stream.handle];
        return {call.context, 0, stream.priority, stream.isLegacy, stream.isBlocking};
    }
    StreamState stateOf(StreamId id, ContextId /*context*/) override {
        const ModelGpu::Stream& stream = *streams_[id.handle].model;
        promises_.require(id.thread == 0 || id.thread == caller_, "another thread's default stream was queried");
        for (const StreamNow& other : streams_) {
            const bool wouldSpoil =
                other.model == &stream || (stream.isLegacy && ModelGpu::areOrdered(stream, *other.model));
            if (wouldSpoil && other.isKnownCaptured)
                return StreamState::Unknown;
            promises_.require(!wouldSpoil || !other.isCaptured, "a query spoilt a capture");
        }
        return haveEnded(coveredBy({{StepKind::StreamWait}, &stream})) ? StreamState::Idle : StreamState::Busy;
    }
    bool isReached(EventHandle event, ContextId /*context*/) override { return haveEnded(events_[event]); }
    void releaseEvent(EventHandle event, ContextId /*context*/) override { events_.erase(event); }
    Readiness readinessFor(const Call& launch) override {
        return loaded_.contains(launch.work.identity) ? Readiness::Ready : Readiness::NotReady;
    }
    PartState newestPartOf(LaunchId launch) override { return *launches_.at(launch).newest; }
    void setBudget(LaunchId launch, std::optional<Nanos> budget) override { launches_.at(launch).budget = budget; }
    void noteEnd(LaunchId launch, LaunchEnd end) override {
        if (end == LaunchEnd::SteppedAside)
            letGo(*launches_.at(launch).made);
    }
    void releaseLaunch(LaunchId launch) override {
        promises_.require(launches_.at(launch).made->hasEnded, "a running launch lost its memory");
        if (launches_.at(launch).made->hasEnded)
            launches_.erase(launch);
    }

    static constexpr EventHandle kLastProgramEvent = 100;

    const RandomProgram& program_;
    Steered steered_;
    std::mt19937 random_;
    Nanos now_ = 1ms;
    ModelGpu gpu_;
    Scheduler scheduler_{*this};
    ProgramPromises promises_;
    ProgramOutcome outcome_;

    std::deque<bool> flags_;
    std::vector<Thread> threads_;
    std::vector<StreamNow> streams_;
    std::map<EventHandle, ModelOperations> events_;
    std::map<std::size_t, const MadeCall*> records_;
    EventHandle lastEvent_ = kLastProgramEvent;
    ThreadId caller_ = 0;
    Nanos partThreadWakesAt_ = kForEver;

    std::map<LaunchId, Launch> launches_;
    std::set<std::uint64_t> loaded_;
    std::set<std::size_t> provedShort_;
    std::set<const MadeCall*> letGo_;
    bool pollerWasLetGo_ = false;
    std::array<unsigned, 2> steadyLaunches_{}; ///< Whole, and pausable.
};

} // namespace

ProgramOutcome runProgram(const RandomProgram& program, Steered steered, unsigned seed) {
    return ProgramRun(program, steered, seed).run();
}

} // namespace qs::test
