#pragma once

#include "core/ptx/analysis/control_flow.hpp"

#include <set>

namespace qs::ptx {

using Registers = std::set<std::string, std::less<>>;

/// How many instructions write each register. The names refer into the function.
std::map<std::string_view, unsigned> writesIn(const Function& function, const ControlFlow& flow);

/// For each block, the registers whose values at its start may still be read.
class Liveness {
public:
    Liveness(const Function& function, const ControlFlow& flow);

    [[nodiscard]] Registers atStartOf(BlockId block) const;
    [[nodiscard]] bool isLive(std::string_view name, BlockId block) const;

private:
    std::vector<std::string> names_;               ///< Sorted.
    std::vector<std::vector<std::size_t>> liveAt_; ///< For each block, sorted indices of those names.
};

} // namespace qs::ptx
