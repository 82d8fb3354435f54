#include "core/ptx/analysis/instruction_set.hpp"

#include <algorithm>
#include <unordered_set>

namespace qs::ptx {
namespace {

using Words = std::unordered_set<std::string_view>;

/// Never destroyed: a program's thread may launch a kernel while the process exits.
const Words& wordsOf(std::string_view list) {
    const std::vector<std::string_view> words = tokensOf(list);
    return *new Words(words.begin(), words.end());
}

const Words& kWithResult = wordsOf(
    "abs activemask add addc and atom bfe bfi bfind bmsk brev clz cnot copysign cos createpolicy cvt cvta div dp2a "
    "dp4a elect ex2 fma fns isspacep istypep ld ldmatrix ldu lg2 lop3 mad mad24 madc match max min mma mov movmatrix "
    "mul mul24 neg not or popc prmt rcp redux rem rsqrt sad selp set setp shf shfl shl shr sin slct sqrt sub subc "
    "suld suq szext tanh testp tex tld4 txq vabsdiff vabsdiff2 vabsdiff4 vadd vadd2 vadd4 vavrg2 vavrg4 vmad vmax "
    "vmax2 vmax4 vmin vmin2 vmin4 vote vset vset2 vset4 vshl vshr vsub vsub2 vsub4 wmma xor");
const Words& kWithoutResult = wordsOf(".pragma applypriority bar barrier brkpt call cp discard fence griddepcontrol "
                                      "membar nanosleep pmevent prefetch prefetchu red st stmatrix sured sust");
const Words& kOfWarp = wordsOf("elect ldmatrix match mma movmatrix redux shfl stmatrix vote wmma");
const Words& kOfMemory = wordsOf("atom cp ld ldu red st suld sured sust tex tld4");
const Words& kOfIntegers = wordsOf("add and bfe cvt cvta mad max min mov mul neg not or selp setp shl shr sub xor");
const Words& kDriverFunctions = wordsOf("__assertfail free malloc vprintf");

const Words& kFixedRegisters =
    wordsOf("%tid %ntid %ctaid %nctaid %laneid %lanemask_eq %lanemask_le %lanemask_lt %lanemask_ge %lanemask_gt "
            "%nwarpid %nsmid %dynamic_smem_size %total_smem_size");
const Words& kClockRegisters = wordsOf("%clock %clock64 %clock_hi %globaltimer %globaltimer_lo %globaltimer_hi");

bool anySpecialRegister(const Instruction& instruction, const auto& fits) {
    return std::ranges::any_of(instruction.operands, [&](const Operand& operand) {
        return std::ranges::any_of(operand, [&](const std::string& token) {
            return token.starts_with('%') && !isRegister(token) && fits(rootOf(token));
        });
    });
}

bool isBarrier(const Instruction& instruction) {
    return (instruction.root() == "bar" || instruction.root() == "barrier") && !instruction.has(".warp");
}

/// A barrier that is given a number of threads does not let the others go on when one of them exits.
bool countsThreads(const Instruction& barrier) {
    return barrier.has(".arrive") || barrier.operands.size() != (barrier.has(".red") ? 3 : 1);
}

} // namespace

RegisterUse registersOf(const Instruction& instruction) {
    const std::string_view root = instruction.root();
    const bool isKnown = kWithResult.contains(root) || kWithoutResult.contains(root);
    const bool hasResult = kWithResult.contains(root) || (isBarrier(instruction) && instruction.has(".red")) ||
                           (root == "call" && !Call(instruction).results.empty());
    RegisterUse use;
    for (const Operand& operand : instruction.operands) {
        const bool mayBeResult = operand.front() != "[" && (!isKnown || &operand == instruction.operands.data());
        const bool isWritten = mayBeResult && (hasResult || !isKnown);
        for (const std::string_view token : operand) {
            if (!isRegister(token))
                continue;
            const std::string_view name = rootOf(token);
            if (isWritten)
                use.written.push_back(name);
            if (!isWritten || !isKnown || !instruction.predicate.empty() || name != token)
                use.read.push_back(name);
        }
    }
    if (!instruction.predicate.empty())
        use.read.push_back(instruction.predicate);
    if (instruction.has(".cc"))
        use.written.push_back(kCarryFlag);
    if (root == "addc" || root == "subc" || root == "madc" ||
        (instruction.has(".cc") && !instruction.predicate.empty()))
        use.read.push_back(kCarryFlag);
    return use;
}

Collective collectiveOf(const Instruction& instruction) {
    const std::string_view root = instruction.root();
    if (isBarrier(instruction))
        return Collective::Barrier;
    if (root == "bar" || kOfWarp.contains(root))
        return instruction.has(".sync") ? Collective::Warp : Collective::Lockstep;
    const bool assumesLockstep = root == "activemask" || root == "membar" || root == "fence";
    return assumesLockstep || instruction.has(".volatile") ? Collective::Lockstep : Collective::None;
}

std::string memberMaskOf(const Instruction& instruction) {
    if (instruction.has(".aligned") || instruction.operands.empty())
        return "-1";
    std::string mask;
    for (const std::string& token : instruction.operands.back())
        mask += token;
    return mask;
}

HiddenState hiddenStateOf(const Instruction& instruction) {
    const std::string_view root = instruction.root();
    // A pause waits for a thread's own `cp.async` copies, and so knows them. It cannot wait for the other kinds.
    const bool isOtherCopy = root == "cp" && (instruction.has(".bulk") || instruction.has(".mbarrier"));
    if (isOtherCopy || root == "mbarrier" || root == "wgmma" || (isBarrier(instruction) && countsThreads(instruction)))
        return HiddenState::WhileUsed;
    if (!instruction.predicate.empty() && collectiveOf(instruction) >= Collective::Warp)
        return HiddenState::WhileUsed;
    // A parameter's address is one of this launch alone.
    if (root == "alloca" || root == "stacksave" || root == "stackrestore" ||
        (root == "cvta" && instruction.has(".param")))
        return HiddenState::OfThread;
    if (!kWithResult.contains(root) && !kWithoutResult.contains(root))
        return HiddenState::Unknown;
    const auto isUnknown = [](std::string_view name) {
        return !kFixedRegisters.contains(name) && !kClockRegisters.contains(name);
    };
    return anySpecialRegister(instruction, isUnknown) ? HiddenState::OfThread : HiddenState::None;
}

bool needsOneLaunch(const Instruction& instruction) {
    const auto isOfLaunch = [](std::string_view name) {
        return name.find("cluster") != std::string_view::npos || name == "%gridid" || name == "%current_graph_exec";
    };
    // Without clusters, `.shared::cluster` is the block's own shared memory.
    return isOfLaunch(instruction.root()) || instruction.has(".cluster") || instruction.root() == "mapa" ||
           anySpecialRegister(instruction, isOfLaunch);
}

bool isRepeatable(const Instruction& instruction) {
    if (!instruction.predicate.empty() || instruction.has(".cc") || hiddenStateOf(instruction) != HiddenState::None)
        return false;
    if (instruction.root() == "ld")
        return (instruction.has(".param") || instruction.has(".const")) && registersOf(instruction).read.empty();
    // The assembler may fuse floating-point arithmetic with its neighbours, so that stays where it is.
    const bool isFloat =
        instruction.opcode.find(".f") != std::string::npos || instruction.has(".bf16") || instruction.has(".bf16x2");
    return kOfIntegers.contains(instruction.root()) && (!isFloat || instruction.root() == "mov") &&
           !anySpecialRegister(instruction, [](std::string_view name) { return kClockRegisters.contains(name); });
}

bool readsResultOfCall(const Function& function, const Instruction& instruction) {
    const auto isDeclared = [&](const std::string& token) { return function.variables.contains(token); };
    return instruction.has(".param") && !instruction.operands.empty() &&
           std::ranges::any_of(instruction.operands.back(), isDeclared);
}

bool readsClock(const Instruction& instruction) {
    return instruction.root() == "mov" && (instruction.word(1) == "%clock" || instruction.word(1) == "%clock64");
}

bool accessesMemory(const Instruction& instruction) {
    return kOfMemory.contains(instruction.root()) && !instruction.has(".param") && !instruction.has(".const");
}

bool isDriverFunction(std::string_view name) {
    return kDriverFunctions.contains(name);
}

} // namespace qs::ptx
