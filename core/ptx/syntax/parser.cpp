#include "core/ptx/syntax/parser.hpp"

#include "core/base/error.hpp"
#include "core/ptx/syntax/block_order.hpp"

#include <algorithm>

namespace qs::ptx {
namespace {

using Kind = Terminator::Kind;

Operand takeOperand(Lexer& lexer) {
    Operand operand;
    for (int open = 0; open > 0 || (lexer.peek() != "," && lexer.peek() != ";");) {
        const std::string_view token = lexer.take();
        open += token == "(" || token == "[" || token == "{" ? 1 : 0;
        open -= token == ")" || token == "]" || token == "}" ? 1 : 0;
        operand.emplace_back(token);
    }
    requireIntact(!operand.empty(), "an operand is missing");
    return operand;
}

/// Reads what follows an opcode, through the semicolon.
std::vector<Operand> takeOperands(Lexer& lexer) {
    std::vector<Operand> operands;
    for (; !lexer.accept(";"); lexer.accept(","))
        operands.push_back(takeOperand(lexer));
    return operands;
}

/// Reads `@!p`, if it is there, into a new instruction.
Instruction takePredicate(Lexer& lexer) {
    Instruction instruction;
    if (lexer.accept("@")) {
        instruction.isNegated = lexer.accept("!");
        instruction.predicate = lexer.take();
    }
    return instruction;
}

/// `.loc 1 20 5, function_name label + 4, inlined_at 1 9 3` has no semicolon.
void skipSourceLine(Lexer& lexer) {
    const auto skipPlace = [&] {
        for (int number = 0; number < 3; ++number)
            lexer.take();
    };
    skipPlace();
    if (!lexer.accept(","))
        return;
    lexer.takeThrough("inlined_at");
    skipPlace();
}

class BodyParser {
public:
    BodyParser(const FunctionText& text, std::string prefix)
        : lexer_(text.body.value()), function_{.text = text, .prefix = std::move(prefix)} {}

    Function parse() && {
        function_.addBlock();
        startBlock();
        while (!lexer_.atEnd())
            takeStatement();
        for (const Branch& branch : branches_)
            resolve(branch);
        joinStraightBlocks(function_);
        return std::move(function_);
    }

private:
    struct Scope {
        std::size_t parent = 0;
        std::map<std::string, Variable, std::less<>> variables{};
        std::map<std::string, Variable, std::less<>> numbered{}; ///< Such as `%r` for `%r<5>`.
        std::map<std::string_view, BlockId> labels{};
        std::map<std::string_view, std::vector<Operand>> branchTables{};
    };

    /// A target that is looked up at the end, since its label may come later.
    struct Branch {
        BlockId block = 0;
        std::size_t scope = 0;
        std::string label;
    };

    /// The innermost scope, from this one outwards, that fits.
    std::optional<std::size_t> scopeWhere(std::size_t scope, const auto& fits) const {
        while (!fits(scopes_[scope])) {
            if (scope == 0)
                return std::nullopt;
            scope = scopes_[scope].parent;
        }
        return scope;
    }

    /// Falls through to a new block.
    BlockId startBlock() {
        const BlockId next = function_.addBlock();
        function_.blocks[next - 1].end = Terminator::jump(next);
        return next;
    }

    void takeStatement() {
        if (lexer_.accept("{")) {
            scopes_.push_back({.parent = scope_});
            scope_ = scopes_.size() - 1;
        } else if (lexer_.accept("}")) {
            scope_ = scopes_[scope_].parent;
        } else if (lexer_.accept(".loc")) {
            skipSourceLine(lexer_);
        } else if (spaceOf(lexer_.peek())) {
            for (const Variable& variable : takeVariables(lexer_))
                (variable.numbered > 0 ? scopes_[scope_].numbered : scopes_[scope_].variables)[variable.name] =
                    variable;
        } else if (!lexer_.accept(";")) {
            Instruction instruction = takePredicate(lexer_);
            const std::string_view word = lexer_.take();
            requireIntact(isWord(word), "a statement is malformed");
            if (lexer_.accept(":"))
                return takeLabelled(word);
            instruction.opcode = word;
            instruction.source = word.data();
            instruction.operands = takeOperands(lexer_);
            add(std::move(instruction));
        }
    }

    void takeLabelled(std::string_view label) {
        if (lexer_.accept(".branchtargets"))
            scopes_[scope_].branchTables[label] = takeOperands(lexer_);
        else if (lexer_.accept(".callprototype") || lexer_.accept(".calltargets"))
            lexer_.takeThrough(";"); // A call's own parameters say as much.
        else
            scopes_[scope_].labels[label] = startBlock();
    }

    static const Variable* declarationIn(const Scope& scope, std::string_view name) {
        if (const auto plain = scope.variables.find(name); plain != scope.variables.end())
            return &plain->second;
        const std::size_t stem = name.find_last_not_of("0123456789") + 1;
        const auto family = scope.numbered.find(name.substr(0, stem));
        if (family == scope.numbered.end())
            return nullptr;
        return numberIn(name.substr(stem)).value_or(UINT64_MAX) < family->second.numbered ? &family->second : nullptr;
    }

    void rename(std::string& token) {
        const std::string_view name = rootOf(token);
        const Variable* declared = nullptr;
        const auto scope = scopeWhere(scope_, [&](const Scope& each) {
            declared = declarationIn(each, name);
            return declared != nullptr;
        });
        if (!scope)
            return;
        const bool hasSign = name.starts_with('%');
        const bool isInRegister = declared->space == Space::Register;
        const std::string unique = fmt::format("{}_{}_{}{}{}", isInRegister ? "%" : "", function_.prefix, *scope,
                                               hasSign ? '_' : '$', name.substr(hasSign ? 1 : 0));
        if (isInRegister)
            function_.registers.try_emplace(unique, declared->type);
        else
            function_.variables.try_emplace(unique, *declared).first->second.name = unique;
        token = unique + token.substr(name.size());
    }

    void add(Instruction instruction) {
        rename(instruction.predicate);
        const std::string_view root = instruction.root();
        const std::string label(instruction.word(root == "brx" ? 1 : 0));
        for (Operand& operand : instruction.operands)
            for (std::string& token : operand)
                rename(token);

        if (root == "bra")
            endBlock(instruction, {Kind::Jump}, label);
        else if (root == "brx")
            endBlock(instruction, {.kind = Kind::Switch, .condition = std::string(instruction.word(0))}, label);
        else if (root == "ret")
            endBlock(instruction, {Kind::Return});
        else if (root == "exit" || root == "trap")
            endBlock(instruction, {root == "exit" ? Kind::Exit : Kind::Trap});
        else
            function_.blocks.back().code.push_back(std::move(instruction));
    }

    /// A predicated instruction gets a block to itself, which the block before it branches to or around.
    void endBlock(const Instruction& instruction, Terminator end, std::optional<std::string> label = {}) {
        const BlockId before = function_.blocks.size() - 1;
        const BlockId ended = instruction.predicate.empty() ? before : startBlock();
        const BlockId next = startBlock();
        if (ended != before)
            function_.blocks[before].end = instruction.isNegated
                                               ? Terminator::branch(instruction.predicate, next, ended)
                                               : Terminator::branch(instruction.predicate, ended, next);
        function_.blocks[ended].end = std::move(end);
        if (label)
            branches_.push_back({ended, scope_, std::move(*label)});
    }

    BlockId blockNamed(std::string_view label, std::size_t from) const {
        const auto scope = scopeWhere(from, [&](const Scope& each) { return each.labels.contains(label); });
        requireIntact(scope.has_value(), "a label is missing");
        return scopes_[*scope].labels.at(label);
    }

    void resolve(const Branch& branch) {
        Terminator& end = function_.blocks[branch.block].end;
        if (end.kind == Kind::Jump)
            return end.targets.push_back(blockNamed(branch.label, branch.scope));
        const auto scope =
            scopeWhere(branch.scope, [&](const Scope& each) { return each.branchTables.contains(branch.label); });
        requireIntact(scope.has_value(), "a table of branches is missing");
        for (const Operand& label : scopes_[*scope].branchTables.at(branch.label)) {
            requireIntact(label.size() == 1, "a table of branches is malformed");
            end.targets.push_back(blockNamed(label.front(), *scope));
        }
    }

    Lexer lexer_;
    Function function_;
    std::vector<Scope> scopes_{1};
    std::size_t scope_ = 0;
    std::vector<Branch> branches_;
};

} // namespace

Function parseFunction(const FunctionText& text, std::string prefix) {
    if (!text.isKernel && !text.body)
        return {.text = text};
    requireIntact(text.body.has_value(), "a kernel has no body");
    Function function = BodyParser(text, std::move(prefix)).parse();
    for (BasicBlock& block : function.blocks)
        if (text.isKernel && block.end.kind == Kind::Return)
            block.end.kind = Kind::Exit;
    return function;
}

Function parseFragment(std::string_view body, std::string prefix) {
    Function fragment = parseFunction({.body = body}, std::move(prefix));
    fragment.text = {};
    return fragment;
}

std::vector<Instruction> parseInstructions(std::string_view text) {
    std::vector<Instruction> code;
    for (Lexer lexer(text); !lexer.atEnd();) {
        Instruction& instruction = code.emplace_back(takePredicate(lexer));
        instruction.opcode = lexer.take();
        instruction.operands = takeOperands(lexer);
    }
    return code;
}

} // namespace qs::ptx
