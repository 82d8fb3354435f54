#pragma once

// Keeps the assembler from fusing other products in the copy than in the original. See analysis/products.hpp.

#include "core/ptx/analysis/products.hpp"

namespace qs::ptx {

/// For a build with `-G`, in which the assembler fuses nothing.
void pinAllProducts(Function& function);

/// Each product is named by the address of its opcode in the module's text.
struct SettledProducts {
    std::set<const char*> unfused; ///< These have a rounding mode in the copy. rounding_check.hpp checks them.
    std::set<const char*> passed;  ///< The assembler may follow these into a function that is called once.
};

/// Makes what is fused independent of the inlining and the pauses to come. A product that the original fuses with a
/// distant addition is worked out again just in front of it. One that the original should not fuse gets a rounding
/// mode. Throws Refusal.
void settleProducts(Function& function, const std::set<std::string>& calledOnce, SettledProducts& settled);

/// After inlining. Throws Refusal if a passed product meets only additions. The original may or may not fuse it, and no
/// check can tell: the driver shows only code that is to be linked, where the assembler follows nothing into a call.
void settlePassedProducts(Function& function, SettledProducts& settled);

/// Whether the assembler could fuse a product of one turn into the next, were it to unroll the loop.
bool carriesProduct(const std::vector<Product>& products, const ControlFlow& flow, const Loop& loop);

} // namespace qs::ptx
