#include "core/gpu/ptx/block_use.hpp"

#include "core/ptx/syntax/lexer.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <utility>

namespace qs {
namespace {

using Kind = SplitObstacle::Kind;
using Read = BlockUses::Read;
using Words = std::set<std::string_view>;

/// Never destroyed: a program's thread may load a module while the process exits.
const Words& wordsOf(std::string_view list) {
    const std::vector<std::string_view> words = ptx::tokensOf(list);
    return *new Words(words.begin(), words.end());
}

// Lists of what is allowed, so that whatever a later PTX adds is left alone.

/// They neither know of the grid nor read memory that another block can write.
const Words& kLocalInstructions = wordsOf(
    "abs activemask add addc alloca and bar barrier bfe bfi bfind bmsk bra brev brkpt brx call clz cnot copysign cos "
    "createpolicy cvt cvta div dp2a dp4a elect ex2 exit fence fma fns isspacep istypep ldmatrix lg2 lop3 mad mad24 "
    "madc "
    "match max membar min mma mov movmatrix mul mul24 nanosleep neg not or pmevent popc prefetch prefetchu prmt rcp "
    "red "
    "redux rem ret rsqrt sad selp set setp shf shfl shl shr sin slct sqrt st stackrestore stacksave stmatrix sub subc "
    "suq sured sust szext tanh testp trap txq vabsdiff vabsdiff2 vabsdiff4 vadd vadd2 vadd4 vavrg2 vavrg4 vmad vmax "
    "vmax2 "
    "vmax4 vmin vmin2 vmin4 vote vset vset2 vset4 vshl vshr vsub vsub2 vsub4 xor");
const Words& kReadingInstructions = wordsOf("atom cp ld ldu mbarrier suld tex tld4 wmma");
const Words& kHeaderDirectives = wordsOf(".maxnctapersm .maxnreg .maxntid .minnctapersm .noreturn .pragma .reqntid");
const Words& kBodyDirectives = wordsOf(".branchtargets .callprototype .calltargets .local .param .pragma .reg .shared");
const Words& kDriverFunctions = wordsOf("__assertfail free malloc vprintf");
const Words& kGridRegisters = wordsOf("%ctaid.x %ctaid.y %ctaid.z %nctaid.x %nctaid.y %nctaid.z");

/// "ld" of "ld.global.u32", and ".reg" of ".reg.b32".
std::string_view rootOf(std::string_view word) {
    return word.substr(0, word.find('.', 1));
}

bool contains(std::string_view word, std::string_view part) {
    return word.find(part) != std::string_view::npos;
}

bool isOfWholeGrid(std::string_view word) {
    if (word.starts_with('%'))
        return contains(word, "cluster") || word.starts_with("%envreg") || word == "%gridid" ||
               word == "%current_graph_exec";
    return contains(word, "cluster") || word.starts_with("griddepcontrol");
}

Read readOf(PtxTokens instruction, PtxTokens body) {
    const std::string_view root = rootOf(instruction.front());
    const auto has = [&](std::string_view modifier) { return contains(instruction.front(), modifier); };
    const bool isOwnMemory = std::ranges::any_of(std::array{".param", ".const", ".local", ".shared"}, has);
    if (!kReadingInstructions.contains(root) || (isOwnMemory && root != "cp"))
        return Read::None;
    // Counting is no waiting: compilers write an atomic's result into a register even where nothing reads that.
    if (root == "atom")
        return instruction.size() > 1 && instruction[1].starts_with('%') &&
                       std::ranges::count(body, instruction[1]) == 1
                   ? Read::None
                   : Read::Fresh;
    if (root == "ldu" || root == "tex" || root == "tld4" || has(".nc."))
        return Read::Fixed;
    const bool isFresh = std::ranges::any_of(std::array{".volatile", ".relaxed", ".acquire", ".cv.", ".cg."}, has);
    return (root == "ld" && isFresh) || root == "suld" ? Read::Fresh : Read::Plain;
}

/// A split launch holds its thread, which could then not set a flag that later blocks read.
bool mayHearHost(std::string_view instruction, Read read) {
    const auto has = [&](std::string_view modifier) { return contains(instruction, modifier); };
    return read == Read::Fresh && std::ranges::any_of(std::array{".volatile", ".sys", ".cv."}, has);
}

/// The twin's registers are 32 bits wide, where the real ones can also be read as 16 bits or as a vector.
bool readsWholeRegister(std::string_view instruction) {
    const std::string_view root = rootOf(instruction);
    return (root == "mov" || root == "cvt") && instruction.ends_with("32") && !contains(instruction, ".v");
}

/// The name after what is returned, or the register that holds an address.
std::string_view calleeOf(PtxTokens call) {
    auto from = call.begin() + 1;
    if (from != call.end() && *from == "(")
        from = std::find(from, call.end(), ")");
    const auto name = std::find_if(from, call.end(), ptx::isWord);
    return name != call.end() ? *name : "";
}

std::optional<SplitObstacle> obstacleIn(const PtxStatement& statement) {
    const std::string_view first = statement.tokens.front();
    const std::string_view root = rootOf(first);
    if (statement.kind == PtxStatement::Kind::Label || kBodyDirectives.contains(root))
        return std::nullopt;
    if (root == ".global" || root == ".const")
        return SplitObstacle{Kind::OwnVariable, std::string(textOf(statement.tokens))};
    for (const std::string_view token : statement.tokens) {
        const bool isName = token.data() != first.data() && !token.starts_with('%') && !token.starts_with('.');
        if (!isName && isOfWholeGrid(token))
            return SplitObstacle{Kind::WholeGrid, std::string(token)};
        const bool namesGrid = rootOf(token) == "%ctaid" || rootOf(token) == "%nctaid";
        if (namesGrid && !(isGridRegister(token) && readsWholeRegister(first)))
            return SplitObstacle{Kind::NotUnderstood, std::string(textOf(statement.tokens))};
    }
    if (!kLocalInstructions.contains(root) && !kReadingInstructions.contains(root))
        return SplitObstacle{Kind::NotUnderstood, std::string(first)};
    return std::nullopt;
}

BlockUses::Own ownUseOf(const PtxFunction& function) {
    BlockUses::Own own;
    own.isDefined = !function.body.empty();
    for (const std::string_view token : function.directives)
        if (token.starts_with('.') && !kHeaderDirectives.contains(token))
            own.obstacle = {isOfWholeGrid(token) ? Kind::WholeGrid : Kind::NotUnderstood, std::string(token)};

    // Every statement of a loop lies between some branch and a label before it. Inline assembly can use one label
    // twice, so the first counts.
    std::map<std::string_view, std::size_t> labels;
    std::map<Read, std::size_t> lastReads;
    for (std::size_t index = 0; index < function.statements.size(); ++index) {
        const PtxStatement& statement = function.statements[index];
        const std::string_view first = statement.tokens.front();
        own.obstacle = own.obstacle ? own.obstacle : obstacleIn(statement);
        if (statement.kind == PtxStatement::Kind::Label)
            labels.try_emplace(first, index);
        if (statement.kind != PtxStatement::Kind::Instruction)
            continue;
        own.readsIndex |= std::ranges::any_of(statement.tokens, isGridRegister);
        own.hasFence |= rootOf(first) == "membar" || rootOf(first) == "fence";
        const Read read = readOf(statement.tokens, function.body);
        own.read = std::max(own.read, read);
        if (!own.obstacle && mayHearHost(first, read))
            own.obstacle = {Kind::WaitsForBlocks, ""};
        lastReads[read] = index;
        if (rootOf(first) == "call")
            own.callees.push_back(calleeOf(statement.tokens));
        const auto label = rootOf(first) == "bra" ? labels.find(statement.tokens.back()) : labels.end();
        for (const auto& [kind, at] : lastReads)
            if (rootOf(first) == "brx" || (label != labels.end() && at > label->second))
                own.readInLoop = std::max(own.readInLoop, kind);
    }
    return own;
}

} // namespace

bool isGridRegister(std::string_view token) {
    return token.starts_with('%') && kGridRegisters.contains(token);
}

BlockUses::BlockUses(const PtxModule& module) {
    for (const PtxFunction& function : module.functions)
        if (!function.isKernel && !functions_[function.name].isDefined)
            functions_[function.name] = ownUseOf(function);
}

BlockUse BlockUses::of(const PtxFunction& kernel) const {
    const Own own = ownUseOf(kernel);
    BlockUse use{own.obstacle};
    Read inLoop = own.readInLoop;
    bool hasFence = own.hasFence;
    Words reached;
    bool reachedAll = false;
    for (std::vector<std::string_view> pending = own.callees; !pending.empty() && !use.obstacle;) {
        const std::string_view name = pending.back();
        pending.pop_back();
        const auto known = functions_.find(name);
        // A call through a pointer can reach any function.
        if (known == functions_.end() && !std::exchange(reachedAll, true))
            for (const auto& [other, itsUse] : functions_)
                pending.push_back(other);
        if (known == functions_.end() || !reached.insert(name).second)
            continue;
        const Own& callee = known->second;
        if (!callee.isDefined && !kDriverFunctions.contains(name))
            use.obstacle = {Kind::OutsideCall, std::string(name)};
        else if (callee.readsIndex)
            use.obstacle = {Kind::IndexInFunction, std::string(name)};
        else
            use.obstacle = callee.obstacle;
        // It may be called in a loop, or by itself.
        inLoop = std::max(inLoop, name == "malloc" ? Read::Plain : callee.read);
        hasFence |= callee.hasFence;
        pending.insert(pending.end(), callee.callees.begin(), callee.callees.end());
    }
    // After a fence, any read sees what others wrote.
    if (!use.obstacle && (inLoop == Read::Fresh || (hasFence && inLoop != Read::None)))
        use.obstacle = {Kind::WaitsForBlocks, ""};
    use.mayWait = use.obstacle || inLoop >= Read::Plain;
    return use;
}

} // namespace qs
