#pragma once

// The assembler may fuse a floating-point product with an addition, which then rounds once instead of twice. A copy
// gives the original's bits only if it fuses the same ones. NVIDIA does not say which those are. ptxas 12.9 and 13.0
// fuse a product, for every architecture, where all of these hold:
//
// - Neither instruction names a rounding mode, and every use of the product is such an addition.
// - No other value can reach those uses by another path.
// - They lie in the product's own basic block with no call between, or else one factor is a constant.
// - Where an addition has two such products, it takes the one that has no other use.
//
// It decides this after its own unrolling, which can bring one turn's product next to the following turn's sum. It
// sometimes follows a product with a constant factor into a function that is called in only one place. And it
// fuses some others, by no rule that could be found. passes/rounding_check.hpp finds those.

#include "core/ptx/analysis/liveness.hpp"

namespace qs::ptx {

struct Addition {
    Position at;
    std::size_t operand = 0;
    std::string negation{}; ///< The opcode that negated the product on its way here, if one did.
};

/// A product with no rounding mode, and all that becomes of it by way of moves and negations.
struct Product {
    Position at;
    bool hasConstantFactor = false; ///< A literal, a kernel's parameter or a `__constant__` value.
    std::vector<Addition> additions{};
    std::vector<Position> otherUses{};
    /// Its register may also hold another value, as where a loop carries it from one turn to the next.
    bool isMerged = false;
};

std::vector<Product> productsIn(const Function& function, const ControlFlow& flow);

} // namespace qs::ptx
