#pragma once

#include "core/ptx/syntax/function.hpp"

namespace qs::ptx {

std::string textOf(const Operand& operand);
/// With its semicolon.
std::string textOf(const Instruction& instruction);
/// A declaration, without an initialiser.
std::string textOf(const Variable& variable);
/// All that comes before a function's body.
std::string headerOf(const FunctionText& text);
/// A whole definition. Shared variables are left out, since they are declared for the whole module.
std::string textOf(const Function& function);

} // namespace qs::ptx
