#pragma once

// An inlined call passes its parameters in registers, one for each 32 bits. A caller and its callee may cut the same
// structure into different pieces, so the words are what they have in common.

#include "core/ptx/syntax/function.hpp"

#include <span>

namespace qs::ptx {

/// For each parameter's name, the registers that stand for it.
using ParameterWords = std::map<std::string, std::vector<std::string>, std::less<>>;

/// Whether the code uses these parameters only to load and store at constant offsets, and never takes an address.
bool canLower(std::span<const Instruction> code, const ParameterWords& words, const Function& owner);

/// The code, with moves in place of those loads and stores.
std::vector<Instruction> lowered(std::span<const Instruction> code, const ParameterWords& words, Function& owner);

} // namespace qs::ptx
