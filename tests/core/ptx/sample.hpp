#pragma once

#include "core/ptx/pausable_copy.hpp"
#include "core/ptx/syntax/block_order.hpp"
#include "core/ptx/syntax/parser.hpp"
#include "core/ptx/syntax/printer.hpp"

#include <gmock/gmock.h>

#include <regex>

namespace qs::ptx::sample {

/// A module with `others` in it, and a kernel `k` of this body. The body has registers to hand: `%p0` and so on are
/// predicates, and `%r`, `%rd` and `%f` are of 32 bits, 64 bits and floats. `%rd0` holds a pointer.
inline std::string moduleText(const std::string& body, const std::string& others = "") {
    return ".version 8.0\n.target sm_90\n.address_size 64\n" + others +
           "\n.visible .entry k(.param .u64 out, .param .f32 gain) {\n"
           ".reg .pred %p<9>; .reg .b32 %r<9>; .reg .b64 %rd<9>; .reg .f32 %f<9>; ld.param.u64 %rd0, [out];\n" +
           body + "\nret;\n}\n";
}

struct Kernel {
    explicit Kernel(const std::string& body, const std::string& others = "")
        : text(moduleText(body, others)), module(text), function(parseFunction(*module.function("k"), "k")) {}

    /// The first block with an instruction that has this text in it.
    [[nodiscard]] BlockId blockWith(std::string_view words) const {
        for (const BlockId block : reversePostorder(function))
            for (const Instruction& instruction : function.blocks[block].code)
                if (textOf(instruction).find(words) != std::string::npos)
                    return block;
        throw std::logic_error("No block has " + std::string(words));
    }

    std::string text;
    Module module;
    Function function;
};

/// A function's text with its registers' own short names, on one line.
inline std::string plainText(const Function& function) {
    return std::regex_replace(std::regex_replace(textOf(function), std::regex("%_k_0_"), "%"), std::regex(R"(\s+)"),
                              " ");
}

inline std::ptrdiff_t countOf(const std::string& text, const std::string& pattern) {
    const std::regex wanted(pattern);
    return std::distance(std::sregex_iterator(text.begin(), text.end(), wanted), std::sregex_iterator());
}

inline PausableCopy copyOf(const std::string& body, const std::string& others = "", const CopyOptions& options = {}) {
    return pausableCopyOf(Module(moduleText(body, others)), "k", options);
}

inline std::optional<Refusal::Reason> refusalOf(const std::string& body, const std::string& others = "") try {
    copyOf(body, others);
    return std::nullopt;
} catch (const Refusal& refusal) {
    return refusal.reason();
}

/// A loop of unknown length around `body`. It uses `%r8` and `%p8`.
inline std::string loopAround(const std::string& body, const std::string& label = "L") {
    return "ld.global.u32 %r8, [%rd0]; " + label + ": " + body +
           " shr.u32 %r8, %r8, 1; setp.ne.u32 %p8, %r8, 0; @%p8 bra " + label + ";";
}

/// A loop that counts `%r7` up from 0 to `bound`.
inline std::string countedLoop(const std::string& body, const std::string& bound, const std::string& label = "C") {
    return "mov.u32 %r7, 0; " + label + ": " + body + " add.s32 %r7, %r7, 1; setp.lt.s32 %p7, %r7, " + bound +
           "; @%p7 bra " + label + ";";
}

/// A call of a function that takes and gives 32 bits.
inline std::string callOf(const std::string& callee, const std::string& argument = "%r1",
                          const std::string& result = "%r1") {
    return "{ .param .b32 in; .param .b32 back; st.param.b32 [in], " + argument + "; call (back), " + callee +
           ", (in); ld.param.b32 " + result + ", [back]; }";
}

/// Such a function. It gets its argument in `%r1`, and gives that back.
inline std::string functionOf(const std::string& name, const std::string& body) {
    return ".func (.param .b32 result) " + name +
           "(.param .b32 argument) { .reg .pred %p<9>; .reg .b32 %r<9>; .reg .b64 %rd<9>;"
           "ld.param.b32 %r1, [argument]; " +
           body + " st.param.b32 [result], %r1; ret; }\n";
}

} // namespace qs::ptx::sample
