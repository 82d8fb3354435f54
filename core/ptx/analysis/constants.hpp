#pragma once

#include "core/ptx/analysis/control_flow.hpp"

namespace qs::ptx {

/// The registers that the assembler replaces with a literal or with a place in a constant bank.
class Constants {
public:
    Constants(const Function& function, const ControlFlow& flow);

    [[nodiscard]] bool isLiteral(const Operand& operand) const { return kindOf(operand) == Kind::Literal; }
    [[nodiscard]] bool isConstant(const Operand& operand) const { return kindOf(operand) != Kind::Varying; }

private:
    enum class Kind : std::uint8_t { Literal, InBank, Varying };

    [[nodiscard]] Kind kindOf(const Operand& operand) const;
    [[nodiscard]] Kind resultOf(const Function& function, const Instruction& instruction) const;

    std::map<std::string, Kind, std::less<>> registers_;
};

} // namespace qs::ptx
