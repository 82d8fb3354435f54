#pragma once

#include "core/base/time.hpp"
#include "core/gpu/workloads/cost_shape.hpp"

namespace qs {

/// One launch of a survey.
struct TimedPart {
    std::uint64_t first = 0;
    std::uint64_t count = 1;
    Nanos time{};
    double megahertz = 0; ///< The card's clock meanwhile, or 0.

    [[nodiscard]] std::uint64_t end() const { return first + count; }
    [[nodiscard]] double nanosPerItem() const { return static_cast<double>(time.count()) / static_cast<double>(count); }
};

/// The size of launch in which a job is timed, and what splitting it so costs.
struct PartSize {
    std::uint64_t items = 1;
    Nanos time{};     ///< The time of one part, where the items seemed to cost most.
    Nanos overhead{}; ///< What one more launch adds to the same items.
    /// One long launch takes at least this share of the sum of its parts. It is low where a part cannot fill the card.
    double efficiency = 0;
    double megahertz = 0; ///< The card's clock when it was found, or 0.
    bool addsUp = true;   ///< False: a launch took longer than its two halves, so a sum of parts bounds nothing.
};

/// What a user's whole job costs, from timing it in parts. Costs are nanoseconds for one item, at `megahertz`.
struct JobCosts {
    CostShape shape;   ///< Items that were not timed cost the mean of their neighbours.
    CostShape dearest; ///< Items that were not timed cost as much as their costlier neighbour.
    PartSize part;
    Nanos oneItem{}; ///< The longest launch of a single item.
    Nanos shortestLaunch{};
    Nanos hiddenInParts{};  ///< What a few items within some part may cost beyond their share of it.
    bool brokenOff = false; ///< An item was too long to go on, so nothing bounds the rest.
    double timedShare = 0;
    std::uint64_t widestGap = 0;
    double megahertz = 0;

    /// The costliest `count` neighbouring items.
    [[nodiscard]] Nanos worstTime(std::uint64_t count) const {
        return scaled(1ns, shape.meanCost() * shape.worstWork(count));
    }
    /// A size that takes no longer than a part did, wherever it is launched.
    [[nodiscard]] std::uint64_t safeItems() const {
        const double share = std::min(1.0, 1.25 * ratio(part.time, worstTime(part.items)));
        return std::max<std::uint64_t>(static_cast<std::uint64_t>(static_cast<double>(part.items) * share), 1);
    }
    [[nodiscard]] Nanos mostTime(std::uint64_t count) const {
        return scaled(1ns, dearest.meanCost() * dearest.worstWork(count));
    }
};

/// `parts` are in order of their first item, and at one clock. `rough` spreads a long part's time over its items.
JobCosts costsFrom(const std::vector<TimedPart>& parts, const CostShape& rough, std::uint64_t totalItems);

} // namespace qs
