#pragma once

// Keeps the assembler from fusing other products in the copy than in the original. See analysis/products.hpp.

#include "core/ptx/analysis/products.hpp"

namespace qs::ptx {

/// For a build with `-G`, in which the assembler fuses nothing.
void pinAllProducts(Function& function);

/// Makes what is fused independent of the inlining and the pauses to come. A product that the original fuses with a
/// distant addition is worked out again just in front of it. One that the original should not fuse gets a rounding
/// mode. Gives where the module's text has those, for rounding_check.hpp.
std::set<const char*> settleProducts(Function& function);

/// Whether the assembler could fuse a product of one turn into the next, were it to unroll the loop.
bool carriesProduct(const std::vector<Product>& products, const ControlFlow& flow, const Loop& loop);

} // namespace qs::ptx
