#include "core/workloads/cost_shape.hpp"

#include <algorithm>

namespace qs {

CostShape::CostShape(std::uint64_t totalItems, const std::function<double(std::uint64_t)>& relativeCost)
    : totalItems_(totalItems), binItems_((totalItems + 1023) / 1024), cumulative_{0} {
    for (std::uint64_t first = 0; first < totalItems; first += binItems_) {
        const std::uint64_t count = std::min(binItems_, totalItems - first);
        const double cost = relativeCost(first + count / 2);
        even_ = even_ && cost == 1;
        cumulative_.push_back(cumulative_.back() + cost * static_cast<double>(count));
    }
    const double toMeanItems = static_cast<double>(totalItems) / cumulative_.back();
    for (double& work : cumulative_)
        work *= toMeanItems;
}

double CostShape::workBefore(std::uint64_t item) const {
    const std::uint64_t inLap = item % totalItems_;
    const std::uint64_t bin = inLap / binItems_;
    const double intoBin = static_cast<double>(inLap % binItems_) /
                           static_cast<double>(std::min(binItems_, totalItems_ - bin * binItems_));
    return static_cast<double>(item - inLap) + cumulative_[bin] + intoBin * (cumulative_[bin + 1] - cumulative_[bin]);
}

double CostShape::work(std::uint64_t first, std::uint64_t count) const {
    return even_ ? static_cast<double>(count) : workBefore(first + count) - workBefore(first);
}

std::uint64_t CostShape::costliestFirst(std::uint64_t count) const {
    // The most is reached by a chunk that starts or ends on the edge of a bin.
    std::uint64_t best = 0;
    double most = 0;
    for (std::uint64_t edge = 0; edge < totalItems_; edge += binItems_) {
        for (const std::uint64_t first : {edge, (edge + totalItems_ - count % totalItems_) % totalItems_}) {
            if (const double found = work(first, count); found > most * (1 + 1e-6)) {
                most = found;
                best = first;
            }
        }
    }
    return best;
}

} // namespace qs
