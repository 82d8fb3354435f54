#include "core/gpu/ptx/ptx_module.hpp"

#include "core/base/error.hpp"
#include "core/ptx/syntax/lexer.hpp"

#include <algorithm>
#include <cctype>
#include <cstdint>
#include <utility>

namespace qs {
namespace {

/// Takes tokens from the front. Methods throw DamagedData where those run out.
class Cursor {
public:
    explicit Cursor(PtxTokens tokens) : rest_(tokens) {}

    [[nodiscard]] bool atEnd() const { return rest_.empty(); }
    [[nodiscard]] std::string_view peek(std::size_t ahead = 0) const {
        return ahead < rest_.size() ? rest_[ahead] : "";
    }

    PtxTokens take(std::size_t count = 1) {
        requireIntact(count <= rest_.size(), "it is cut short");
        const PtxTokens taken = rest_.first(count);
        rest_ = rest_.subspan(count);
        return taken;
    }

    /// Up to, and without, the first token that fits.
    PtxTokens takeUntil(const auto& isEnd) {
        const auto end = std::ranges::find_if(rest_, isEnd);
        requireIntact(end != rest_.end(), "it is cut short");
        return take(static_cast<std::size_t>(end - rest_.begin()));
    }

    /// From an opening bracket through the one that closes it.
    PtxTokens takeBracketed(std::string_view closing) {
        const std::string_view opening = peek();
        std::size_t count = 1;
        for (int open = 1; open > 0; ++count) {
            requireIntact(count < rest_.size(), "a bracket is not closed");
            open += rest_[count] == opening ? 1 : 0;
            open -= rest_[count] == closing ? 1 : 0;
        }
        return take(count);
    }

private:
    PtxTokens rest_;
};

PtxTokens inside(PtxTokens bracketed) {
    return bracketed.subspan(1, bracketed.size() - 2);
}

/// `.loc 1 20 5, function_name label + 4, inlined_at 1 9 3` has no semicolon.
void skipSourceLine(Cursor& cursor) {
    constexpr std::size_t kNameAndPlace = 4;
    cursor.take(kNameAndPlace);
    if (cursor.peek() != ",")
        return;
    cursor.takeUntil([](std::string_view token) { return token == "inlined_at"; });
    cursor.take(kNameAndPlace);
}

std::vector<PtxStatement> statementsIn(PtxTokens body) {
    std::vector<PtxStatement> statements;
    for (Cursor cursor(inside(body)); !cursor.atEnd();) {
        const std::string_view first = cursor.peek();
        if (first == "{" || first == "}" || first == ";") {
            cursor.take();
        } else if (first == "@") {
            cursor.take(cursor.peek(1) == "!" ? 3 : 2);
        } else if (first == ".loc") {
            skipSourceLine(cursor);
        } else if (cursor.peek(1) == ":") {
            statements.push_back({PtxStatement::Kind::Label, cursor.take(2).first(1)});
        } else {
            const auto kind = first.starts_with('.') ? PtxStatement::Kind::Directive : PtxStatement::Kind::Instruction;
            statements.push_back({kind, cursor.takeUntil([](std::string_view token) { return token == ";"; })});
        }
    }
    return statements;
}

PtxFunction takeFunction(Cursor& cursor, bool isKernel) {
    // Its attributes and what it returns come before its name.
    while (cursor.peek() == "(" || cursor.peek() == ".attribute")
        cursor.peek() == "(" ? cursor.takeBracketed(")") : cursor.take();
    PtxFunction function{.name = cursor.take().front(), .isKernel = isKernel};
    requireIntact(ptx::isWord(function.name), "a function has no name");
    if (cursor.peek() == "(")
        function.parameters = inside(cursor.takeBracketed(")"));
    // A pragma's semicolon does not end the function.
    bool inPragma = false;
    function.directives = cursor.takeUntil([&](std::string_view token) {
        inPragma |= token == ".pragma";
        return token == "{" || (token == ";" && !std::exchange(inPragma, false));
    });
    if (cursor.peek() == "{") {
        function.body = cursor.takeBracketed("}");
        function.statements = statementsIn(function.body);
    }
    return function;
}

unsigned versionFrom(std::string_view token) {
    const auto isDigit = [&](std::size_t at) { return std::isdigit(static_cast<unsigned char>(token[at])) != 0; };
    if (token.size() != 3 || !isDigit(0) || !isDigit(2))
        return UINT32_MAX;
    return static_cast<unsigned>(10 * (token[0] - '0') + token[2] - '0');
}

} // namespace

PtxModule::PtxModule(std::string_view text) : tokens(ptx::tokensOf(text)) {
    requireIntact(std::ranges::count(tokens, "#") == 0, "it needs a preprocessor");
    for (Cursor cursor(tokens); !cursor.atEnd();) {
        if (cursor.peek() == "{") {
            cursor.takeBracketed("}");
            continue;
        }
        // Directives may be written with no space between them.
        const std::string_view token = cursor.take().front();
        const bool isDirective = token.starts_with('.');
        if (isDirective && (token.ends_with(".entry") || token.ends_with(".func")))
            functions.push_back(takeFunction(cursor, token.ends_with(".entry")));
        if (token == ".version")
            version = versionFrom(cursor.peek());
        hasAliases |= token == ".alias";
    }
    requireIntact(version != 0, "it has no version");
}

std::string_view textOf(PtxTokens tokens) {
    return tokens.empty() ? std::string_view()
                          : std::string_view(tokens.front().data(), tokens.back().data() + tokens.back().size());
}

} // namespace qs
