#pragma once

#include "core/wire/tap_records.hpp"

#include <cstring>
#include <optional>
#include <string_view>

namespace qs::tap {

/// Whether a call that is asked for something else first waits for earlier work.
struct HiddenWait {
    bool always = false;
    std::uint64_t ifPageable = 0; ///< The address that it writes to.
};

/// What a call of the driver's is to the tap, and where its parameters lie.
struct CallShape {
    static constexpr std::size_t kAbsent = SIZE_MAX;

    TapCall call = TapCall::Allocation;
    std::size_t stream = kAbsent; ///< Its offset. Without one, work goes to the default stream.
    std::size_t event = kAbsent;
    bool hasConfig = false; ///< A launch whose grid and stream are in a CUlaunchConfig.
    /// Of a call that instantiates a graph.
    std::uint64_t (*graphFlags)(const void* parameters) = nullptr;
    std::size_t bytes = kAbsent; ///< The offset of a plain copy's or memset's size.
    HiddenWait (*hiddenWait)(const void* parameters) = nullptr;
    bool isCooperative = false;
};

/// 0 for an offset that is absent.
inline std::uint64_t wordAt(const void* parameters, std::size_t offset) {
    std::uint64_t word = 0;
    if (offset != CallShape::kAbsent)
        std::memcpy(&word, static_cast<const char*>(parameters) + offset, sizeof word);
    return word;
}

bool releasesContext(std::string_view name);

/// Looks a call up by its name without the per-thread suffix (_ptsz or _ptds). Empty if the call is not recorded.
std::optional<CallShape> shapeOf(std::string_view name);

} // namespace qs::tap
