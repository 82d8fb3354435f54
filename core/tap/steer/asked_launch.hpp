#pragma once

#include "core/model/steered_kernels.hpp"
#include "core/tap/call_table.hpp"
#include "core/tap/cupti_header.hpp"

#include <span>

namespace qs::tap {

/// The offset and size of each of a kernel's parameters, in a buffer of them all.
using ParameterPlaces = std::span<const std::pair<std::size_t, std::size_t>>;

/// A launch that the program is in the middle of asking for.
class AskedLaunch {
public:
    AskedLaunch(const CallShape& shape, const CUpti_CallbackData& call, CUstream stream);

    /// What in the launch call itself prevents a split, whatever the kernel.
    [[nodiscard]] std::optional<Obstacle> obstacle() const;
    [[nodiscard]] std::uint64_t threads() const {
        return std::uint64_t{asked.blockDimX} * asked.blockDimY * asked.blockDimZ;
    }

    /// Whether the arguments are all there. The next two need that.
    [[nodiscard]] bool hasArguments(ParameterPlaces places) const;
    [[nodiscard]] const char* argument(ParameterPlaces places, std::size_t index) const;
    /// The launch's shape and its arguments, as numbers.
    [[nodiscard]] std::vector<std::uint64_t> numbers(ParameterPlaces places) const;

    /// Makes the program's call launch this instead, on the same grid. The arguments must outlive the call.
    void replace(CUfunction function, void** arguments) const noexcept;

    /// The launch's parameters in cuLaunchKernel's form, whichever launch call the program made.
    cuLaunchKernel_params asked{};

private:
    /// The arguments that were passed as one buffer in `extra`. Empty if there are none, or `extra` has other entries.
    [[nodiscard]] std::string_view packedArguments() const;

    const CallShape& shape_;
    void* parameters_;
};

CUresult launchKernel(const cuLaunchKernel_params& launch);

} // namespace qs::tap
