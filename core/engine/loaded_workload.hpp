#pragma once

#include "core/engine/gpu.hpp"
#include "core/workloads/workload.hpp"

namespace qs {

class WrongOutput : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A built-in workload with its buffers on the GPU.
class LoadedWorkload {
public:
    LoadedWorkload(Gpu& gpu, const Workload& definition, Memory memory);

    [[nodiscard]] const Workload& definition() const { return definition_; }
    [[nodiscard]] const CostShape& shape() const { return shape_; }
    [[nodiscard]] Memory memory() const { return memory_; }

    /// `args` brings the slots, the range of items and the flags.
    void launch(CUstream stream, LaunchArgs args) const;

    void clearSamples() const { samples_.clear(); }
    /// Compares the sampled outputs with the CPU's, and returns how many it compared. Every sample that a whole
    /// launch of `itemsDone` leaves must be there. Throws WrongOutput.
    std::uint32_t checkSamples(std::uint64_t itemsDone) const;

private:
    Gpu& gpu_;
    const Workload& definition_;
    const CostShape& shape_;
    Memory memory_;
    CUfunction function_;
    unsigned mostBlocks_;
    DeviceBuffer input_;
    DeviceBuffer samples_;
};

} // namespace qs
