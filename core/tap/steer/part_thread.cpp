#include "core/tap/steer/part_thread.hpp"

#include "core/base/platform/process.hpp"
#include "core/tap/host_process.hpp"
#include "core/tap/steer/orders.hpp"

#include <condition_variable>

namespace qs::tap {
namespace {

struct PartThread {
    std::once_flag started;
    CUcontext firstContext = nullptr;
    std::atomic<bool> isRunning = false;
    std::atomic<bool> changesResults = false;
    // Under steering's lock.
    std::condition_variable changed;
    bool isInDriver = false;
    bool mustStop = false;
};

PartThread& partThread() {
    static auto* only = new PartThread;
    return *only;
}

thread_local bool isTrying = false;

bool tryChangingResult(CUcontext context) {
    CUstreamCaptureMode relaxed = CU_STREAM_CAPTURE_MODE_RELAXED;
    cuda().ThreadExchangeStreamCaptureMode(&relaxed);
    CUevent event = nullptr;
    if (cuda().CtxSetCurrent(context) != CUDA_SUCCESS ||
        cuda().EventCreate(&event, CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS)
        return false;
    // An event that was never recorded counts as reached.
    isTrying = true;
    const bool isChanged = cuda().EventQuery(event) == CUDA_ERROR_NOT_READY;
    isTrying = false;
    cuda().EventDestroy(event);
    return isChanged;
}

/// Gives how long to sleep, or nothing while there is no launch.
std::optional<Nanos> launchAndLook(Lock& lock) try {
    launchDueParts(lock, 0);
    return steeredProcess().scheduler.timeToNextLook(0, monotonicNow());
} catch (const std::bad_alloc&) {
    return scheduler::kJitter;
}

void runPartThread() {
    PartThread& thread = partThread();
    thread.changesResults = tryChangingResult(thread.firstContext);
    cuda().CtxSetCurrent(nullptr); // The program may destroy that context.
    Lock lock = steeredProcess().lock();
    thread.isRunning = !thread.mustStop;
    thread.changed.notify_all();
    while (!thread.mustStop) {
        thread.isInDriver = true;
        const std::optional<Nanos> sleep = launchAndLook(lock);
        thread.isInDriver = false;
        if (thread.mustStop) {
            thread.changed.notify_all();
        } else if (sleep) {
            lock.unlock();
            preciseSleep(*sleep);
            lock.lock();
        } else {
            thread.changed.wait(lock);
        }
    }
}

/// The driver is about to be torn down, and must not be called meanwhile.
void stopPartThread() {
    if (theTap().process != theTap().tracedProcess)
        return;
    PartThread& thread = partThread();
    Lock lock = steeredProcess().lock();
    thread.mustStop = true;
    thread.isRunning = false;
    thread.changed.wait_for(lock, theTap().orders->limit, [&] { return !thread.isInDriver; });
}

} // namespace

void startPartThread(CUcontext context) {
    std::call_once(partThread().started, [&] {
        partThread().firstContext = context;
        runBeforeExit(stopPartThread);
        startThreadWithoutSignals(runPartThread);
        // Until it runs, launches are held to their last part. Under Windows's loader lock it cannot start at all.
        if (holdsLoaderLock())
            return;
        Lock lock = steeredProcess().lock();
        partThread().changed.wait_for(lock, theTap().orders->limit, partThreadIsRunning);
    });
}

void wakePartThread() {
    partThread().changed.notify_all();
}

bool partThreadIsRunning() {
    return partThread().isRunning;
}

void launchDueParts(Lock& lock, scheduler::ThreadId thread) {
    SteeredProcess& process = steeredProcess();
    process.scheduler.setLimits(limitsFor(controlsNow()));
    while (const std::optional<scheduler::PartOrder> order = process.scheduler.takeDuePart(thread, monotonicNow())) {
        PartLauncher& launcher = process.launcherOf(order->launch);
        launcher.preparePart(order->budget);
        lock.unlock();
        const std::optional<std::uint64_t> key = launcher.launchPart();
        lock.lock();
        if (key)
            launcher.notePartLaunched(*key);
        process.scheduler.notePartLaunched(order->launch, key.has_value(), monotonicNow());
        if (!key)
            return;
    }
}

bool resultsCanBeChanged() {
    return partThread().changesResults;
}

bool isTryingToChangeResult() {
    return isTrying;
}

} // namespace qs::tap
