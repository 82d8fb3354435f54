#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace qs::scheduler {

/// For each argument of a kernel, the range of values with which it has proved short. Their types are not known: an
/// argument is a number, whether it is a count, an address or the bits of a float.
class ArgumentRanges {
public:
    [[nodiscard]] bool cover(std::span<const std::uint64_t> arguments) const {
        return std::ranges::equal(ranges_, arguments, [](const Range& range, std::uint64_t value) {
            return range.least <= value && value <= range.most;
        });
    }

    /// Widens each range to twice what the value needs. So a changing counter, seed or address is soon covered, while a
    /// count can at most double unnoticed.
    void widenFor(std::span<const std::uint64_t> arguments) {
        for (std::size_t index = 0; index < arguments.size(); ++index) {
            const std::uint64_t value = arguments[index];
            if (index == ranges_.size())
                ranges_.push_back({value, value});
            Range& range = ranges_[index];
            if (value > range.most)
                range.most = value + std::min(value - range.least, UINT64_MAX - value);
            if (value < range.least)
                range.least = value - std::min(range.most - value, value);
        }
    }

private:
    struct Range {
        std::uint64_t least;
        std::uint64_t most;
    };

    std::vector<Range> ranges_;
};

} // namespace qs::scheduler
