#include "core/ptx/syntax/module.hpp"

#include "core/base/error.hpp"

#include <algorithm>

namespace qs::ptx {
namespace {

FunctionText takeFunction(Lexer& lexer) {
    FunctionText function{.isKernel = lexer.take().ends_with(".entry")};
    if (lexer.accept(".attribute"))
        lexer.takeBracketed();
    if (lexer.peek() == "(")
        function.results = lexer.takeBracketed();
    function.name = lexer.take();
    requireIntact(isWord(function.name), "a function has no name");
    if (lexer.peek() == "(")
        function.parameters = lexer.takeBracketed();
    const char* directives = lexer.peek().data();
    while (lexer.peek() != "{" && lexer.peek() != ";") {
        if (lexer.take() == ".pragma")
            lexer.takeThrough(";");
    }
    function.directives = {directives, lexer.peek().data()};
    if (lexer.peek() == "{")
        function.body = lexer.takeBracketed();
    return function;
}

unsigned versionIn(std::string_view token) {
    constexpr std::uint64_t kMinorVersions = 100;
    const std::string_view major = rootOf(token);
    const std::optional<std::uint64_t> first = numberIn(major);
    const std::optional<std::uint64_t> second = numberIn(token.substr(std::min(major.size() + 1, token.size())));
    requireIntact(first && second && std::max(*first, *second) < kMinorVersions, "its version is malformed");
    return static_cast<unsigned>(*first * kMinorVersions + *second);
}

/// Reads a directive that declares no function or variable, and ignores those that only a debugger needs.
void takeDirective(Lexer& lexer, Module& module) {
    const std::string_view directive = lexer.take();
    requireIntact(directive != "#", "it needs a preprocessor");
    if (directive == ".version") {
        module.version = versionIn(lexer.take());
    } else if (directive == ".target") {
        module.target = lexer.take();
        while (lexer.accept(","))
            module.isDebug |= lexer.take() == "debug";
    } else if (directive == ".address_size") {
        module.has64BitAddresses = lexer.take() == "64";
    } else if (directive == ".alias") {
        const std::string_view alias = lexer.take();
        lexer.expect(",");
        module.aliases[alias] = lexer.take();
    }
}

} // namespace

Module::Module(std::string_view source) : text(source) {
    for (Lexer lexer(text); !lexer.atEnd();) {
        const std::string_view token = lexer.peek();
        if (token.starts_with('.') && (token.ends_with(".entry") || token.ends_with(".func"))) {
            const FunctionText read = takeFunction(lexer);
            if (FunctionText& known = functions[read.name]; !known.body)
                known = read;
        } else if (spaceOf(token)) {
            for (const Variable& read : takeVariables(lexer))
                variables[read.name] = read;
        } else if (token == "{") {
            lexer.takeBracketed();
        } else {
            takeDirective(lexer, *this);
        }
    }
    requireIntact(version != 0 && architecture() != 0, "it has no version or no target");
}

const FunctionText* Module::function(std::string_view name) const {
    const auto alias = aliases.find(name);
    const auto found = functions.find(alias != aliases.end() ? alias->second : name);
    return found != functions.end() ? &found->second : nullptr;
}

const Variable* Module::variable(std::string_view name) const {
    const auto found = variables.find(name);
    return found != variables.end() ? &found->second : nullptr;
}

unsigned Module::architecture() const {
    const std::string_view digits = target.substr(target.find('_') + 1);
    return static_cast<unsigned>(numberIn(digits.substr(0, digits.find_first_not_of("0123456789"))).value_or(0));
}

} // namespace qs::ptx
