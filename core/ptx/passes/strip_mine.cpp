#include "core/ptx/passes/strip_mine.hpp"

#include "core/ptx/syntax/parser.hpp"
#include "core/ptx/syntax/printer.hpp"

namespace qs::ptx {

void stripMine(Function& function, const ControlFlow& flow, const Loop& loop, const CountedLoop& counted,
               std::int64_t turns) {
    const std::uint64_t bits = 8 * bytesOfType(counted.type);
    const auto addNumber = [&] { return function.addRegister(fmt::format(".b{}", bits)); };
    const std::string bound = textOf(counted.bound);
    const std::string first = addNumber(); // What the strip's first turn compares with the bound.
    const std::string distance = addNumber();
    const std::string stripBound = addNumber();
    const std::string hasMore = function.addRegister(".pred");
    const bool isInclusive = counted.relation == "le" || counted.relation == "ge";

    const BlockId strip = function.addBlockBefore(loop.header, flow.entriesOf(loop));
    std::vector<Instruction>& code = function.blocks[strip].code;
    emit(code, "add.s{} {}, {}, {};", bits, first, counted.counter, counted.offset + counted.step);
    emit(code, "sub.s{} {}, {}, {};", bits, distance, counted.step > 0 ? bound : first,
         counted.step > 0 ? first : bound);
    emit(code, "setp.gt.u{} {}, {}, {};", bits, hasMore, distance, turns * std::abs(counted.step));
    if (counted.relation != "ne")
        emit(code, "setp.{}.and{} {}, {}, {}, {};", counted.relation, counted.type, hasMore, first, bound, hasMore);
    emit(code, "add.s{} {}, {}, {};", bits, stripBound, first, (turns - (isInclusive ? 2 : 1)) * counted.step);
    emit(code, "selp.b{0} {1}, {1}, {2}, {3};", bits, stripBound, bound, hasMore);

    const Edge exit = flow.exitsOf(loop).front();
    function.blocks[exit.from].code[counted.comparison].operands[counted.boundOperand] = {stripBound};
    function.redirect(exit.from, exit.to, function.addBlock({.end = Terminator::branch(hasMore, strip, exit.to)}));
}

} // namespace qs::ptx
