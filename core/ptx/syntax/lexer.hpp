#pragma once

#include <string_view>
#include <vector>

namespace qs::ptx {

/// Splits PTX into views of the text itself, without its spaces and comments. A token is a word with all of its dots,
/// such as `ld.shared::cta.u32` or `%ctaid.x`, a string with its quotes, or one other character. The text ends at a
/// zero byte, as it does for a driver.
class Lexer {
public:
    explicit Lexer(std::string_view text);

    [[nodiscard]] bool atEnd() const { return next_.empty(); }
    /// Empty at the end.
    [[nodiscard]] std::string_view peek() const { return next_; }

    /// Takes the next token if it is this one.
    bool accept(std::string_view token);

    // These throw DamagedData if the text is not as they expect.
    std::string_view take();
    void expect(std::string_view token);
    /// The text between the opening bracket that comes next and the bracket that closes it. Takes both.
    std::string_view takeBracketed();
    /// The text before the next `token`, which is taken too.
    std::string_view takeThrough(std::string_view token);

private:
    void advance();

    std::string_view next_;
    std::string_view rest_;
};

std::vector<std::string_view> tokensOf(std::string_view text);

/// Whether the token is a name, a number, an opcode or a directive.
bool isWord(std::string_view token);

/// "ld" of "ld.global.u32", "%tid" of "%tid.x", and ".reg" of ".reg.b32".
inline std::string_view rootOf(std::string_view word) {
    return word.substr(0, word.find('.', 1));
}

} // namespace qs::ptx
