#pragma once

#include "core/ptx/syntax/lexer.hpp"

#include <cstdint>
#include <optional>
#include <string>

namespace qs::ptx {

/// PTX's state spaces.
enum class Space : std::uint8_t { Register, Parameter, Local, Shared, Constant, Global };

/// The space that a directive such as `.shared` declares a variable in.
std::optional<Space> spaceOf(std::string_view directive);

struct Variable {
    Space space = Space::Register;
    std::string name{};
    std::string type{};          ///< Such as ".u32", ".v4.f32" or ".texref".
    std::uint64_t alignment = 1; ///< In bytes.
    std::uint64_t bytes = 0;     ///< 0 for an array of no stated size, which is how dynamic shared memory is declared.
    bool isArray = false;
    std::uint64_t numbered = 0; ///< 5 for `%r<5>`, which declares `%r0` to `%r4`.
    std::string_view initialiser{};
};

/// Reads one variable, from its state space through its initialiser. Throws DamagedData.
Variable takeVariable(Lexer& lexer);
/// Reads a list such as `.reg .b32 a, b;` through its semicolon. Throws DamagedData.
std::vector<Variable> takeVariables(Lexer& lexer);
/// Reads the text between a function's brackets. Throws DamagedData.
std::vector<Variable> parametersIn(std::string_view list);

/// 4 for ".f32" or ".f16x2", and 16 for ".v4.u32". 0 for a predicate, or a type that is not known.
std::uint64_t bytesOfType(std::string_view type);

/// The value of a decimal or hexadecimal literal with no sign.
std::optional<std::uint64_t> numberIn(std::string_view token);

constexpr std::uint64_t roundUp(std::uint64_t value, std::uint64_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

} // namespace qs::ptx
