#pragma once

#include "core/wire/tap_records.hpp"

#include <map>
#include <vector>

namespace qs {

/// Pairs the two ends of NVTX ranges.
class OpenRanges {
public:
    /// Returns the beginning of the range that this ends, if it ends one.
    std::optional<TapRange> take(const TapRange& edge);
    /// The hash of the name of the thread's innermost open range, or 0.
    [[nodiscard]] std::uint64_t innermost(std::uint32_t process, std::uint32_t thread) const;
    /// The beginnings of those that never ended.
    [[nodiscard]] std::vector<TapRange> unended() const;

private:
    std::map<std::uint64_t, std::vector<TapRange>> byThread_; ///< The innermost last. None is empty.
};

} // namespace qs
