#pragma once

// How built-in kernels and the host talk without a driver call. The simulator runs these same functions.

#include "core/gpu/workloads/device_code.hpp"

#ifndef __CUDACC__
#include <atomic>
#endif

namespace qs {

using Word = unsigned long long;

#ifdef __CUDACC__
#define QS_DEVICE __device__ __forceinline__
QS_DEVICE Word loadWord(Word& word) {
    return *static_cast<volatile Word*>(&word);
}
QS_DEVICE void storeWord(Word& word, Word value) {
    *static_cast<volatile Word*>(&word) = value;
}
QS_DEVICE bool replaceWord(Word& word, Word expected, Word value) {
    return atomicCAS(&word, expected, value) == expected;
}
#else
#define QS_DEVICE inline
inline Word loadWord(Word& word) {
    return std::atomic_ref(word).load(std::memory_order_acquire);
}
inline void storeWord(Word& word, Word value) {
    std::atomic_ref(word).store(value, std::memory_order_release);
}
inline bool replaceWord(Word& word, Word expected, Word value) {
    return std::atomic_ref(word).compare_exchange_strong(expected, value);
}
#endif

constexpr std::uint32_t kBlockThreads = 256;
constexpr std::uint32_t kStreamStates = 16;
constexpr std::uint32_t kSampleSlots = 9; ///< Eight items spread over a launch, and its last.
constexpr Word kCutBit = Word{1} << 63U;
constexpr Word kNoDeadline = ~Word{0};
constexpr Word kHalted = ~Word{0};
constexpr Word kAlignDeadlineNanos = 20'000'000;

/// Reading host memory from every block slows a short launch a hundredfold, so one thread does it this often.
constexpr Word kPollNanos = 1'000'000;

/// In mapped host memory, one for each launch. The host zeroes the stamps; each is complete once it is not zero,
/// so no fence is needed.
struct StampSlot {
    Word start;
    Word end;      ///< With kCutBit if work was skipped.
    Word deadline; ///< On the busy clock.
    Word unused;
};

/// In mapped host memory. Each direction has its own cache line.
struct Mailbox {
    alignas(64) Word hostNow;
    Word stop;
    Word aligned;
    alignas(64) Word beaconTime;
    Word beaconSeal; ///< The hostNow that was read just before beaconTime, sealed with that time.
    Word busy;
    Word timerStep;
};

/// In device memory.
struct StreamState {
    Word ends[2]; // NOLINT(modernize-avoid-c-arrays): std::array is not usable in device code
    Word started;
    Word blocksDone;
};

/// In device memory.
struct DeviceState {
    Word nextPoll; ///< Or kHalted.
    Word busy;     ///< A clock that runs only while our kernels do, so a launch held in the driver does not age.
    StreamState streams[kStreamStates]; // NOLINT(modernize-avoid-c-arrays)
};

enum LaunchFlag : std::uint32_t {
    OddLaunch = 1,       ///< Which of StreamState::ends this launch uses.
    PublishPrevious = 2, ///< The launch before left its end in device memory, which costs short kernels less.
    PublishOwn = 4,
    RunsOut = 8, ///< Once halted, only its first block gives up. Asking in every block costs a 10 us launch 3%.
};

struct LaunchArgs {
    Mailbox* mailbox;
    DeviceState* state;
    StampSlot* stamps; ///< This stream's.
    Quad* input;
    Word* samples;
    Word first;
    Word count;
    std::uint32_t slotMask;
    std::uint32_t stream;
    std::uint32_t sampleShift;
    std::uint32_t flags;
};

/// A second argument that brings a launch's arguments to 4000 bytes.
struct Ballast {
    char bytes[4000 - sizeof(LaunchArgs)]; // NOLINT(modernize-avoid-c-arrays)
};

/// A torn pair of beacon words unseals to nonsense, which the host then rejects.
QS_SHARED Word sealFor(Word deviceTime) {
    return deviceTime * 0x9e3779b97f4a7c15ULL;
}

template <class Clock>
QS_DEVICE void answerBeacon(Mailbox& mailbox, Clock clock) {
    const Word seen = loadWord(mailbox.hostNow);
    const Word now = clock(seen);
    storeWord(mailbox.beaconTime, now);
    storeWord(mailbox.beaconSeal, seen ^ sealFor(now));
}

QS_DEVICE StreamState& streamState(const LaunchArgs& args) {
    return args.state->streams[args.stream];
}

QS_DEVICE Word& ownEnd(const LaunchArgs& args) {
    return streamState(args).ends[args.flags & OddLaunch];
}

/// Returns how many launches the stream has started.
QS_DEVICE Word publishEnd(const LaunchArgs& args, Word& end) {
    const Word started = loadWord(streamState(args).started);
    storeWord(args.stamps[(started - 1) & args.slotMask].end, loadWord(end));
    storeWord(end, 0);
    return started;
}

QS_DEVICE Word publishPrevious(const LaunchArgs& args) {
    return publishEnd(args, streamState(args).ends[~args.flags & OddLaunch]);
}

/// Called by one thread of a launch.
QS_DEVICE void publishStart(const LaunchArgs& args, Word start) {
    const Word index =
        (args.flags & PublishPrevious) != 0 ? publishPrevious(args) : loadWord(streamState(args).started);
    storeWord(args.stamps[index & args.slotMask].start, start);
    storeWord(streamState(args).started, index + 1);
}

/// Whether a block should give up. One caller in each poll period also winds the busy clock, answers the beacon,
/// and looks for Stop and the guard's deadline.
template <class Clock>
QS_DEVICE bool mustHalt(const LaunchArgs& args, Word blockStart, Word now, Clock clock) {
    DeviceState& state = *args.state;
    const Word due = loadWord(state.nextPoll);
    if (due == kHalted)
        return true;
    const bool clockWentBack = due > now + 1000 * kPollNanos;
    if ((now < due && !clockWentBack) || !replaceWord(state.nextPoll, due, now + kPollNanos))
        return false;

    const Word sinceLastPoll = now + kPollNanos - due;
    const Word atMostBusy = (now > blockStart ? now - blockStart : 0) + 2 * kPollNanos;
    const Word busy = loadWord(state.busy) + (sinceLastPoll < atMostBusy ? sinceLastPoll : atMostBusy);
    const Word started = loadWord(streamState(args).started);
    const Word deadline = loadWord(args.stamps[(started > 0 ? started - 1 : 0) & args.slotMask].deadline);
    const Word stop = loadWord(args.mailbox->stop);
    answerBeacon(*args.mailbox, clock);
    storeWord(state.busy, busy);
    storeWord(args.mailbox->busy, busy);
    if (stop == 0 && busy <= deadline)
        return false;
    storeWord(state.nextPoll, kHalted);
    return true;
}

/// Item and result share one word, so that launches on other streams cannot tear them apart.
QS_SHARED Word packSample(Word item, std::uint32_t result) {
    return item << 30U | (scramble(result) >> 3U) << 1U | 1U;
}
QS_SHARED Word sampledItem(Word sample) {
    return sample >> 30U;
}

QS_DEVICE void keepSample(const LaunchArgs& args, Word index, Word item, std::uint32_t result) {
    if ((index & ((Word{1} << args.sampleShift) - 1)) == 0)
        args.samples[index >> args.sampleShift] = packSample(item, result);
    if (index == args.count - 1)
        args.samples[kSampleSlots - 1] = packSample(item, result);
}

/// The index of the item whose result goes to this slot, or `count` if none does.
QS_SHARED Word sampledIndex(std::uint32_t slot, Word count, std::uint32_t sampleShift) {
    const Word index = slot == kSampleSlots - 1 ? count - 1 : Word{slot} << sampleShift;
    return index < count ? index : count;
}

QS_SHARED std::uint32_t sampleShiftFor(Word count) {
    std::uint32_t shift = 0;
    while (((count - 1) >> shift) >= kSampleSlots - 1)
        ++shift;
    return shift;
}

} // namespace qs
