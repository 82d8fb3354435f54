#pragma once

#include "core/ptx/analysis/control_flow.hpp"

namespace qs::ptx {

/// A loop whose only exit, at its only latch, compares a counter that moves by a constant step with a fixed bound:
/// `do { ... } while (counter + step + offset RELATION bound)`, where `counter` is taken at the top of the turn.
struct CountedLoop {
    std::string counter;
    std::int64_t step = 0;
    std::int64_t offset = 0;
    std::string relation; ///< "ne", or "lt" or "le" for a step upwards, or "gt" or "ge" for one downwards.
    std::string type;     ///< Of the comparison, such as ".s32".
    Operand bound;
    std::size_t comparison = 0;   ///< The position of the `setp` in the latch.
    std::size_t boundOperand = 0; ///< And of the bound among its operands.
    /// If the start and the bound are constants.
    std::optional<std::uint64_t> turns{};
};

std::optional<CountedLoop> asCounted(const Function& function, const ControlFlow& flow, const Loop& loop);

/// Whether the assembler may unroll the loop, in part or whole.
bool mayBeUnrolled(const Function& function, const ControlFlow& flow, const Loop& loop);

/// Whether the loop and its inner ones all have constant numbers of turns, and so few that they end within
/// microseconds. The assembler may unroll such a loop whole.
bool isBrief(const Function& function, const ControlFlow& flow, const Loop& loop);

} // namespace qs::ptx
