#include "core/ptx/analysis/constants.hpp"

#include "core/ptx/analysis/instruction_set.hpp"
#include "core/ptx/analysis/liveness.hpp"

#include <algorithm>

namespace qs::ptx {

Constants::Constants(const Function& function, const ControlFlow& flow) {
    const std::map<std::string_view, unsigned> writes = writesIn(function, flow);
    for (const BlockId block : flow.order()) {
        for (const Instruction& instruction : function.blocks[block].code) {
            const Kind kind = resultOf(function, instruction);
            if (kind == Kind::Varying)
                continue;
            for (const std::string_view name : registersOf(instruction).written)
                if (writes.at(name) == 1)
                    registers_.emplace(name, kind);
        }
    }
}

Constants::Kind Constants::kindOf(const Operand& operand) const {
    Kind kind = Kind::Literal;
    for (const std::string& token : operand) {
        if (!token.starts_with('%'))
            continue;
        const auto known = registers_.find(token);
        kind = std::max(kind, known != registers_.end() ? known->second : Kind::Varying);
    }
    return kind;
}

Constants::Kind Constants::resultOf(const Function& function, const Instruction& instruction) const {
    if (!instruction.predicate.empty() || instruction.operands.size() < 2)
        return Kind::Varying;
    Kind inputs = Kind::Literal;
    for (std::size_t index = 1; index < instruction.operands.size(); ++index)
        inputs = std::max(inputs, kindOf(instruction.operands[index]));
    const std::string_view root = instruction.root();
    if (root == "ld") {
        const bool isInBank = instruction.has(".const") || (function.text.isKernel && instruction.has(".param") &&
                                                            !readsResultOfCall(function, instruction));
        return isInBank && inputs == Kind::Literal ? Kind::InBank : Kind::Varying;
    }
    if (root == "mov" || root == "neg" || root == "abs")
        return inputs;
    const bool isFolded = root == "cvt" || root == "add" || root == "sub" || root == "mul";
    return isFolded && inputs == Kind::Literal ? inputs : Kind::Varying;
}

} // namespace qs::ptx
