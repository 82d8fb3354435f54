#pragma once

// What each instruction does, as far as pausing needs to know. The lists name what is understood, so whatever a later
// PTX adds is treated as unknown.

#include "core/ptx/syntax/function.hpp"

namespace qs::ptx {

/// Stands for the carry flag, which `add.cc` writes and `addc` reads.
inline constexpr std::string_view kCarryFlag = "%_carry";

struct RegisterUse {
    std::vector<std::string_view> read;
    /// A register that may keep some of its old value, as under a predicate, is also read.
    std::vector<std::string_view> written;
};

/// The names refer into the instruction.
RegisterUse registersOf(const Instruction& instruction);

/// How an instruction depends on other threads of its block.
enum class Collective : std::uint8_t {
    None,
    /// It waits for no lane, but a program may count on the whole warp being there: `activemask`, a volatile access.
    Lockstep,
    Warp,   ///< It waits for the lanes in a mask.
    Barrier ///< It waits for the whole block.
};

Collective collectiveOf(const Instruction& instruction);

/// The lanes that a Collective::Warp instruction waits for.
std::string memberMaskOf(const Instruction& instruction);

/// State that an instruction leaves outside registers and memory, where a pause cannot save it.
enum class HiddenState : std::uint8_t {
    None,
    OfThread,  ///< Such as a multiprocessor's number, or stack from `alloca`. It lasts until the thread ends.
    WhileUsed, ///< Such as a bulk copy under way. It is gone once every thread is past the last such instruction.
    Unknown
};

HiddenState hiddenStateOf(const Instruction& instruction);

/// Whether it works only if the whole grid runs in one launch, as with clusters.
bool needsOneLaunch(const Instruction& instruction);

/// Whether it gives the same integer wherever a thread runs it, given the same registers.
bool isRepeatable(const Instruction& instruction);

/// Whether it is an `ld.param` of what a call gave back, and not of the function's own parameters.
bool readsResultOfCall(const Function& function, const Instruction& instruction);

/// Whether it reads the multiprocessor's cycle counter.
bool readsClock(const Instruction& instruction);

bool accessesMemory(const Instruction& instruction);

/// The functions that the driver provides, and which keep nothing between calls that is tied to one launch.
bool isDriverFunction(std::string_view name);

} // namespace qs::ptx
