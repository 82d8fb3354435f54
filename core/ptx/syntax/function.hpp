#pragma once

// A function as a graph of basic blocks. Every pass reads and writes this form.

#include "core/ptx/syntax/module.hpp"

namespace qs::ptx {

/// An operand's tokens, such as `[`, `%_r1`, `+`, `4`, `]`.
using Operand = std::vector<std::string>;

/// The parser begins every declared register's name with `%_`, which no special register's does.
inline bool isRegister(std::string_view token) {
    return token.starts_with("%_");
}

/// The operand's value, if it is an integer literal.
std::optional<std::int64_t> integerIn(const Operand& operand);

struct Instruction {
    std::string opcode{}; ///< With its modifiers, such as "ld.global.u32".
    std::vector<Operand> operands{};
    std::string predicate{}; ///< Empty if it always runs.
    bool isNegated = false;
    const char* source = nullptr; ///< Its opcode in the module's text. Null if a pass wrote it.

    [[nodiscard]] std::string_view root() const { return rootOf(opcode); }
    /// Whether it has a modifier such as ".shared", which also matches ".shared::cta".
    [[nodiscard]] bool has(std::string_view modifier) const;
    /// The last modifier, such as ".u32".
    [[nodiscard]] std::string_view type() const;
    /// The operand's text if it is a single token, and otherwise empty.
    [[nodiscard]] std::string_view word(std::size_t operand) const;
    [[nodiscard]] bool mentions(std::string_view token) const;
};

using BlockId = std::size_t;

/// Where an instruction is.
struct Position {
    BlockId block = 0;
    std::size_t index = 0;

    auto operator<=>(const Position&) const = default;
};

/// How a basic block ends.
struct Terminator {
    enum class Kind : std::uint8_t {
        Jump,
        Branch, ///< To the first target if the predicate `condition` is true, and otherwise to the second.
        Switch, ///< To the target that `condition` counts to.
        Return,
        Exit, ///< Ends the thread.
        Trap
    };

    Kind kind = Kind::Return;
    std::vector<BlockId> targets{};
    std::string condition{};

    static Terminator jump(BlockId target) { return {Kind::Jump, {target}}; }
    static Terminator branch(std::string predicate, BlockId ifTrue, BlockId ifFalse) {
        return {Kind::Branch, {ifTrue, ifFalse}, std::move(predicate)};
    }
};

struct BasicBlock {
    std::vector<Instruction> code{};
    Terminator end{};
};

struct Function {
    FunctionText text{};
    std::string prefix{}; ///< Begins the names of all that it declares, so that they stay its own when it is inlined.
    std::vector<BasicBlock> blocks{};                            ///< It starts at the first, which nothing branches to.
    std::map<std::string, std::string, std::less<>> registers{}; ///< Each one's type.
    /// Its own local and shared variables, and the parameters of the calls that it makes.
    std::map<std::string, Variable, std::less<>> variables{};

    BlockId addBlock(BasicBlock block = {});
    /// Declares a register that nothing else uses.
    std::string addRegister(std::string_view type);
    /// Moves a block's code from this position on, and its end, to a new block, which it then jumps to.
    BlockId split(BlockId block, std::size_t position);
    /// Makes every edge from `from` to `target` go to `instead`.
    void redirect(BlockId from, BlockId target, BlockId instead);
    /// Puts a new, empty block on the edges from these blocks to `target`.
    BlockId addBlockBefore(BlockId target, const std::vector<BlockId>& from);
    /// Replaces an instruction with a copy of `fragment`, whose returns go on after it.
    void splice(BlockId block, std::size_t position, const Function& fragment);
};

/// The parts of `call (results), callee, (arguments), prototype`.
struct Call {
    /// Throws DamagedData.
    explicit Call(const Instruction& instruction);

    std::vector<std::string> results;
    std::string callee; ///< A function's name, or a register that points at one.
    std::vector<std::string> arguments;

    /// A direct call of `function`, with these results and arguments.
    [[nodiscard]] Instruction to(std::string_view function) const;
    /// The run of instructions, around the call at `position`, that writes its arguments and reads its results.
    [[nodiscard]] std::pair<std::size_t, std::size_t> sequenceIn(const BasicBlock& block, std::size_t position) const;
};

} // namespace qs::ptx
