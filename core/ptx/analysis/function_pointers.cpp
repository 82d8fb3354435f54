#include "core/ptx/analysis/function_pointers.hpp"

namespace qs::ptx {

FunctionPointers functionPointersIn(const Module& module) {
    FunctionPointers pointers;
    const auto functionNamed = [&](std::string_view token) {
        const FunctionText* function = isWord(token) && !token.starts_with('%') ? module.function(token) : nullptr;
        return function != nullptr && function->body && !function->isKernel ? function : nullptr;
    };
    for (const auto& [name, variable] : module.variables) {
        std::uint64_t element = 0;
        for (Lexer lexer(variable.initialiser); !lexer.atEnd();) {
            const std::string_view token = lexer.take();
            element += token == "," ? 1 : 0;
            const FunctionText* function = functionNamed(token);
            if (function != nullptr && !pointers[function->name] && variable.type == ".u64")
                pointers[function->name] = Link{name, element * sizeof(std::uint64_t)};
        }
    }
    for (const auto& [name, caller] : module.functions) {
        bool isInCall = false;
        for (Lexer lexer(caller.body.value_or("")); !lexer.atEnd();) {
            const std::string_view token = lexer.take();
            isInCall = token != ";" && (isInCall || rootOf(token) == "call");
            // Outside a call, a function's name can only be an instruction's last operand.
            if (const FunctionText* function = !isInCall && lexer.peek() == ";" ? functionNamed(token) : nullptr)
                pointers.try_emplace(function->name);
        }
    }
    return pointers;
}

} // namespace qs::ptx
