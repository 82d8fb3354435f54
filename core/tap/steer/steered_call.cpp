#include "core/tap/steer/steered_call.hpp"

#include "core/base/platform/system_library.hpp"
#include "core/tap/captures.hpp"
#include "core/tap/sightings.hpp"
#include "core/tap/steer/orders.hpp"
#include "core/tap/steer/part_thread.hpp"

namespace qs::tap {
namespace {

using scheduler::CallKind;
using scheduler::CallResult;
using Step = scheduler::Decision::Step;

/// The lock is taken again however the work ends.
void without(Lock& lock, const auto& work) {
    lock.unlock();
    const auto relock = [](Lock* taken) { taken->lock(); };
    const std::unique_ptr<Lock, decltype(relock)> atEnd(&lock);
    work();
}

/// While a launch has parts to come, a call that went ahead could land between them. So it waits for memory too.
scheduler::Decision decide(scheduler::OpenCall& call, Nanos now) try {
    return steeredProcess().scheduler.decide(call, now);
} catch (const std::bad_alloc&) {
    if (!steeredProcess().scheduler.hasUnfinishedLaunches())
        throw;
    return {.step = Step::Hold, .time = scheduler::kJitter};
}

bool isLaunchBlocking() {
    const char* value = std::getenv("CUDA_LAUNCH_BLOCKING");
    return value != nullptr && std::string_view(value) == "1";
}

/// Its launches get no callback, so they cannot be held behind parts.
bool hasOptix() {
    return std::ranges::any_of(loadedModules(), [](const std::filesystem::path& module) {
        return module.filename().u8string().find(u8"nvoptix") != std::u8string::npos;
    });
}

} // namespace

scheduler::Call callFor(CallKind kind, const TapEnter& call, CUcontext context) {
    const auto id = reinterpret_cast<std::uintptr_t>(context);
    const bool isDefault = call.stream == kLegacyStream || call.stream == kPerThreadStream;
    return {.kind = kind,
            .thread = call.thread,
            .context = id,
            .device = context != nullptr ? steeredProcess().context(context).device : 0,
            .stream = {call.stream, isDefault ? id : 0, call.stream == kPerThreadStream ? call.thread : 0},
            .event = call.event};
}

bool SteeredCall::begin(const CUpti_CallbackData& data) {
    const Controls controls = controlsNow();
    sync_ = controls.sync;
    auto* named = role_.namesContext ? *static_cast<const CUcontext*>(data.functionParams) : nullptr;
    context_ = named != nullptr ? named : data.context;
    isContextCurrent_ = context_ != nullptr && context_ == data.context;
    const bool isCopy = record_.call == TapCall::Copy || record_.call == TapCall::AsyncCopy;
    const bool isBlockingCopy = isCopy && hidesWait(shape_, data);

    isShared_ = controls.sharePercent < Steering::kWholeShare && role_.kind <= CallKind::BlockingCopy;
    if (isShared_ && context_ != nullptr)
        startPartThread(context_);

    SteeredProcess& process = steeredProcess();
    Lock lock = process.lock();
    process.scheduler.setLimits(limitsFor(controls));
    static_cast<scheduler::Call&>(call_) =
        callFor(isBlockingCopy ? CallKind::BlockingCopy : role_.kind.value(), record_, context_);
    call_.isCopy = isBlockingCopy || record_.call == TapCall::Copy;
    call_.reachesOtherDevices = role_.reachesOtherDevices;
    if (call_.kind <= CallKind::BlockingCopy)
        describeWork(lock, data);
    if (scheduler::onlyWaits(call_.kind) || isBlockingCopy) {
        // A wait may be an error during a capture, and that error must be the program's. A plain event spins whatever
        // the context's flags say, and so does any wait before CUDA 12.1.
        const bool driverSleeps =
            sync_ == SteeredSync::Blocking && call_.kind != CallKind::EventWait && cuda().CtxSetFlags != nullptr;
        call_.maySleep = sleeps(sync_) && !driverSleeps && !anyCaptureIsOpen();
    }
    const Nanos now = monotonicNow();
    process.scheduler.arrive(call_, now);
    hasArrived_ = true;
    decision_ = decide(call_, now);
    awaitTurn(lock);
    tellHold();
    if (call_.maySleep)
        wait_.emplace(record_);
    if (decision_.step == Step::Proceed)
        proceed(lock);
    return isPart_;
}

void SteeredCall::describeWork(Lock& lock, const CUpti_CallbackData& data) {
    if (record_.call == TapCall::Launch)
        describeLaunch(lock, data);
    else if (record_.call == TapCall::Graph)
        call_.work = {wordAt(data.functionParams, offsetof(cuGraphLaunch_params, hGraph))};
    else
        call_.work = {record_.name, wordAt(data.functionParams, shape_.bytes)};
    call_.work.isOpaque = (record_.call == TapCall::Launch || record_.call == TapCall::Graph) && !call_.work.hasCopy;
    if (call_.kind == CallKind::Work)
        noteWorkBeforeWait(call_.work.identity);
}

void SteeredCall::describeLaunch(Lock& lock, const CUpti_CallbackData& data) {
    SteeredProcess& process = steeredProcess();
    const AskedLaunch& launch = call_.asked.emplace(shape_, data, reinterpret_cast<CUstream>(record_.stream));
    call_.work = {reinterpret_cast<std::uintptr_t>(launch.asked.f), record_.blocks};
    if (controlsNow().chunk == Steering::kOff || launch.asked.f == nullptr)
        return;
    // Even a launch that cannot be split needs its kernel read. If that polls, it must not start between others' parts.
    const std::shared_ptr<KernelCopy>& known = process.kernel(context_, launch.asked.f);
    call_.work.polls = known->polls();
    if (known->state() == KernelCopy::State::Refused)
        return;
    call_.kernel = known;
    KernelCopy& kernel = *call_.kernel;
    const bool isKnownLong = kernel.state() == KernelCopy::State::Deferred && process.scheduler.isKnownLong(call_.work);
    if (kernel.state() == KernelCopy::State::New || isKnownLong) {
        without(lock, [&] {
            kernel.compile(data.symbolName, isKnownLong);
            if (kernel.exists())
                startPartThread(context_);
        });
        call_.work.polls = kernel.polls();
    }
    const std::optional<Obstacle> obstacle = process.driverIgnoresChanges ? Obstacle::Unproved : launch.obstacle();
    if (obstacle)
        tellLeftWhole(data.symbolName, {*obstacle});
    if (obstacle || !kernel.exists())
        return;
    const ParameterPlaces all(kernel.copy().parameters);
    call_.work.hasCopy = launch.hasArguments(all.first(all.size() - 1));
    if (call_.work.hasCopy)
        call_.work.arguments = arguments_ = launch.numbers(all.first(all.size() - 1));
}

void SteeredCall::awaitTurn(Lock& lock) {
    scheduler::Scheduler& scheduler = steeredProcess().scheduler;
    while (decision_.step == Step::Hold || decision_.step == Step::Prepare) {
        if (!heldSince_) {
            heldSince_ = monotonicNow();
            cpuBeforeHold_ = isRecorded() ? threadCpuTime() : std::nullopt;
        }
        if (decision_.step == Step::Prepare) {
            prepare(lock);
        } else {
            if (!partThreadIsRunning())
                launchDueParts(lock, 0);
            launchDueParts(lock, call_.thread);
            const Nanos time =
                std::min(decision_.time, scheduler.timeToNextLook(call_.thread, monotonicNow()).value_or(Nanos::max()));
            without(lock, [&] { preciseSleep(time); });
        }
        scheduler.setLimits(limitsFor(controlsNow()));
        decision_ = decide(call_, monotonicNow());
    }
}

void SteeredCall::prepare(Lock& lock) {
    KernelCopy& kernel = *call_.kernel;
    without(lock, [&] { kernel.load(); });
    call_.hasPrepared = true;
    call_.work.hasCopy = kernel.exists();
    const std::optional<Residency> residency = kernel.exists() ? Residency::of(kernel, *call_.asked) : std::nullopt;
    if (!residency)
        return;
    // No memory can be had behind a kernel that waits for the program. So a warm-up takes enough for the real launch,
    // and such a kernel leaves some for the others.
    const std::uint64_t bytes = std::bit_ceil(residency->fullGpuBytes);
    const auto isEnough = [&](const std::unique_ptr<PartMemory>& memory) {
        return memory->canServe(call_.itsStream) && memory->askedBytes >= residency->fullGpuBytes;
    };
    Context& context = steeredProcess().context(context_);
    for (auto lacking = (kernel.polls() ? 2 : 1) - std::ranges::count_if(context.memory, isEnough); lacking > 0;
         --lacking) {
        const auto wornOut = context.takeIdleMemory(true);
        std::unique_ptr<PartMemory> memory;
        without(lock, [&] {
            std::ranges::for_each(wornOut, &PartMemory::free);
            memory = PartMemory::allocate(bytes);
        });
        if (memory)
            context.memory.push_back(std::move(memory));
        context.likelyFreeBytes = 0;
    }
    if (context.memoryFor(call_.itsStream, 0) == nullptr) {
        call_.work.hasCopy = false;
        tellLeftWhole(kernel.name().c_str(), {Obstacle::NoMemory});
    }
}

void SteeredCall::tellHold() const {
    if (!heldSince_ || !isRecorded())
        return;
    TapEnter hold = record_;
    hold.call = TapCall::Hold;
    hold.event = 0;
    hold.name = nameFor("steering", codeNames);
    hold.time = *heldSince_;
    const std::optional<Nanos> cpu = cpuBeforeHold_ ? threadCpuTime() : std::nullopt;
    tell(hold);
    tell(TapReturn{.key = hold.key,
                   .time = monotonicNow(),
                   .cpu = cpu ? *cpu - *cpuBeforeHold_ : -1ns,
                   .result = call_.hasGivenUp ? TapReturn::kNotReady : 0});
}

void SteeredCall::sleep() {
    if (decision_.step != Step::Sleep)
        return;
    Lock lock = steeredProcess().lock();
    for (const Nanos expected = decision_.time; decision_.step == Step::Sleep; awaitTurn(lock)) {
        without(lock, [&] { wait_->sleep(expected); });
        sync_ = controlsNow().sync;
        call_.maySleep = sleeps(sync_) && !anyCaptureIsOpen();
        decision_ = decide(call_, monotonicNow());
    }
    proceed(lock);
}

void SteeredCall::chooseDriversWait(Context& context) {
    std::optional<unsigned> schedule;
    if (sync_ == SteeredSync::Spin || sync_ == SteeredSync::Yield)
        schedule = sync_ == SteeredSync::Spin ? CU_CTX_SCHED_SPIN : CU_CTX_SCHED_YIELD;
    else if (sleeps(sync_) && (!wait_ || wait_->isLikelyLong(decision_.time)))
        schedule = CU_CTX_SCHED_BLOCKING_SYNC;
    hasChangedFlags_ = schedule.has_value();
    if (schedule)
        context.beginWait(*schedule);
}

void SteeredCall::proceed(Lock& lock) {
    SteeredProcess& process = steeredProcess();
    if (wait_ && !decision_.mayStillBlock)
        wait_->noteEnd(true);
    if (decision_.mayStillBlock && mayHoldThread(record_.call) && isContextCurrent_)
        chooseDriversWait(process.context(context_));
    if (decision_.isHeldUp)
        tellLeftWhole(call_.kernel->name().c_str(), {Obstacle::HeldUp});
    if (!decision_.recordsEvent && decision_.launch == 0)
        return;

    auto* stream = reinterpret_cast<CUstream>(record_.stream);
    const OwnCalls own;
    const bool mayRecord = decision_.recordsEvent && call_.itsStream->facts.context == call_.context;
    CUevent event = mayRecord && !isClosedByCapture(record_.stream) ? process.context(context_).takeEvent() : nullptr;
    PartLauncher* launcher = decision_.launch != 0 ? process.beginLaunch(call_) : nullptr;
    if (launcher != nullptr)
        launcher->preparePart(decision_.time);
    // These block while the queue is full.
    without(lock, [&] {
        ownEvent_ = event != nullptr && cuda().EventRecord(event, stream) == CUDA_SUCCESS ? event : nullptr;
        isPart_ = launcher != nullptr && call_.kernel->updateConstants(stream);
    });
    if (isPart_)
        call_.asked->replace(call_.kernel->function(), launcher->arguments());
}

void SteeredCall::end(CUresult& result) {
    if (!hasArrived_)
        return;
    const bool isPartLaunched = isPart_ && result == CUDA_SUCCESS;
    if (isPart_ && !isPartLaunched && resultsCanBeChanged()) {
        const OwnCalls own;
        result = launchKernel(call_.asked->asked);
    }
    if (wait_ && decision_.mayStillBlock)
        wait_->noteEnd(false);

    SteeredProcess& process = steeredProcess();
    const Lock lock = process.lock();
    if (Context* context = hasChangedFlags_ ? process.findContext(context_) : nullptr)
        context->endWait();
    if (isPartLaunched) {
        process.launcherOf(call_.launch).notePartLaunched(record_.key);
    } else if (isPart_) {
        tell(TapPart{.key = record_.key, .blocks = record_.blocks, .part = 1, .isLast = 1});
    }
    if (isPartLaunched || isShared_)
        wakePartThread();
    CallResult outcome = call_.launch != 0 && !isPartLaunched ? CallResult::RanWhole : CallResult::Succeeded;
    outcome = result == CUDA_SUCCESS ? outcome : CallResult::Failed;
    isPart_ = isPartLaunched;
    process.scheduler.finish(call_, outcome, reinterpret_cast<std::uintptr_t>(ownEvent_), monotonicNow());
}

void SteeredCall::holdUntilLastPart(CUresult& result) const {
    if (!isPart_)
        return;
    const bool canGoOnAlone = call_.stream.thread == 0 && partThreadIsRunning() && resultsCanBeChanged();
    if (canGoOnAlone && !isLaunchBlocking() && !hasOptix())
        return;
    afterTurn(CallKind::OtherInStream, record_, context_, [](Lock&) {});
    if (const OwnCalls own; isLaunchBlocking())
        result = cuda().StreamSynchronize(reinterpret_cast<CUstream>(record_.stream));
}

void SteeredCall::afterTurn(CallKind kind, const TapEnter& within, CUcontext context,
                            const std::function<void(Lock&)>& use) {
    static constexpr CallRole kNoRole;
    static constexpr CallShape kNoShape;
    SteeredCall own(kNoRole, kNoShape, within);
    scheduler::Scheduler& scheduler = steeredProcess().scheduler;
    Lock lock = steeredProcess().lock();
    static_cast<scheduler::Call&>(own.call_) = callFor(kind, within, context);
    scheduler.arrive(own.call_, monotonicNow());
    const auto finish = [&](scheduler::OpenCall* call) {
        scheduler.finish(*call, CallResult::Failed, 0, monotonicNow());
    };
    const std::unique_ptr<scheduler::OpenCall, decltype(finish)> atEnd(&own.call_, finish);
    own.decision_ = decide(own.call_, monotonicNow());
    own.awaitTurn(lock);
    own.tellHold();
    use(lock);
}

} // namespace qs::tap
