#pragma once

#include "core/base/platform/system_library.hpp"
#include "core/gpu/driver/host.hpp"

namespace qs {

/// The highest compute capability among this PC's GPUs, such as 61. Empty if NVML does not say.
std::optional<int> newestArchitecture();

/// One GPU through NVML. The library is optional: without it, or where it refuses, the answers are empty.
class Nvml {
public:
    explicit Nvml(const std::string& pciBusId);

    /// Call it before this process has a context, or it counts itself among the GPU's users.
    [[nodiscard]] GpuFacts facts() const;
    [[nodiscard]] std::vector<Counter> sensors() const;

private:
    SystemLibrary library_{SystemLibrary::Name::Nvml};
    void* device_ = nullptr;
};

} // namespace qs
