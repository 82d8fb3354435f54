#pragma once

#include "core/engine/gpu.hpp"
#include "core/engine/sizing/job_costs.hpp"

namespace qs {

class WrongOutput : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

/// A kernel with its buffers on the GPU: a built-in workload, or the user's own.
class Work {
public:
    struct Traits {
        std::string name;
        std::string itemName;
        std::uint64_t totalItems = 1;
        bool builtIn = true; ///< It stamps itself, can be cut, and wraps around its range.
        bool itemsAreMicroseconds = false;
    };

    explicit Work(Traits itsTraits) : traits(std::move(itsTraits)) {}
    virtual ~Work() = default;

    /// `args` brings the slots, the range of items and the flags.
    virtual void launch(CUstream stream, LaunchArgs args) const = 0;

    virtual void clearSamples() const {}
    /// Compares the sampled outputs with the CPU's, and returns how many it compared. Every sample that a whole
    /// launch of `itemsDone` leaves must be there. Throws WrongOutput.
    virtual std::uint32_t checkSamples(std::uint64_t /*itemsDone*/) const { return 0; }

    /// Whether launches can overlap. The timer's can, being one block; any other launch that matters fills the card.
    [[nodiscard]] bool runsSideBySide() const { return traits.itemsAreMicroseconds; }
    [[nodiscard]] std::uint64_t largestChunk() const { return traits.builtIn ? kMostItems : traits.totalItems; }
    /// Where a chunk meant for `first` starts. One that cannot wrap is moved back so that it ends with the range.
    [[nodiscard]] std::uint64_t place(std::uint64_t first, std::uint64_t items) const {
        return traits.builtIn ? first % traits.totalItems
                              : std::min(first % traits.totalItems, traits.totalItems - items);
    }

    /// How many items run side by side.
    [[nodiscard]] virtual std::uint64_t waveItems() const { return 1; }
    /// How cost is spread over the items. For a user's kernel, call this only after its survey.
    [[nodiscard]] virtual const CostShape& shape() const { return costs->shape; }

    const Traits traits;
    std::optional<JobCosts> costs; ///< What the survey of a user's kernel found.
    std::uint64_t largestLaunched = 0;
};

} // namespace qs
