#pragma once

#include "core/ptx/syntax/module.hpp"

#include <set>

namespace qs::ptx {

/// Asks the assembler whether the original leaves unfused all the products that its copy does. No rule can say: to save
/// a register, the assembler may work a product out again somewhere else, and fuse it there.
///
/// Both are modules of the original kernel alone. The check passes if they assemble to the same bytes.
struct RoundingCheck {
    std::string asWritten;
    std::string unfused; ///< Those products have a rounding mode here, which forbids fusing them.
};

/// `products` are the addresses of opcodes in the module's text. With none, there is nothing to check.
std::optional<RoundingCheck> roundingCheckOf(const Module& module, std::string_view kernel,
                                             const std::set<const char*>& products);

} // namespace qs::ptx
