#include "core/tap/steer/part_launcher.hpp"

#include "core/tap/sightings.hpp"
#include "core/tap/steer/status.hpp"

#include <atomic>

namespace qs::tap {
namespace {

/// One part's blocks are read while the next part's are written.
constexpr std::uint64_t kPartsSaved = 2;

/// See Part::slots.
std::uint64_t slotsFor(std::uint64_t residentBlocks) {
    return residentBlocks + residentBlocks / 4;
}

/// The GPU reads and writes it meanwhile.
template <class Value>
std::atomic_ref<Value> shared(Value& value) {
    return std::atomic_ref(value);
}

} // namespace

std::optional<Residency> Residency::of(KernelCopy& kernel, const AskedLaunch& launch) {
    const OwnCalls own;
    const cuLaunchKernel_params& asked = launch.asked;
    const std::uint64_t threads = launch.threads();
    const std::uint64_t blocks = std::uint64_t{asked.gridDimX} * asked.gridDimY * asked.gridDimZ;
    const auto allows = [&](CUfunction_attribute most, std::uint64_t wanted) {
        return std::cmp_less_equal(wanted, attributeOf(kernel.original(), most));
    };
    int each = 0;
    if (threads == 0 || blocks == 0 || blocks >> ptx::kBlockIndexBits != 0 ||
        !allows(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, threads) ||
        !allows(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, asked.sharedMemBytes) ||
        attributeOf(kernel.original(), CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH) != 0 ||
        !kernel.allowShared(asked.sharedMemBytes) ||
        cuda().OccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel.function(), static_cast<int>(threads),
                                                         asked.sharedMemBytes) != CUDA_SUCCESS ||
        each <= 0)
        return std::nullopt;

    const auto multiprocessors = static_cast<std::uint64_t>(cardAttribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT));
    const std::uint64_t fit = static_cast<std::uint64_t>(each) * multiprocessors;
    const auto warps = static_cast<std::uint32_t>((threads + ptx::SavedLayout::kLanes - 1) / ptx::SavedLayout::kLanes);
    if (slotsFor(fit) > ptx::kMostSlots || slotsFor(fit) * warps > ptx::kMostWarps)
        return std::nullopt;
    Residency residency{.blocks = std::min(fit, blocks)};
    if (const std::optional<ptx::SavedLayout>& saved = kernel.copy().saved) {
        residency.blockBytes = saved->blockBytes(warps, asked.sharedMemBytes);
        const auto mostWarps = static_cast<std::uint32_t>(
            cardAttribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR) / ptx::SavedLayout::kLanes);
        residency.fullGpuBytes = kPartsSaved * std::max(slotsFor(fit) * residency.blockBytes,
                                                        slotsFor(multiprocessors) * saved->blockBytes(mostWarps, 0));
    }
    return residency;
}

std::uint64_t Residency::savedBytes() const {
    return kPartsSaved * slotsFor(blocks) * blockBytes;
}

PartLauncher::PartLauncher(scheduler::LaunchId id, std::shared_ptr<KernelCopy> kernel, const AskedLaunch& launch,
                           const Residency& residency, PartMemory& memory, const void* stream)
    : kernel_(std::move(kernel)), memory_(memory), launch_(launch.asked),
      grid_{launch_.gridDimX, launch_.gridDimY, launch_.gridDimZ} {
    const ptx::PausableCopy& copy = kernel_->copy();
    const ParameterPlaces places = ParameterPlaces(copy.parameters).first(copy.parameters.size() - 1);
    buffer_.resize(copy.parameters.back().first);
    for (const auto& [offset, size] : places)
        arguments_.push_back(std::memcpy(&buffer_[offset], launch.argument(places, arguments_.size()), size));
    arguments_.push_back(&part_);
    launch_.f = kernel_->function();
    launch_.kernelParams = arguments_.data();
    launch_.extra = nullptr;
    if (isRecorded())
        newest_ = {.name = kernelNameFor(kernel_->name().c_str()),
                   .launch = callKey(theTap().process, static_cast<std::uint32_t>(id)),
                   .unpausable = copy.unpausable.empty() ? 0 : nameFor(copy.unpausable.front().what, codeNames)};

    while (memory.statusesInUse[statusIndex_])
        ++statusIndex_;
    memory.statusesInUse[statusIndex_] = true;
    memory.stream = stream;
    status_ = &memory.statuses[statusIndex_];
    *status_ = {.firstWave = residency.blocks};
    const std::uint64_t room = memory.savedBytes / kPartsSaved / std::max<std::uint64_t>(residency.blockBytes, 1);
    part_ = {.control = reinterpret_cast<ptx::PartControl*>(memory.control),
             .status = reinterpret_cast<ptx::PartStatus*>(memory.statusesOnDevice) + statusIndex_,
             .saved = reinterpret_cast<char*>(memory.saved()),
             .slots = static_cast<std::uint16_t>(std::min(slotsFor(residency.blocks), room)),
             .resident = static_cast<std::uint16_t>(residency.blocks),
             .grid = ptx::placeOf(grid_)};
}

PartLauncher::~PartLauncher() {
    memory_.statusesInUse[statusIndex_] = false;
}

void PartLauncher::preparePart(std::optional<Nanos> budget) {
    part_.number = memory_.lastPart + 1;
    setBudget(budget);
    // The first part is the program's own call, on its own grid. One with no deadline has to reach the grid's end.
    window_ = {grid_};
    if (newest_.part > 0 && shared(status_->budgetNanos) != ptx::kNoDeadline && kernel_->copy().takesWindows) {
        const ptx::PartProgress progress{.firstUnfinished = shared(status_->firstUnfinished),
                                         .startedBefore =
                                             shared(status_->finishedBlocks) + shared(status_->pausedBlocks),
                                         .startedBlocks = shared(status_->startedBlocks)};
        window_ = ptx::nextWindowOn(grid_, progress, part_.resident);
    }
    part_.origin = window_.origin;
}

std::optional<std::uint64_t> PartLauncher::launchPart() {
    const OwnCallsIn own(kernel_->context, newest_.part + 1);
    cuLaunchKernel_params onWindow = launch_;
    std::tie(onWindow.gridDimX, onWindow.gridDimY, onWindow.gridDimZ) = std::tuple_cat(window_.launched);
    return launchKernel(onWindow) == CUDA_SUCCESS ? std::optional(own.recordedKey) : std::nullopt;
}

void PartLauncher::notePartLaunched(std::uint64_t key) {
    memory_.lastPart = part_.number;
    newestStopsShort_ = window_.stopsShort;
    if (previous_) // The newest has not started, and the launch's last part is queued behind it.
        tellPart(*previous_, toldBlocks_);
    if (newest_.part > 0)
        previous_ = newest_;
    newest_.key = key;
    newest_.budget = budget_;
    if (++newest_.part == 2)
        noteLaunchSplit(kernel_->name());
}

scheduler::PartState PartLauncher::newestPart() {
    // After a launch has failed, the newest part is still the one before.
    const bool leavesWork = shared(status_->unfinished) == memory_.lastPart;
    if (shared(status_->started) != memory_.lastPart)
        return {.stopsShort = newestStopsShort_};
    const std::uint64_t finished = shared(status_->finishedBlocks);
    if (previous_) {
        previous_->leftMostPaused = shared(status_->pausedBlocks) > 2 * (finished - toldBlocks_) ? 1 : 0;
        tellPart(*previous_, finished);
        previous_.reset();
    }
    return {.hasStarted = true,
            .leavesWork = leavesWork,
            .hasNoDeadline = shared(status_->unbounded) == memory_.lastPart,
            .stopsShort = newestStopsShort_,
            .finishedBlocks = finished};
}

void PartLauncher::setBudget(std::optional<Nanos> budget) {
    const bool hasDeadline = budget && part_.number < ptx::kLastPartNumber;
    shared(status_->budgetNanos) = hasDeadline ? static_cast<std::uint64_t>(budget->count()) : ptx::kNoDeadline;
    budget_ = budget.value_or(0ns);
    if (part_.number == memory_.lastPart)
        newest_.budget = budget_;
}

void PartLauncher::tellPart(TapPart& part, std::uint64_t finishedBlocks) {
    part.blocks = finishedBlocks - std::exchange(toldBlocks_, finishedBlocks);
    tell(part);
}

void PartLauncher::noteEnd(scheduler::LaunchEnd end) {
    if (previous_)
        tellPart(*previous_, toldBlocks_);
    newest_.isLast = 1;
    newest_.name = end == scheduler::LaunchEnd::NeverStarted ? 0 : newest_.name;
    if (newest_.part > 0)
        tellPart(newest_, end == scheduler::LaunchEnd::Failed ? toldBlocks_ : ptx::blocksIn(grid_));
}

} // namespace qs::tap
