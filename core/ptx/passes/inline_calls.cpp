#include "core/ptx/passes/inline_calls.hpp"

#include "core/ptx/analysis/instruction_set.hpp"
#include "core/ptx/analysis/waiting.hpp"
#include "core/ptx/passes/keep_rounding.hpp"
#include "core/ptx/passes/lower_parameters.hpp"
#include "core/ptx/syntax/block_order.hpp"
#include "core/ptx/syntax/parser.hpp"

#include <algorithm>

namespace qs::ptx {
namespace {

/// The driver takes tens of seconds to compile more.
constexpr std::size_t kMostInlinedInstructions = 100'000;
/// Larger parameters stay in memory.
constexpr std::uint64_t kLargestParameter = 4096;

/// A function with its parameters in registers. No function is active twice, so all its copies share those.
struct Inlinable {
    Function body;
    std::vector<std::vector<std::string>> results{};
    std::vector<std::vector<std::string>> parameters{};
    std::size_t size = 0;
};

/// A piece of a word is put into what the word held, so that must be something.
void clearWords(const std::vector<std::vector<std::string>>& parameters, std::vector<Instruction>& code) {
    for (const std::vector<std::string>& words : parameters)
        for (const std::string& word : words)
            emit(code, "mov.b32 {}, 0;", word);
}

std::optional<Inlinable> asInlinable(const Function& function) {
    Inlinable inlinable{function};
    Function& body = inlinable.body;
    ParameterWords words;
    for (const auto& [text, into] :
         {std::pair{body.text.results, &inlinable.results}, {body.text.parameters, &inlinable.parameters}}) {
        for (const Variable& parameter : parametersIn(text)) {
            if (parameter.space != Space::Parameter || parameter.bytes > kLargestParameter)
                return std::nullopt;
            for (std::uint64_t offset = 0; offset < parameter.bytes; offset += sizeof(std::uint32_t))
                words[parameter.name].push_back(body.addRegister(".b32"));
            into->push_back(words[parameter.name]);
        }
    }
    for (BasicBlock& block : body.blocks) {
        if (!canLower(block.code, words, body))
            return std::nullopt;
        block.code = lowered(block.code, words, body);
        inlinable.size += block.code.size() + 1;
    }
    std::vector<Instruction> entry;
    clearWords(inlinable.results, entry);
    body.blocks[0].code.insert(body.blocks[0].code.begin(), entry.begin(), entry.end());
    return inlinable;
}

/// Gives false, and changes nothing, if the call does not pass its parameters in the usual way.
bool inlineCall(Function& caller, BlockId block, std::size_t position, const Inlinable& callee) {
    std::vector<Instruction>& code = caller.blocks[block].code;
    const Call call(code[position]);
    if (!code[position].predicate.empty() || call.results.size() != callee.results.size() ||
        call.arguments.size() != callee.parameters.size())
        return false;
    ParameterWords words;
    for (std::size_t index = 0; index < call.results.size(); ++index)
        words[call.results[index]] = callee.results[index];
    for (std::size_t index = 0; index < call.arguments.size(); ++index)
        words[call.arguments[index]] = callee.parameters[index];
    const auto [first, end] = call.sequenceIn(caller.blocks[block], position);
    const auto before = std::span(code).subspan(first, position - first);
    const auto after = std::span(code).subspan(position + 1, end - position - 1);
    const auto isDeclared = [&](const auto& parameter) { return caller.variables.contains(parameter.first); };
    if (!std::ranges::all_of(words, isDeclared) || !canLower(before, words, caller) || !canLower(after, words, caller))
        return false;

    std::vector<Instruction> sequence;
    clearWords(callee.parameters, sequence);
    std::ranges::move(lowered(before, words, caller), std::back_inserter(sequence));
    const std::size_t callAt = first + sequence.size();
    sequence.push_back(code[position]);
    std::ranges::move(lowered(after, words, caller), std::back_inserter(sequence));
    const auto gap =
        code.erase(code.begin() + static_cast<std::ptrdiff_t>(first), code.begin() + static_cast<std::ptrdiff_t>(end));
    code.insert(gap, sequence.begin(), sequence.end());
    caller.splice(block, callAt, callee.body);
    return true;
}

/// The functions that have a block which `fits`, or that call one which does.
std::set<std::string> withBlock(const Functions& functions, const auto& fits) {
    std::map<std::string, std::vector<std::string>> callers;
    std::vector<std::string> pending;
    for (const auto& [name, function] : functions) {
        for (const std::string& callee : calleesOf(function))
            callers[callee].push_back(name);
        if (std::ranges::any_of(function.blocks, fits))
            pending.push_back(name);
    }
    std::set<std::string> found;
    while (!pending.empty()) {
        const std::string name = std::move(pending.back());
        pending.pop_back();
        if (found.insert(name).second)
            std::ranges::copy(callers[name], std::back_inserter(pending));
    }
    return found;
}

/// The functions that have a loop or a recursion, or call one that does. The rest are found from the leaves up.
std::set<std::string> loopingAmong(const Functions& functions) {
    std::map<std::string, std::set<std::string>> loopless;
    std::set<std::string> looping;
    for (const auto& [name, function] : functions) {
        looping.insert(name);
        if (function.blocks.empty() || ControlFlow(function).backEdges().empty())
            loopless[name] = calleesOf(function);
    }
    const auto isDone = [&](const auto& entry) {
        const bool ends =
            std::ranges::none_of(entry.second, [&](const auto& callee) { return looping.contains(callee); });
        return ends && looping.erase(entry.first) > 0;
    };
    while (std::erase_if(loopless, isDone) > 0) {
    }
    return looping;
}

/// The assembler may treat the arguments of such a function as moves.
std::set<std::string> calledOnce(const Program& program) {
    std::map<std::string, unsigned> calls;
    const auto count = [&](const Function& caller) {
        for (const BasicBlock& block : caller.blocks)
            for (const Instruction& instruction : block.code)
                if (instruction.root() == "call")
                    ++calls[Call(instruction).callee];
    };
    count(program.kernel);
    for (const auto& [name, function] : program.functions)
        count(function);
    std::set<std::string> once;
    for (const auto& [name, function] : program.functions)
        if (calls[name] == 1 && !function.blocks.empty() && !program.calledByPointer.contains(name))
            once.insert(name);
    return once;
}

bool hearsOthers(const BasicBlock& block) {
    return std::ranges::any_of(block.code, mayHearOthers);
}

bool isEntangled(const BasicBlock& block) {
    return block.end.kind == Terminator::Kind::Exit || std::ranges::any_of(block.code, [](const Instruction& each) {
               const bool mayLock = each.root() == "atom" && (each.has(".cas") || each.has(".exch"));
               return mayLock || collectiveOf(each) != Collective::None || hiddenStateOf(each) != HiddenState::None;
           });
}

} // namespace

void inlineCalls(Function& caller, const Functions& functions, const std::function<bool(const std::string&)>& isWanted,
                 std::size_t mostInstructions) {
    std::map<std::string, std::optional<Inlinable>> prepared;
    std::vector<std::set<std::string>> inlinedFrom(caller.blocks.size()); // For each block, the calls that it is in.
    for (BlockId block = 0; block < caller.blocks.size(); ++block) {
        for (std::size_t position = 0; position < caller.blocks[block].code.size(); ++position) {
            if (caller.blocks[block].code[position].root() != "call")
                continue;
            const std::string name = Call(caller.blocks[block].code[position]).callee;
            if (!isWanted(name) || inlinedFrom[block].contains(name))
                continue;
            if (!prepared.contains(name))
                prepared[name] = asInlinable(functions.at(name));
            const std::optional<Inlinable>& callee = prepared[name];
            if (!callee || callee->size > mostInstructions || !inlineCall(caller, block, position, *callee))
                continue;
            mostInstructions -= callee->size;
            std::set<std::string> calls = inlinedFrom[block];
            inlinedFrom.push_back(calls); // The rest of the caller's block.
            calls.insert(name);
            inlinedFrom.resize(caller.blocks.size(), calls);
        }
    }
    joinStraightBlocks(caller);
}

CallEffects inlineForPausing(Program& program) {
    CallEffects effects{.looping = loopingAmong(program.functions),
                        .entangled = withBlock(program.functions, isEntangled)};
    const std::set<std::string> hearing = withBlock(program.functions, hearsOthers);
    const std::set<std::string> timing = withBlock(
        program.functions, [](const BasicBlock& block) { return std::ranges::any_of(block.code, readsClock); });
    const std::set<std::string> once = calledOnce(program);
    const auto isWanted = [&](const std::string& name) {
        return effects.looping.contains(name) || effects.entangled.contains(name) || hearing.contains(name) ||
               timing.contains(name) || program.calledByPointer.contains(name) || once.contains(name);
    };
    SettledProducts settled;
    settleProducts(program.kernel, once, settled);
    for (auto& [name, function] : program.functions)
        if (!function.blocks.empty())
            settleProducts(function, once, settled);
    inlineCalls(program.kernel, program.functions, isWanted, kMostInlinedInstructions);
    settlePassedProducts(program.kernel, settled);
    for (auto& [name, function] : program.functions)
        if (!function.blocks.empty())
            settlePassedProducts(function, settled);
    program.unfusedProducts = std::move(settled.unfused);
    effects.mayWait =
        std::ranges::any_of(calleesOf(program.kernel), [&](const std::string& name) { return hearing.contains(name); });
    return effects;
}

} // namespace qs::ptx
