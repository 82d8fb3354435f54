#pragma once

#include "core/ptx/links.hpp"
#include "core/ptx/syntax/function.hpp"

#include <set>

namespace qs::ptx {

using Functions = std::map<std::string, Function, std::less<>>;

/// One kernel and all that it needs, on its way to becoming a module of its own.
struct Program {
    Function kernel;
    Functions functions;                       ///< Those with no blocks are the driver's.
    std::map<std::string, Variable> variables; ///< The constant and the shared ones.
    std::set<std::string> calledByPointer;
    std::vector<Link> links;
    /// Where the module's text has the products that the copy does not fuse. See keep_rounding.hpp.
    std::set<const char*> unfusedProducts;
    Space linkSpace = Space::Constant;

    /// Appends code that loads a link's value into a new register of `function`, and gives that register.
    std::string loadLink(const Link& link, Function& function, std::vector<Instruction>& code);
    /// The functions that the kernel still calls, directly or not, now that some were inlined.
    [[nodiscard]] std::vector<const Function*> functionsCalled() const;
};

/// The names of the functions that this one calls directly.
std::set<std::string> calleesOf(const Function& function);

/// Replaces each instruction with the code that `rewrite(instruction, code)` appends.
void rewriteInstructions(Function& function, const auto& rewrite) {
    for (BasicBlock& block : function.blocks) {
        std::vector<Instruction> code;
        for (Instruction& instruction : block.code)
            rewrite(std::move(instruction), code);
        block.code = std::move(code);
    }
}

} // namespace qs::ptx
