#include "core/ptx/passes/write_module.hpp"

#include "core/ptx/passes/runtime_calls.hpp"
#include "core/ptx/syntax/printer.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace qs::ptx {
namespace {

/// PTX 6.3 has `activemask` and `nanosleep`, and still has all that earlier versions do.
constexpr unsigned kOldestVersion = 603;

std::vector<std::pair<std::size_t, std::size_t>> layOut(std::string_view parameters, const Module& original) {
    std::vector<std::pair<std::size_t, std::size_t>> places;
    std::uint64_t end = 0;
    for (const Variable& parameter : parametersIn(parameters)) {
        if (parameter.bytes == 0)
            throw Refusal(Refusal::Reason::NotUnderstood, parameter.type);
        places.emplace_back(roundUp(end, parameter.alignment), parameter.bytes);
        end = places.back().first + parameter.bytes;
    }
    const bool takesLarge = original.version >= 801 && original.architecture() >= 70;
    if (end > (takesLarge ? 32764 : 4096))
        throw Refusal(Refusal::Reason::ManyParameters, std::to_string(end - sizeof(Part)) + " bytes");
    return places;
}

/// The kernel's directives, with `mostRegisters` in place of those that set a number of registers.
std::string directivesOf(const FunctionText& kernel, std::optional<unsigned> mostRegisters) {
    if (!mostRegisters)
        return std::string(kernel.directives);
    std::string text;
    for (Lexer lexer(kernel.directives); !lexer.atEnd();) {
        if (lexer.accept(".maxnreg") || lexer.accept(".minnctapersm") || lexer.accept(".maxnctapersm"))
            lexer.take();
        else
            text.append(lexer.take()).append(" ");
    }
    return fmt::format("{}.maxnreg {}", text, *mostRegisters);
}

} // namespace

void writeModule(const Module& original, Program& program, const CopyOptions& options, PausableCopy& copy) {
    FunctionText& kernel = program.kernel.text;
    const std::string parameters =
        fmt::format("{}{} .param .align {} .b8 {}[{}]", kernel.parameters, Lexer(kernel.parameters).atEnd() ? "" : ",",
                    alignof(Part), kPartParameter, sizeof(Part));
    const std::string directives = directivesOf(kernel, options.mostRegisters);
    kernel.parameters = parameters;
    kernel.directives = directives;
    copy.parameters = layOut(parameters, original);
    copy.links = program.links;

    const unsigned version = std::max(original.version, kOldestVersion);
    std::string& text = copy.ptx;
    text =
        fmt::format(".version {}.{}\n.target {}\n.address_size 64\n\n", version / 100, version % 100, original.target);
    if (!program.links.empty())
        program.variables[std::string(kLinkTable)] = {.space = program.linkSpace,
                                                      .name = std::string(kLinkTable),
                                                      .alignment = sizeof(std::uint64_t),
                                                      .bytes = program.links.size() * sizeof(std::uint64_t),
                                                      .isArray = true};
    for (const auto& [name, variable] : program.variables) {
        text.append(variable.space == Space::Shared ? "" : ".visible ").append(textOf(variable)).append("\n");
        if (variable.space == Space::Constant && name != kLinkTable)
            copy.constants.push_back(name);
    }
    const std::vector<const Function*> functions = program.functionsCalled();
    for (const Function* function : functions)
        text.append(headerOf(function->text)).append(";\n");
    for (const Function* function : functions)
        text += function->blocks.empty() ? "" : textOf(*function);
    text += textOf(program.kernel);
}

} // namespace qs::ptx
