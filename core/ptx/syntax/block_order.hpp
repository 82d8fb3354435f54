#pragma once

#include "core/ptx/syntax/function.hpp"

namespace qs::ptx {

/// The blocks that can be reached, each before those that it branches forward to. The first of a block's targets
/// comes last.
std::vector<BlockId> reversePostorder(const Function& function);

/// Joins each block to its only predecessor where nothing branches between them, as the assembler does, bypasses
/// empty blocks, and drops those that cannot be reached. Block numbers change.
void joinStraightBlocks(Function& function);

} // namespace qs::ptx
