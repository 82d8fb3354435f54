#pragma once

// Runs a kernel on a real GPU, as it is or as a pausable copy.

#include "core/base/time.hpp"
#include "core/gpu/driver/handles.hpp"
#include "core/ptx/grid_window.hpp"
#include "core/ptx/pausable_copy.hpp"

#include <array>

namespace qs::test {

/// The first GPU's driver, with its context current. Null if there is none, or if it has a watchdog.
const Driver* unguardedGpu();
/// Such as "sm_90".
std::string gpuArchitecture();

struct KernelLaunch {
    ptx::Grid grid{1, 1, 1};
    std::array<unsigned, 3> block{1, 1, 1};
    std::vector<void*> arguments{};
    unsigned dynamicShared = 0;
};

/// A module as its program would load it, with the PTX that it was built from.
class OriginalModule {
public:
    OriginalModule(std::string ptx, const std::string& machineCode);

    [[nodiscard]] const ptx::Module& index() const { return index_; }
    [[nodiscard]] CUfunction function(const std::string& name) const;
    [[nodiscard]] std::pair<CUdeviceptr, std::size_t> variable(const std::string& name) const;
    /// Gives the time that it took. Throws CudaError.
    Nanos run(const std::string& kernel, KernelLaunch launch) const; // NOLINT(modernize-use-nodiscard)
    /// With the register limit that steering would give it.
    [[nodiscard]] ptx::PausableCopy copyOf(const std::string& kernel, ptx::CopyOptions options = {}) const;

private:
    std::string ptx_;
    ptx::Module index_;
    Owned<CUmodule> module_;
};

struct Pausing {
    std::function<Nanos()> budget; ///< Of the next part.
    /// By default these suit the GPU. With fewer, blocks wait for a later part, and some cannot pause.
    std::optional<unsigned> firstWave{};
    std::optional<unsigned> slots{};
    std::uint64_t spareWaves = ptx::kSpareWaves;
    std::size_t mostParts = 200'000;
};

struct PausedRun {
    std::vector<Nanos> parts; ///< From each launch until the host saw it end.
    Nanos total{};
    std::uint64_t savedBytes = 0;
};

class LoadedCopy {
public:
    /// `image` is the copy's PTX, or machine code made from that.
    LoadedCopy(const OriginalModule& original, const std::string& kernel, ptx::PausableCopy copy,
               const std::string& image);
    /// Has the driver compile the copy, as steering would.
    LoadedCopy(const OriginalModule& original, const std::string& kernel, const ptx::PausableCopy& copy)
        : LoadedCopy(original, kernel, copy, copy.ptx) {}

    [[nodiscard]] CUfunction function() const { return function_; }
    /// Launches parts until none is left. Throws CudaError, and std::runtime_error if they are too many.
    PausedRun run(KernelLaunch launch, const Pausing& pausing) const; // NOLINT(modernize-use-nodiscard)

private:
    const OriginalModule& original_;
    ptx::PausableCopy copy_;
    Owned<CUmodule> module_;
    CUfunction function_ = nullptr;
};

int attributeOf(CUfunction function, CUfunction_attribute attribute);

template <class Element>
std::vector<Element> downloaded(CUdeviceptr address, std::size_t count) {
    std::vector<Element> values(count);
    unguardedGpu()->check(unguardedGpu()->MemcpyDtoH(values.data(), address, count * sizeof(Element)), "reading back");
    return values;
}

template <class Element>
void upload(CUdeviceptr address, const std::vector<Element>& values) {
    unguardedGpu()->check(unguardedGpu()->MemcpyHtoD(address, values.data(), values.size() * sizeof(Element)),
                          "uploading");
}

} // namespace qs::test
