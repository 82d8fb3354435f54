#pragma once

#include "tests/pausing/harness.hpp"

namespace qs::test {

struct LongKernel {
    std::string name;
    KernelLaunch launch;
    /// Memory that the kernel writes. It is put back as it was before each run, and compared after it.
    std::vector<std::pair<CUdeviceptr, std::size_t>> outputs;
};

struct SpeedAtBudget {
    double kept = 0; ///< The original's time over the copy's, each the least of several runs.
    Nanos longestPart{};
    bool isSame = true;
};

struct Speed {
    Nanos original{};
    int originalRegisters = 0;
    int copyRegisters = 0;
    std::uint64_t savedBytes = 0;
    std::vector<SpeedAtBudget> budgets{};
};

Speed speedOf(const OriginalModule& module, const LongKernel& kernel, const std::vector<Nanos>& budgets,
              const ptx::CopyOptions& options = {});

/// One line.
std::string textOf(const Speed& speed);

} // namespace qs::test
