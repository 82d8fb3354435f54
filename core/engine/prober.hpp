#pragma once

#include "core/engine/guard.hpp"
#include "core/engine/work.hpp"

namespace qs {

/// Times single launches outside any segment, announcing each new size first.
class Prober {
public:
    struct Interrupted {};
    struct DeadlinePassed {};

    Prober(Gpu& gpu, const Work& work, Budget budget);

    /// `predicted` is empty for the very first launch. Throws Interrupted if mail arrives, and DeadlinePassed.
    Nanos tryNewSize(std::uint64_t first, std::uint64_t items, std::optional<Nanos> predicted);
    Nanos repeat(std::uint64_t first, std::uint64_t items);

    /// Finds how a kernel's cost is spread, by tiny launches across its whole range.
    CostShape surveyCosts();

private:
    Gpu& gpu_;
    const Work& work_;
    Budget budget_;
    Ledger ledger_;
    std::uint64_t launches_ = 0;
};

} // namespace qs
