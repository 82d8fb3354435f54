// The code that every pausable copy runs besides its own. It is built to PTX, which the passes inline.
//
// No thread here waits for another of its own block, except at the barrier that all reach as they enter. Before Volta
// the lanes of a warp could not wait for each other.

#include "core/ptx/runtime/protocol.hpp"

using namespace qs::ptx;
using u32 = std::uint32_t;
using u64 = std::uint64_t;

namespace {

constexpr int kNoSlot = -1;
constexpr u32 kSlotBits = 0xffff;

__device__ u64 now() {
    u64 time;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time) : : "memory");
    return time;
}

/// The compiler replaces these names with the copy's own numbers.
__device__ SavedLayout layout() {
    SavedLayout saved;
    asm("mov.u32 %0, queuescope_thread_words;" : "=r"(saved.threadWords));
    asm("mov.u32 %0, queuescope_shared_bytes;" : "=r"(saved.sharedBytes));
    return saved;
}

__device__ u32 dynamicSharedBytes() {
    u32 bytes;
    asm("mov.u32 %0, %%dynamic_smem_size;" : "=r"(bytes));
    return bytes;
}

template <class Value>
__device__ volatile Value& fresh(Value& value) {
    return value;
}

__device__ unsigned long long* forAtomics(u64& word) {
    return reinterpret_cast<unsigned long long*>(&word);
}

__device__ u32 threadInBlock() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
__device__ u32 threadsInBlock() {
    return blockDim.x * blockDim.y * blockDim.z;
}
__device__ u32 warpsInBlock() {
    return (threadsInBlock() + SavedLayout::kLanes - 1) / SavedLayout::kLanes;
}
__device__ u32 laneBit() {
    return 1U << threadInBlock() % SavedLayout::kLanes;
}
__device__ u64 blockAt(const Part& part, uint3 launched) {
    const GridPlace& origin = part.origin;
    return u64{(launched.z + origin.z) * part.grid.y + launched.y + origin.y} * part.grid.x + (launched.x + origin.x);
}
__device__ u64 blockInGrid(const Part& part) {
    return blockAt(part, blockIdx);
}
__device__ u64 blocksInGrid(const Part& part) {
    return u64{u32{part.grid.y} * part.grid.z} * part.grid.x;
}
__device__ u64 endOfWindow(const Part& part) {
    return blockAt(part, {}) + u64{gridDim.y * gridDim.z} * gridDim.x;
}

/// One part's share of the memory that all parts use.
struct View {
    const Part& part;
    u32 number;

    __device__ PartControl& control() const {
        __builtin_assume(__isGlobal(part.control));
        return *part.control;
    }
    __device__ PartState& state() const { return control().states[number % 2]; }
    __device__ PausedBlocks& paused() const { return control().paused[number % 2]; }
    __device__ u64 key() const { return u64{number} << kBlockIndexBits | blockInGrid(part); }
    __device__ bool isLate() const { return now() >= state().deadline; }

    __device__ u32& pausedLanes(int slot) const {
        return paused().lanes[slot * warpsInBlock() + threadInBlock() / SavedLayout::kLanes];
    }
    __device__ u32& pausingWarp() const {
        return control()
            .pausingWarps[(blockInGrid(part) * warpsInBlock() + threadInBlock() / SavedLayout::kLanes) % kMostWarps];
    }
    __device__ char* savedBlock(int slot) const {
        return part.saved +
               (number % 2 * part.slots + slot) * layout().blockBytes(warpsInBlock(), dynamicSharedBytes());
    }
    __device__ char* savedShared(int slot) const {
        return savedBlock(slot) + u64{warpsInBlock()} * layout().threadWords * SavedLayout::kWordStride;
    }
    __device__ char* savedThread(int slot) const {
        const u64 warp = threadInBlock() / SavedLayout::kLanes;
        return savedBlock(slot) + warp * layout().threadWords * SavedLayout::kWordStride +
               threadInBlock() % SavedLayout::kLanes * sizeof(u32);
    }

    /// The block's slot, by linear probing. `keyAt` gives a slot's key, and may first take a free slot for the block.
    template <class KeyAt>
    __device__ int probe(KeyAt keyAt) const {
        constexpr u32 kGoldenRatio = 0x9E3779B9; // It spreads neighbouring blocks evenly.
        u32 slot = __umulhi(static_cast<u32>(blockInGrid(part)) * kGoldenRatio, part.slots);
#pragma unroll 1
        for (u32 left = part.slots; left > 0; --left) {
            const u64 found = keyAt(paused().keys[slot]);
            if (found == key())
                return static_cast<int>(slot);
            if (found >> kBlockIndexBits != number)
                break;
            slot = slot + 1 == part.slots ? 0 : slot + 1;
        }
        return kNoSlot;
    }

    /// No thread pauses before the deadline, so the timer spares most callers a read from memory.
    __device__ int slotIfPaused() const {
        return isLate() ? probe([](u64& stored) -> u64 { return fresh(stored); }) : kNoSlot;
    }

    /// No more blocks start after this, so the host knows which ones the next part must hold.
    __device__ void leaveWork() const {
        fresh(part.status->startedBlocks) = atomicOr(forAtomics(state().frontier), kClosed) & ~kClosed;
        state().isUnfinished = 1;
        __threadfence_system();
        fresh(part.status->unfinished) = number;
    }
};

__device__ View current(const Part& part) {
    return {part, part.number};
}
__device__ View previous(const Part& part) {
    return {part, part.number - 1};
}

/// The first block to get here starts the clock. The others wait the microseconds that this takes.
__device__ void startPart(const Part& part) {
    PartState& state = current(part).state();
    if (fresh(state.published) != part.number && atomicExch(&state.elected, part.number) != part.number) {
        const PartState& before = previous(part).state();
        const u64 started = before.isUnfinished != 0 ? before.frontier & ~kClosed : 0;
        const u32 resuming = before.isUnfinished != 0 ? before.pausedBlocks : 0;
        fresh(part.status->finishedBlocks) = started - resuming;
        fresh(part.status->pausedBlocks) = resuming;
        fresh(part.status->firstUnfinished) = min(started, before.firstPaused);
        __threadfence_system();
        fresh(part.status->started) = part.number;
        __threadfence_system();
        u64 budget = fresh(part.status->budgetNanos);
        // That is meant for a part behind this one. A block here may be waiting for one beyond the window.
        if (budget == kNoDeadline && endOfWindow(part) < blocksInGrid(part))
            budget = 0;
        const u64 firstWave = fresh(part.status->firstWave);
        if (budget == kNoDeadline)
            fresh(part.status->unbounded) = part.number;
        state.deadline = budget == kNoDeadline ? kNoDeadline : now() + min(budget, kLongestBudgetNanos);
        state.frontier = min(started + (firstWave > resuming ? firstWave - resuming : 0), endOfWindow(part));
        state.starters = 0;
        state.lateStarters = 0;
        state.firstPaused = kClosed;
        state.pausedBlocks = 0;
        state.isUnfinished = 0;
        __threadfence();
        fresh(state.published) = part.number;
    }
    while (fresh(state.published) != part.number) {
    }
}

/// The blocks that start are always the first of the grid, with no gap, so one number says which have run.
__device__ bool mayStart(const Part& part) {
    PartState& state = current(part).state();
    const u64 deadline = fresh(state.deadline);
    u64 frontier = fresh(state.frontier);
    if (frontier <= blockInGrid(part)) {
        if (now() < deadline) {
            frontier = atomicMax(forAtomics(state.frontier), blockInGrid(part) + 1);
            if (frontier < kClosed)
                return true;
        } else {
            frontier = atomicOr(forAtomics(state.frontier), kClosed);
            if (frontier < blocksInGrid(part))
                current(part).leaveWork();
        }
    }
    frontier &= ~kClosed;
    if (blockInGrid(part) < frontier)
        return true;
    fresh(current(part).control().closedAt) = u64{part.number} << kBlockIndexBits | frontier;
    __threadfence(); // It empties this multiprocessor's cache, so that isPastClosedFrontier sees the news.
    return false;
}

/// Most blocks of a large grid are turned away here, by one cached read. Through mayStart they would take longer than
/// the original's blocks may have taken in all.
__device__ bool isPastClosedFrontier(const Part& part) {
    const u64 closedAt = current(part).control().closedAt;
    return closedAt >> kBlockIndexBits == part.number && current(part).key() >= closedAt;
}

/// Whether a slot is certain to be free should this block pause. A thread cannot find that out as it pauses and then
/// run on: with an atomic inside a loop, the assembler lets the lanes of a warp drift apart.
///
/// The blocks that start early and then pause were all running at the deadline, so they are at most `resident`. So are
/// the first `resident` blocks to start, early or not. Any other block needs one of the spare slots.
__device__ bool hasSlot(const Part& part) {
    PartState& state = current(part).state();
    const u32 certain = min(part.slots, part.resident);
    const u64 deadline = fresh(state.deadline);
    if (deadline == kNoDeadline)
        return false;
    if (fresh(state.starters) < certain && atomicAdd(&state.starters, 1) < certain)
        return true;
    return certain == part.resident && (now() < deadline || atomicAdd(&state.lateStarters, 1) < part.slots - certain);
}

} // namespace

extern "C" {

/// The compiler writes this one: it calls queuescope_copy for each of the kernel's shared variables.
__device__ void queuescope_copy_shared(char* saved, u32 first, u32 stride, u32 isSaving);

/// Every `stride`th piece from the `first` on, so that several threads can share the work.
__device__ void queuescope_copy(char* saved, char* shared, u32 bytes, u32 first, u32 stride, u32 isSaving) {
    __builtin_assume(__isGlobal(saved));
    __builtin_assume(__isShared(shared));
    u32 done = 0;
    const auto copyAs = [&](auto piece) {
        using Piece = decltype(piece);
        const u32 count = reinterpret_cast<u64>(shared) % sizeof(Piece) == 0 ? (bytes - done) / sizeof(Piece) : 0;
        Piece* inSaved = reinterpret_cast<Piece*>(saved + done);
        Piece* inShared = reinterpret_cast<Piece*>(shared + done);
#pragma unroll 1
        for (u32 index = first; index < count; index += stride) {
            if (isSaving != 0)
                inSaved[index] = inShared[index];
            else
                inShared[index] = inSaved[index];
        }
        done += count * sizeof(Piece);
    };
    copyAs(uint4{});
    copyAs(u32{});
    copyAs(char{});
}

/// Gives kBlockRuns and its fellows, or 0 if the block has nothing to do in this part.
__device__ u32 queuescope_enter_block(Part part) {
    if (isPastClosedFrontier(part))
        return 0;
    const PartState& before = previous(part).state();
    int slot = kNoSlot;
    if (before.isUnfinished != 0 && blockInGrid(part) < (before.frontier & ~kClosed)) {
        if (blockInGrid(part) >= before.firstPaused)
            slot = previous(part).probe([](u64& stored) { return stored; });
        if (slot == kNoSlot)
            return 0;
        queuescope_copy_shared(previous(part).savedShared(slot), threadInBlock(), threadsInBlock(), 0);
    }
    const bool savesThreads = layout().threadWords != 0;
    bool runs = false;
    bool mayPause = false;
    if (threadInBlock() == 0) {
        startPart(part);
        runs = slot != kNoSlot || mayStart(part);
        if (runs && blockInGrid(part) + 1 == endOfWindow(part) && endOfWindow(part) < blocksInGrid(part))
            current(part).leaveWork();
        mayPause = runs && savesThreads && hasSlot(part);
    }
    if (__syncthreads_or(runs) == 0)
        return 0;
    return kBlockRuns | (slot != kNoSlot ? kBlockResumes | slot : 0) |
           (savesThreads && __syncthreads_or(mayPause) != 0 ? kBlockMayPause : 0);
}

/// Gives the thread's site above its block's slot, or 0 if the thread had ended.
__device__ u32 queuescope_enter_thread(Part part, u32 entered) {
    const int slot = entered & kSlotBits;
    if ((atomicAnd(&previous(part).pausedLanes(slot), ~laneBit()) & laneBit()) == 0)
        return 0;
    return *reinterpret_cast<u32*>(previous(part).savedThread(slot)) << 16U | slot;
}

__device__ char* queuescope_saved_thread(Part part, u32 siteAndSlot) {
    return previous(part).savedThread(siteAndSlot & kSlotBits);
}

/// The low half of the deadline, or of the present time if that is later.
__device__ u32 queuescope_due(Part part) {
    return static_cast<u32>(max(current(part).state().deadline, now()));
}

/// Gives where to save the thread, which must then leave.
__device__ char* queuescope_pause(Part part, u32 site) {
    const View view = current(part);
    // The search for a slot may let the warp's other lanes run on, so they are told first.
    fresh(view.pausingWarp()) = part.number;
    __threadfence_block();
    const int slot = view.probe([&](u64& stored) {
        const u64 seen = fresh(stored);
        if (seen >> kBlockIndexBits == part.number)
            return seen;
        if (const u64 raced = atomicCAS(forAtomics(stored), seen, view.key()); raced != seen)
            return raced;
        atomicMin(forAtomics(view.state().firstPaused), blockInGrid(part));
        if (atomicAdd(&view.state().pausedBlocks, 1) == 0)
            view.leaveWork();
        return view.key();
    });
    if (slot == kNoSlot)
        __trap(); // The host gave too low a `resident`.
    atomicOr(&view.pausedLanes(slot), laneBit());
    *reinterpret_cast<u32*>(view.savedThread(slot)) = site;
    __threadfence();
    return view.savedThread(slot);
}

__device__ u32 queuescope_block_paused(Part part) {
    return current(part).slotIfPaused() != kNoSlot ? 1 : 0;
}

/// Whether a lane of this warp has begun to pause. It may also be one of a warp far away in the grid.
__device__ u32 queuescope_warp_pausing(Part part) {
    return current(part).isLate() && fresh(current(part).pausingWarp()) == part.number ? 1 : 0;
}

/// The same, but it may miss one. With a volatile read inside a loop, the assembler lets the lanes drift apart.
__device__ u32 queuescope_warp_seems_pausing(Part part) {
    return current(part).pausingWarp() == part.number ? 1 : 0;
}

/// The lanes of this warp that have paused.
__device__ u32 queuescope_lanes_paused(Part part) {
    const int slot = current(part).slotIfPaused();
    return slot != kNoSlot ? fresh(current(part).pausedLanes(slot)) : 0;
}

/// Called as any thread leaves a kernel that has shared memory, which must be saved after its last write. No thread
/// knows that it is the last. So the first copies it, and copies again for as long as others leave meanwhile.
__device__ void queuescope_leave(Part part) {
    __threadfence_block();
    const int slot = current(part).slotIfPaused();
    if (slot == kNoSlot)
        return;
    u32* requests = &current(part).paused().saveRequests[slot];
    if (atomicAdd(requests, 1) != 0)
        return;
    for (u32 served = 0; served != fresh(*requests) || atomicCAS(requests, served, 0) != served;) {
        served = fresh(*requests);
        __threadfence_block();
        queuescope_copy_shared(current(part).savedShared(slot), 0, 1, 1);
        __threadfence();
    }
}
}
