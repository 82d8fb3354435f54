#pragma once

#include "core/ptx/syntax/function.hpp"

#include <fmt/core.h>

namespace qs::ptx {

/// Parses a function's body into basic blocks, as long as they can be. Nested scopes are flattened, and all that they
/// declare is renamed to begin with `prefix`. Code that cannot be reached is dropped. Throws DamagedData.
Function parseFunction(const FunctionText& text, std::string prefix);

/// Parses code that a pass adds, for Function::splice. It may use the registers of the function that it goes into.
Function parseFragment(std::string_view body, std::string prefix);

/// Parses straight-line code that declares nothing.
std::vector<Instruction> parseInstructions(std::string_view text);

/// Appends formatted instructions.
template <class... Values>
void emit(std::vector<Instruction>& code, fmt::format_string<Values...> text, Values&&... values) {
    for (Instruction& instruction : parseInstructions(fmt::format(text, std::forward<Values>(values)...)))
        code.push_back(std::move(instruction));
}

} // namespace qs::ptx
