#include "core/model/kernel/symbol_names.hpp"

#include "core/base/error.hpp"

#if __has_include(<cxxabi.h>)
#include <cxxabi.h>
#endif

#include <charconv>
#include <cstdlib>
#include <memory>
#include <utility>

namespace qs {
namespace {

bool standsFor(const std::string& name, const std::string& signature) {
    for (auto at = signature.find(name); at != std::string::npos; at = signature.find(name, at + 1)) {
        const bool startsWord = at == 0 || signature[at - 1] == ' ' || signature[at - 1] == ':';
        const char next = signature.c_str()[at + name.size()];
        if (startsWord && (next == '(' || next == '<' || next == '\0'))
            return true;
    }
    return false;
}

std::string listed(const std::vector<std::string>& symbols) {
    constexpr std::size_t kMostListed = 20;
    std::string list;
    for (std::size_t index = 0; index < symbols.size() && index < kMostListed; ++index)
        list += "\n  " + symbols[index] +
                (demangled(symbols[index]) == symbols[index] ? "" : "  " + demangled(symbols[index]));
    return list;
}

/// The demangler refuses over 1024 characters, which CUTLASS's instances exceed. Their arguments stay as they are.
std::string withReadableName(const std::string& symbol) {
    std::string name;
    const char* const end = symbol.data() + symbol.size();
    const char* at = symbol.data() + (symbol.starts_with("_ZN") ? 3 : 2);
    for (std::size_t length = 0;; at += length) {
        const auto [digitsEnd, error] = std::from_chars(at, end, length);
        if (error != std::errc() || std::cmp_greater(length, end - digitsEnd))
            break;
        at = digitsEnd;
        name.append(name.empty() ? "" : "::").append(at, length);
    }
    return name.empty() || *at != 'I' ? symbol : name + "<" + (at + 1) + ">";
}

} // namespace

std::string demangled(const std::string& symbol) {
#if __has_include(<cxxabi.h>)
    const std::unique_ptr<char, void (*)(void*)> text(
        symbol.starts_with("_Z") ? abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr) : nullptr, std::free);
    if (text)
        return text.get();
#endif
    return symbol.starts_with("_Z") ? withReadableName(symbol) : symbol;
}

std::string symbolFor(const std::string& name, const std::vector<std::string>& symbols) {
    std::vector<std::string> matches;
    for (const std::string& symbol : symbols)
        if (standsFor(name, demangled(symbol)))
            matches.push_back(symbol);
    if (matches.size() == 1)
        return matches.front();
    if (!matches.empty())
        throw Error("\"entry\" fits several kernels. Give one of these mangled names:" + listed(matches));
    if (symbols.empty())
        throw Error("\"entry\" names no kernel in the file. With a driver before 550, give the mangled name, or "
                    "declare the kernel extern \"C\".");
    throw Error("\"entry\" names no kernel in the file, which has:" + listed(symbols));
}

} // namespace qs
