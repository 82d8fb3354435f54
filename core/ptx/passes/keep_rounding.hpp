#pragma once

// Keeps the assembler from fusing other products in the copy than in the original. See analysis/products.hpp.

#include "core/ptx/analysis/products.hpp"

namespace qs::ptx {

/// For a build with `-G`, in which the assembler fuses nothing.
void pinAllProducts(Function& function);

/// Makes what is fused independent of the inlining and the pauses to come. A product that the original fuses with a
/// distant addition is worked out again just in front of it. One that inlining would bring next to an addition gets a
/// rounding mode. Gives the registers of those that the assembler may follow into one of `calledOnce`. Throws Refusal.
Registers settleProducts(Function& function, const std::set<std::string>& calledOnce);

/// After inlining: throws Refusal if one of those could be fused, since the original may or may not fuse it.
void checkPassedProducts(const Function& kernel, const Registers& passed);

/// Whether the assembler could fuse a product of one turn into the next, were it to unroll the loop.
bool carriesProduct(const std::vector<Product>& products, const ControlFlow& flow, const Loop& loop);

/// Before unrolling a loop that the assembler would not: what one turn leaves for the next stays unfused.
void pinCarriedProducts(Function& function, const std::vector<Product>& products, const ControlFlow& flow,
                        const Loop& loop);

} // namespace qs::ptx
