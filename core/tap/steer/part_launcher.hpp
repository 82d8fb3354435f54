#pragma once

#include "core/ptx/grid_window.hpp"
#include "core/scheduler/gpu.hpp"
#include "core/tap/steer/asked_launch.hpp"
#include "core/tap/steer/kernel_copy.hpp"
#include "core/tap/steer/part_memory.hpp"
#include "core/wire/tap_records.hpp"

namespace qs::tap {

/// How many of a launch's blocks can be on the GPU at once, and what each saves.
struct Residency {
    std::uint64_t blocks = 0;
    std::uint64_t blockBytes = 0;
    std::uint64_t fullGpuBytes = 0; ///< What the same kernel would need on a grid that fills the GPU.

    /// Empty if the copy cannot be launched as the original would be, or if the original could not be.
    static std::optional<Residency> of(KernelCopy& kernel, const AskedLaunch& launch);
    [[nodiscard]] std::uint64_t savedBytes() const;
};

/// Launches the parts of one launch, and reads what they report. All methods but `launchPart` need steering's lock.
class PartLauncher {
public:
    PartLauncher(scheduler::LaunchId id, std::shared_ptr<KernelCopy> kernel, const AskedLaunch& launch,
                 const Residency& residency, PartMemory& memory, const void* stream);
    PartLauncher(const PartLauncher&) = delete;
    PartLauncher& operator=(const PartLauncher&) = delete;
    ~PartLauncher();

    /// Numbers the next part, and gives it its budget and its window.
    void preparePart(std::optional<Nanos> budget);
    /// The arguments with which the program's own call launches the first part.
    [[nodiscard]] void** arguments() { return arguments_.data(); }
    /// Launches a part after the first. Returns the key by which it was recorded, or nothing if it failed.
    std::optional<std::uint64_t> launchPart();
    void notePartLaunched(std::uint64_t key);

    scheduler::PartState newestPart();
    void setBudget(std::optional<Nanos> budget);
    void noteEnd(scheduler::LaunchEnd end);

    [[nodiscard]] const KernelCopy& kernel() const { return *kernel_; }

private:
    void tellPart(TapPart& part, std::uint64_t finishedBlocks);

    std::shared_ptr<KernelCopy> kernel_;
    PartMemory& memory_;
    std::size_t statusIndex_ = 0;
    ptx::PartStatus* status_ = nullptr;
    cuLaunchKernel_params launch_;
    ptx::Grid grid_;
    ptx::GridWindow window_; ///< Of the part that was prepared last.
    bool newestStopsShort_ = false;
    // The arguments are copied, since the program may change its own as soon as its call returns.
    std::vector<char> buffer_;
    std::vector<void*> arguments_;
    ptx::Part part_{};

    // A part's record waits until the next one has said how far it came.
    TapPart newest_;
    std::optional<TapPart> previous_;
    Nanos budget_{};
    std::uint64_t toldBlocks_ = 0;
};

} // namespace qs::tap
