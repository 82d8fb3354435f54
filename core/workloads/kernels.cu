#include "core/workloads/item_loop.hpp"
#include "core/workloads/workload_list.hpp"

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

/// Called by one thread of each block, after all of the block's work.
__device__ void endBlock(const LaunchArgs& args, Word blockStart, bool cut) {
    const Word now = deviceNow();
    atomicMax(&ownEnd(args), cut ? now | kCutBit : now);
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

/// Each warp looks for itself, and seldom: a barrier in every pass would cost short passes 7%.
class HaltWatch {
public:
    __device__ HaltWatch(const LaunchArgs& args, Word start, bool headStart)
        : args_(args), start_(start), headStart_(headStart) {}

    __device__ bool operator()() {
        constexpr std::uint32_t kCyclesBetweenLooks = 400'000;
        const auto cycles = static_cast<std::uint32_t>(clock());
        bool halted = false;
        // A cached read serves at the start, since a launch begins with an empty cache.
        if (first_ && !headStart_)
            halted = __ldg(&args_.state->nextPoll) == kHalted;
        const bool looks = first_ ? blockIdx.x == gridDim.x / 2 && threadIdx.x == 32
                                  : threadIdx.x % 32 == 0 && cycles - lastLook_ > kCyclesBetweenLooks;
        if (looks)
            halted = mustHalt(args_, start_, deviceNow(), ClockAfterLoad{});
        lastLook_ = first_ || looks ? cycles : lastLook_;
        first_ = false;
        return __any_sync(~0U, halted) != 0;
    }

private:
    const LaunchArgs& args_;
    Word start_;
    bool headStart_;
    std::uint32_t lastLook_ = 0;
    bool first_ = true;
};

/// In a launch of one short pass, a warp of each block works while the others ask whether to halt.
template <class Workload>
__device__ bool hasHeadStart(const LaunchArgs& args) {
    return Workload::kPassesPerLook > 1 && args.count <= Word{gridDim.x} * kBlockThreads && threadIdx.x < 32;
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
        cut = __syncthreads_or(
                  workThroughItems<Workload>(args, HaltWatch(args, start, hasHeadStart<Workload>(args)))) != 0;
    if (threadIdx.x == 0)
        endBlock(args, start, cut);
}

} // namespace

#define QS_KERNEL(entry, Workload)                                                                                     \
    extern "C" __global__ void __launch_bounds__(kBlockThreads) entry(const LaunchArgs args) {                         \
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
