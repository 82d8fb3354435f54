#include "core/ptx/passes/rounding_check.hpp"

#include <fmt/core.h>

#include <ranges>

namespace qs::ptx {
namespace {

struct Replacement {
    std::size_t length = 0;
    std::string text;
};
using Replacements = std::map<const char*, Replacement>;

/// With line numbers, the assembler would put the text itself among the bytes.
std::string withoutLineNumbers(const std::string& text) {
    std::string result;
    for (const auto range : std::views::split(text, '\n')) {
        const std::string_view line(range.begin(), range.end());
        const std::string_view code = line.substr(std::min(line.find_first_not_of(" \t"), line.size()));
        if (!code.starts_with(".loc") || code.starts_with(".local") || code.find(';') != std::string_view::npos)
            result.append(line).push_back('\n');
    }
    return result;
}

std::string replacedIn(std::string_view text, const Replacements& replacements) {
    std::string result;
    const char* next = text.data();
    for (const auto& [at, replacement] : replacements) {
        result.append(next, at).append(replacement.text);
        next = at + replacement.length;
    }
    return withoutLineNumbers(result.append(next, text.data() + text.size()));
}

} // namespace

std::optional<RoundingCheck> roundingCheckOf(const Module& module, std::string_view kernel,
                                             const std::set<const char*>& products) {
    if (products.empty())
        return std::nullopt;
    Replacements replacements;
    for (const auto& [name, function] : module.functions)
        if (function.isKernel && function.body && name != kernel)
            replacements[function.body->data()] = {function.body->size(), " ret; "};
    RoundingCheck check{.asWritten = replacedIn(module.text, replacements)};

    for (const char* opcode : products) {
        const std::string_view rest(opcode, module.text.data() + module.text.size());
        Lexer lexer(rest);
        // An approximate function takes no mode. A multiplication by one does, and the assembler then drops that.
        if (rootOf(lexer.take()) == "mul")
            replacements[opcode + rest.find('.')] = {0, ".rn"};
        else
            replacements[opcode + rest.find(';')] = {0, fmt::format("; mul.rn.f32 {0}, {0}, 0f3F800000", lexer.take())};
    }
    check.unfused = replacedIn(module.text, replacements);
    return check;
}

} // namespace qs::ptx
