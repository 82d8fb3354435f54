#include "core/ptx/syntax/lexer.hpp"

#include "core/base/error.hpp"

namespace qs::ptx {
namespace {

bool isWordLetter(char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') || (letter >= '0' && letter <= '9') ||
           letter == '_' || letter == '$' || letter == '.' || letter == '%';
}

bool isSpace(char letter) {
    return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

std::size_t lengthThrough(std::string_view text, std::string_view end, std::size_t from) {
    const std::size_t found = text.find(end, from);
    return found == std::string_view::npos ? text.size() : found + end.size();
}

std::size_t lengthOfWord(std::string_view text) {
    std::size_t length = 1;
    while (length < text.size() && text[length] != '%' &&
           (isWordLetter(text[length]) || text.substr(length).starts_with("::")))
        length += text[length] == ':' ? 2 : 1;
    return length;
}

/// Of the space or comment that the text begins with, or 0.
std::size_t lengthOfGap(std::string_view text) {
    if (text.starts_with("//"))
        return lengthThrough(text, "\n", 2);
    if (text.starts_with("/*"))
        return lengthThrough(text, "*/", 2);
    return !text.empty() && isSpace(text.front()) ? 1 : 0;
}

std::size_t lengthOfToken(std::string_view text) {
    if (text.empty())
        return 0;
    // PTX has no escapes in its strings.
    if (text.front() == '"')
        return lengthThrough(text, "\"", 1);
    return isWordLetter(text.front()) ? lengthOfWord(text) : 1;
}

} // namespace

Lexer::Lexer(std::string_view text) : rest_(text.substr(0, text.find('\0'))) {
    advance();
}

void Lexer::advance() {
    while (const std::size_t gap = lengthOfGap(rest_))
        rest_.remove_prefix(gap);
    next_ = rest_.substr(0, lengthOfToken(rest_));
    rest_.remove_prefix(next_.size());
}

bool Lexer::accept(std::string_view token) {
    if (next_ != token)
        return false;
    advance();
    return true;
}

std::string_view Lexer::take() {
    requireIntact(!atEnd(), "it is cut short");
    const std::string_view taken = next_;
    advance();
    return taken;
}

void Lexer::expect(std::string_view token) {
    requireIntact(accept(token), "a statement is malformed");
}

std::string_view Lexer::takeBracketed() {
    const std::string_view opening = take();
    requireIntact(opening == "(" || opening == "{", "a bracket is missing");
    const std::string_view closing = opening == "(" ? ")" : "}";
    for (int open = 1;;) {
        const std::string_view token = take();
        open += token == opening ? 1 : 0;
        open -= token == closing ? 1 : 0;
        if (open == 0)
            return {opening.data() + 1, token.data()};
    }
}

std::string_view Lexer::takeThrough(std::string_view token) {
    const char* start = next_.data();
    while (next_ != token)
        take();
    return {start, take().data()};
}

std::vector<std::string_view> tokensOf(std::string_view text) {
    std::vector<std::string_view> tokens;
    for (Lexer lexer(text); !lexer.atEnd();)
        tokens.push_back(lexer.take());
    return tokens;
}

bool isWord(std::string_view token) {
    return !token.empty() && isWordLetter(token.front());
}

} // namespace qs::ptx
