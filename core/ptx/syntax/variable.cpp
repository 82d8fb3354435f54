#include "core/ptx/syntax/variable.hpp"

#include "core/base/error.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

namespace qs::ptx {
namespace {

/// Larger than any GPU's memory, and small enough that sums of sizes cannot overflow.
constexpr std::uint64_t kLargestVariable = std::uint64_t{1} << 40U;

std::uint64_t takeNumber(Lexer& lexer) {
    const std::optional<std::uint64_t> number = numberIn(lexer.take());
    requireIntact(number && *number <= kLargestVariable, "a size is malformed");
    return *number;
}

/// Directives may be written with no space between them, as in `.reg.b32`.
void takeAttributes(Lexer& lexer, Variable& variable) {
    bool isPointer = false; // What follows `.ptr` describes the memory that is pointed at.
    while (lexer.peek().starts_with('.')) {
        for (std::string_view word = lexer.take(); !word.empty(); word.remove_prefix(rootOf(word).size())) {
            const std::string_view directive = rootOf(word);
            if (directive == ".attribute") {
                lexer.takeBracketed();
            } else if (directive == ".align") {
                const std::uint64_t alignment = takeNumber(lexer);
                requireIntact(std::has_single_bit(alignment), "an alignment is malformed");
                variable.alignment = isPointer ? variable.alignment : alignment;
            } else if (directive == ".ptr") {
                isPointer = true;
            } else if (!spaceOf(directive)) {
                variable.type += directive;
            }
        }
    }
    variable.alignment = std::max(variable.alignment, bytesOfType(variable.type));
}

std::string_view takeInitialiser(Lexer& lexer) {
    if (lexer.peek() == "{")
        return lexer.takeBracketed();
    const char* start = lexer.peek().data();
    while (lexer.peek() != ";" && lexer.peek() != ",")
        lexer.take();
    return {start, lexer.peek().data()};
}

void takeNameAndSize(Lexer& lexer, Variable& variable) {
    variable.name = lexer.take();
    requireIntact(isWord(variable.name), "a variable has no name");
    variable.bytes = bytesOfType(variable.type);
    variable.isArray = lexer.peek() == "[";
    variable.numbered = 0;
    if (lexer.accept("<")) {
        variable.numbered = takeNumber(lexer);
        lexer.expect(">");
    }
    while (lexer.accept("[")) {
        const std::uint64_t count = lexer.peek() == "]" ? 0 : takeNumber(lexer);
        requireIntact(count == 0 || variable.bytes <= kLargestVariable / count, "an array is too large");
        variable.bytes *= count;
        lexer.expect("]");
    }
    variable.initialiser = lexer.accept("=") ? takeInitialiser(lexer) : std::string_view();
}

} // namespace

std::optional<Space> spaceOf(std::string_view directive) {
    constexpr std::array<std::string_view, 6> kNames{".reg", ".param", ".local", ".shared", ".const", ".global"};
    const auto* found = std::ranges::find(kNames, rootOf(directive));
    return found != kNames.end() ? std::optional(static_cast<Space>(found - kNames.begin())) : std::nullopt;
}

Variable takeVariable(Lexer& lexer) {
    const std::optional<Space> space = spaceOf(lexer.peek());
    requireIntact(space.has_value(), "a variable has no state space");
    Variable variable{.space = *space};
    takeAttributes(lexer, variable);
    takeNameAndSize(lexer, variable);
    return variable;
}

std::vector<Variable> takeVariables(Lexer& lexer) {
    std::vector<Variable> variables{takeVariable(lexer)};
    while (lexer.accept(",")) {
        Variable next = variables.back();
        takeNameAndSize(lexer, next);
        variables.push_back(std::move(next));
    }
    lexer.expect(";");
    return variables;
}

std::vector<Variable> parametersIn(std::string_view list) {
    std::vector<Variable> parameters;
    for (Lexer lexer(list); !lexer.atEnd(); lexer.accept(","))
        parameters.push_back(takeVariable(lexer));
    return parameters;
}

std::uint64_t bytesOfType(std::string_view type) {
    for (const auto& [vector, count] : {std::pair{".v2.", 2U}, {".v4.", 4U}, {".v8.", 8U}})
        if (type.starts_with(vector))
            return count * bytesOfType(type.substr(3, type.find('.', 4) - 3));
    const bool isPair = type.ends_with("x2");
    type.remove_suffix(isPair ? 2 : 0);
    const std::uint64_t bits = numberIn(type.substr(std::min(type.find_first_of("13468"), type.size()))).value_or(0);
    return std::has_single_bit(bits) && bits <= 128 ? bits / 8 * (isPair ? 2 : 1) : 0;
}

std::optional<std::uint64_t> numberIn(std::string_view token) {
    const bool isHexadecimal = token.starts_with("0x") || token.starts_with("0X");
    // Any other leading zero begins an octal, a binary or a floating-point literal.
    if (!isHexadecimal && token.size() > 1 && token.starts_with('0') && token != "0U")
        return std::nullopt;
    token.remove_prefix(isHexadecimal ? 2 : 0);
    token.remove_suffix(token.ends_with('U') ? 1 : 0);
    std::uint64_t number = 0;
    const char* end = token.data() + token.size();
    const std::from_chars_result read = std::from_chars(token.data(), end, number, isHexadecimal ? 16 : 10);
    return read.ec == std::errc() && read.ptr == end ? std::optional(number) : std::nullopt;
}

} // namespace qs::ptx
