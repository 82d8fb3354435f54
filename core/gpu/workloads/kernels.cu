#include "core/gpu/workloads/item_loop.hpp"
#include "core/gpu/workloads/workload_list.hpp"

namespace qs {
namespace {

__device__ __forceinline__ Word deviceNow() {
    Word now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

/// Reads the clock only once `loaded` has arrived; otherwise the read could overtake the load.
struct ClockAfterLoad {
    __device__ Word operator()(Word loaded) const {
        Word now = 0;
        if (loaded != ~Word{0})
            now = deviceNow();
        return now;
    }
};

/// Unlike atomicMax, this does not wait for the old value, which would cost a 10 us launch 2%.
__device__ __forceinline__ void raiseTo(Word& word, Word value) {
    asm volatile("red.global.max.u64 [%0], %1;" ::"l"(__cvta_generic_to_global(&word)), "l"(value) : "memory");
}

/// Called by one thread of each block, after all of the block's work.
__device__ void endBlock(const LaunchArgs& args, Word blockStart, bool cut) {
    const Word now = deviceNow();
    raiseTo(ownEnd(args), cut ? now | kCutBit : now);
    if ((args.flags & PublishOwn) != 0) {
        Word& blocksDone = streamState(args).blocksDone;
        __threadfence();
        if (atomicAdd(&blocksDone, 1) == gridDim.x - 1) {
            __threadfence();
            storeWord(blocksDone, 0);
            publishEnd(args, ownEnd(args));
        }
    }
    // A launch of one long pass has no other chance to wind the busy clock.
    if (now - blockStart > kPollNanos && now >= loadWord(args.state->nextPoll) + kPollNanos)
        mustHalt(args, blockStart, now, ClockAfterLoad{});
}

template <class Workload>
__device__ bool watchClock(const LaunchArgs& args, Word start) {
    if (threadIdx.x > 0) {
        if (threadIdx.x - 32 < kSampleSlots) {
            const Word index = sampledIndex(threadIdx.x - 32, args.count, args.sampleShift);
            const Word item = (args.first + index) % Workload::kTotalItems;
            if (index < args.count)
                keepSample(args, index, item, Workload::lane(item, 0, args.input));
        }
        return false;
    }
    const Word length = args.count * 1000;
    // A poll takes a few microseconds, so none may begin in the last stretch.
    constexpr Word kLastStretch = 8000;
    Word now = start;
    do {
        if (mustHalt(args, start, now, ClockAfterLoad{}))
            return true;
        now = deviceNow();
    } while (now - start + kLastStretch < length);
    while (now - start < length)
        now = deviceNow();
    return false;
}

/// Whether to halt, as found by the one thread of the warp that `asks`.
__device__ bool warpMustHalt(const LaunchArgs& args, Word start, bool asks) {
    return __any_sync(~0U, asks && mustHalt(args, start, deviceNow(), ClockAfterLoad{})) != 0;
}

/// Returns whether the work was cut short. Each instruction that every warp runs here costs a 10 us launch 0.15%.
template <class Workload>
__device__ bool workUntilHalted(const LaunchArgs& args, Word start) {
    constexpr std::uint32_t kCyclesBetweenLooks = 400'000;
    auto lastLook = static_cast<std::uint32_t>(clock());
    // A cached read serves at the start, since a launch begins with an empty cache.
    if ((args.flags & RunsOut) == 0 && __ldg(&args.state->nextPoll) == kHalted)
        return true;
    if (blockIdx.x == 0 && warpMustHalt(args, start, threadIdx.x == 32))
        return true;
    Word pass = Passes<Workload>::first();
    for (Word until = 0; (pass = Passes<Workload>::work(args, pass, until)) < args.count;) {
        // Each warp looks for itself, and seldom: a barrier in every pass would cost short passes 7%.
        const auto cycles = static_cast<std::uint32_t>(clock());
        const bool looks = threadIdx.x % 32 == 0 && cycles - lastLook > kCyclesBetweenLooks;
        lastLook = looks ? cycles : lastLook;
        if (warpMustHalt(args, start, looks))
            return true;
        if constexpr (Workload::kPassesPerLook > 1)
            until = min(args.count, pass + Workload::kPassesPerLook * Passes<Workload>::stride());
    }
    return false;
}

template <class Workload>
__device__ void runChunk(const LaunchArgs& args) {
    const Word start = deviceNow();
    if (threadIdx.x == 0 && blockIdx.x == 0)
        publishStart(args, start);
#ifdef QS_TEST_TRAP_ITEMS
    if (args.count == QS_TEST_TRAP_ITEMS && args.first > 10 * args.count)
        __trap();
#endif
    bool cut;
    if constexpr (Workload::kItemsAreMicroseconds)
        cut = watchClock<Workload>(args, start);
    else
        cut = __syncthreads_or(workUntilHalted<Workload>(args, start)) != 0;
    if (threadIdx.x == 0)
        endBlock(args, start, cut);
}

} // namespace

#define QS_KERNEL(name, Workload, meaning)                                                                             \
    extern "C" __global__ void __launch_bounds__(kBlockThreads) qs_##name(const LaunchArgs args) {                     \
        runChunk<Workload>(args);                                                                                      \
    }
QS_WORKLOADS(QS_KERNEL)

extern "C" __global__ void __launch_bounds__(kBlockThreads) qs_timer_wide(const LaunchArgs args, const Ballast) {
    runChunk<TimerWorkload>(args);
}

/// The markers before and after a user's kernel.
extern "C" __global__ void qs_begin(const LaunchArgs args) {
    publishStart(args, deviceNow());
}

extern "C" __global__ void qs_end(const LaunchArgs args) {
    storeWord(ownEnd(args), deviceNow());
    publishEnd(args, ownEnd(args));
}

/// Publishes the end that a stream's last launch left behind.
extern "C" __global__ void qs_publish(const LaunchArgs args) {
    publishPrevious(args);
}

extern "C" __global__ void qs_fill(const LaunchArgs args) {
    const Word index = Word{blockIdx.x} * blockDim.x + threadIdx.x;
    if (index < args.count)
        args.input[args.first + index] = InputPattern{}[static_cast<std::uint32_t>(args.first + index)];
}

/// Answers the beacon until the host has what it needs, and reports the smallest step of the clock.
extern "C" __global__ void qs_align(const LaunchArgs args) {
    const Word start = deviceNow();
    Word step = kAlignDeadlineNanos;
    Word previous = start;
    for (int changes = 0; changes < 8;) {
        const Word now = deviceNow();
        if (now != previous) {
            step = min(step, now - previous);
            previous = now;
            ++changes;
        }
    }
    storeWord(args.mailbox->timerStep, step);
    do {
        for (int round = 0; round < 8; ++round)
            answerBeacon(*args.mailbox, ClockAfterLoad{});
    } while (loadWord(args.mailbox->aligned) == 0 && deviceNow() - start < kAlignDeadlineNanos);
}

} // namespace qs
