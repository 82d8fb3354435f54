#include "core/ptx/passes/gather.hpp"

#include "core/ptx/analysis/instruction_set.hpp"
#include "core/ptx/passes/devirtualise.hpp"
#include "core/ptx/passes/keep_rounding.hpp"
#include "core/ptx/refusal.hpp"
#include "core/ptx/syntax/parser.hpp"
#include "core/ptx/syntax/printer.hpp"

#include <algorithm>
#include <array>

namespace qs::ptx {
namespace {

using Reason = Refusal::Reason;

void checkDirectives(const FunctionText& text) {
    constexpr std::array<std::string_view, 8> kUnderstood{".maxclusterrank", ".maxnctapersm", ".maxnreg", ".maxntid",
                                                          ".minnctapersm",   ".noreturn",     ".pragma",  ".reqntid"};
    for (const std::string_view token : tokensOf(text.directives)) {
        if (!token.starts_with('.') || std::ranges::count(kUnderstood, token) > 0)
            continue;
        const bool isOfCluster = token.find("cluster") != std::string_view::npos;
        throw Refusal(isOfCluster ? Reason::NeedsOneLaunch : Reason::NotUnderstood, std::string(token));
    }
}

void checkInstructions(const Function& function) {
    for (const BasicBlock& block : function.blocks) {
        for (const Instruction& instruction : block.code) {
            if (needsOneLaunch(instruction))
                throw Refusal(Reason::NeedsOneLaunch, textOf(instruction));
            const bool isOpcode = !instruction.opcode.starts_with('.') && !instruction.opcode.ends_with("_mark");
            if (!isOpcode && instruction.opcode != ".pragma")
                throw Refusal(Reason::NotUnderstood, instruction.opcode);
        }
    }
}

/// The links take the room that the original's constants leave in the bank, if that is enough for any kernel.
Space spaceForLinks(const Module& module) {
    constexpr std::uint64_t kConstantBank = 65536;
    std::uint64_t bytes = sizeof(std::uint64_t) * (module.variables.size() + module.functions.size());
    for (const auto& [name, variable] : module.variables)
        bytes += variable.space == Space::Constant ? variable.bytes + variable.alignment : 0;
    return bytes <= kConstantBank ? Space::Constant : Space::Global;
}

} // namespace

Program gather(const Module& module, std::string_view kernel) {
    const FunctionText* entry = module.function(kernel);
    if (entry == nullptr || !entry->isKernel)
        throw Refusal(Reason::NotUnderstood, std::string(kernel));
    if (!module.has64BitAddresses)
        throw Refusal(Reason::NotUnderstood, ".address_size 32");

    Program program{.linkSpace = spaceForLinks(module)};
    Devirtualiser devirtualiser(module, program);
    std::vector<std::string> pending;
    const auto read = [&](const FunctionText& text, const std::string& prefix) {
        checkDirectives(text);
        Function function = parseFunction(text, prefix);
        checkInstructions(function);
        if (module.isDebug && text.body)
            pinAllProducts(function);
        devirtualiser.run(function);
        std::ranges::copy(calleesOf(function), std::back_inserter(pending));
        return function;
    };
    program.kernel = read(*entry, "k");
    while (!pending.empty()) {
        const std::string name = std::move(pending.back());
        pending.pop_back();
        if (program.functions.contains(name))
            continue;
        const FunctionText* text = module.function(name);
        if (text == nullptr || text->isKernel || (!text->body && !isDriverFunction(name)))
            throw Refusal(Reason::OutsideCall, name);
        Function function = read(*text, fmt::format("f{}", program.functions.size()));
        program.functions.emplace(name, std::move(function));
    }
    return program;
}

} // namespace qs::ptx
