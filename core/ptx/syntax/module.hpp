#pragma once

#include "core/ptx/syntax/variable.hpp"

#include <map>

namespace qs::ptx {

/// A function or kernel as its module spells it. The body is parsed only when it is needed.
struct FunctionText {
    std::string_view name{};
    bool isKernel = false;
    std::string_view results{}; ///< Without the brackets, as are the parameters and the body.
    std::string_view parameters{};
    std::string_view directives{}; ///< Such as `.maxntid 256, 1, 1`.
    std::optional<std::string_view> body{};
};

/// An index of a module's text, which must outlive it.
struct Module {
    /// Throws DamagedData.
    explicit Module(std::string_view source);

    /// Null if there is none. An alias gives the function that it stands for.
    [[nodiscard]] const FunctionText* function(std::string_view name) const;
    [[nodiscard]] const Variable* variable(std::string_view name) const;

    std::string_view text;
    unsigned version = 0;    ///< Such as 808 for 8.8.
    std::string_view target; ///< Such as "sm_90a".
    bool isDebug = false;    ///< Built with `-G`.
    bool has64BitAddresses = false;
    std::map<std::string_view, FunctionText> functions;
    std::map<std::string, Variable, std::less<>> variables;
    std::map<std::string_view, std::string_view> aliases;

    /// 90 for "sm_90a".
    [[nodiscard]] unsigned architecture() const;
};

} // namespace qs::ptx
