#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace qs {

/// How cost is spread over a range of items that wraps around. Work is counted in items of mean cost.
class CostShape {
public:
    CostShape(std::uint64_t totalItems, const std::function<double(std::uint64_t)>& relativeCost);

    [[nodiscard]] double work(std::uint64_t first, std::uint64_t count) const;

    /// Where a chunk of this size costs the most.
    [[nodiscard]] std::uint64_t costliestFirst(std::uint64_t count) const;
    [[nodiscard]] double worstWork(std::uint64_t count) const { return work(costliestFirst(count), count); }

private:
    [[nodiscard]] double workBefore(std::uint64_t item) const;

    std::uint64_t totalItems_;
    std::uint64_t binItems_;
    std::vector<double> cumulative_; ///< Work before each bin, and the total last.
    bool even_ = true;               ///< Spares the launch loop eight divisions.
};

} // namespace qs
