#include "core/ptx/passes/pause_code.hpp"

#include "core/ptx/passes/false_edges.hpp"
#include "core/ptx/passes/runtime_calls.hpp"
#include "core/ptx/passes/saved_state.hpp"
#include "core/ptx/syntax/parser.hpp"
#include "core/ptx/syntax/printer.hpp"

#include <algorithm>
#include <span>

namespace qs::ptx {
namespace {

/// Ends a piece where a false edge begins.
constexpr std::string_view kFalseEdgeMark = "false_edge_mark";

bool copiesAsynchronously(const Function& function) {
    return std::ranges::any_of(function.blocks, [](const BasicBlock& block) {
        return std::ranges::any_of(block.code,
                                   [](const Instruction& each) { return each.opcode.starts_with("cp.async"); });
    });
}

/// Writes the PTX of each piece. In a piece, `ret` goes on with the kernel.
class PauseCode {
public:
    PauseCode(Program& program, const ResumeRegisters& registers, const std::optional<std::string>& clockOffset)
        : state(program), due_(registers.siteOrDue), isResuming_(registers.isResuming),
          mayPause_(program.kernel.addRegister(".pred")), arrived_(program.kernel.addRegister(".b32")),
          clockOffset_(clockOffset) {
        const auto callsOne = [](const auto& entry) { return copiesAsynchronously(entry.second); };
        if (copiesAsynchronously(program.kernel) || std::ranges::any_of(program.functions, callsOne))
            awaitCopies_ = "cp.async.wait_all;";
    }

    [[nodiscard]] static std::string enterBlock() {
        return ".reg .b32 entered; .reg .pred skips;" + partCallText("queuescope_enter_block", {}, {32, "entered"}) +
               "setp.eq.u32 skips, entered, 0; @skips exit;";
    }

    [[nodiscard]] std::string enterThread() const {
        return fmt::format(R"(
            .reg .b32 size, bit; .reg .pred hadEnded;
            mov.u32 {arrived}, %ntid.x; mov.u32 size, %ntid.y; mul.lo.u32 {arrived}, {arrived}, size;
            mov.u32 size, %ntid.z; mul.lo.u32 {arrived}, {arrived}, size;
            and.b32 bit, entered, {mayPauseBit}; setp.ne.u32 {mayPause}, bit, 0;
            and.b32 bit, entered, {resumesBit}; setp.ne.u32 {isResuming}, bit, 0;
            @{isResuming} bra resumes;
            {due}
            ret;
        resumes:
            {site}
            setp.eq.u32 hadEnded, {register}, 0; @hadEnded exit;
        )",
                           fmt::arg("arrived", arrived_), fmt::arg("mayPause", mayPause_),
                           fmt::arg("mayPauseBit", kBlockMayPause), fmt::arg("resumesBit", kBlockResumes),
                           fmt::arg("isResuming", isResuming_), fmt::arg("register", due_),
                           fmt::arg("due", partCallText("queuescope_due", {}, {32, due_})),
                           fmt::arg("site", partCallText("queuescope_enter_thread", {{32, "entered"}}, {32, due_})));
    }

    [[nodiscard]] std::string saveShared() const {
        return state.hasShared() ? awaitCopies_ + partCallText("queuescope_leave", {}) : "";
    }

    /// See false_edges.hpp. A part's number is never 0, which the assembler cannot know.
    [[nodiscard]] std::string leave() const {
        return saveShared() + fmt::format(R"(
            .reg .b32 number; .reg .pred leaves;
            ld.param.u32 number, [{}+{}]; setp.ne.u32 leaves, number, 0; @leaves exit;
            {};
        )",
                                          kPartParameter, offsetof(Part, number), kFalseEdgeMark);
    }

    std::string restore(const Site& site) {
        return fmt::format(R"(
            .reg .b64 record; .reg .pred isHere;
            @!{isResuming} ret;
            setp.lt.u32 isHere, {register}, {nextSite}; @!isHere ret;
            {find} cvta.to.global.u64 record, record;
            {copy} {clock} {due}
            mov.pred {isResuming}, 0;
            {again}
        )",
                           fmt::arg("isResuming", isResuming_), fmt::arg("register", due_),
                           fmt::arg("nextSite", (std::uint64_t{site.number} + 1) << kSiteShift),
                           fmt::arg("find", partCallText("queuescope_saved_thread", {{32, due_}}, {64, "record"})),
                           fmt::arg("copy", state.threadText(Direction::Restore, site.saved)),
                           fmt::arg("clock", moveClock(site, "sub")),
                           fmt::arg("again", site.staysWithWarp ? followWarp() + save(site) : ""),
                           fmt::arg("due", partCallText("queuescope_due", {}, {32, due_})));
    }

    std::string pause(const Site& site) {
        return ".reg .b64 record;" + (site.guarded ? guard(*site.guarded) : check()) + save(site);
    }

    SavedState state;

private:
    std::string save(const Site& site) {
        return "{" + partCallText("queuescope_pause", {{32, std::to_string(site.number)}}, {64, "record"}) +
               "cvta.to.global.u64 record, record;" + moveClock(site, "add") +
               state.threadText(Direction::Save, site.saved) + leave() + "}";
    }

    /// It falls through to pause.
    [[nodiscard]] std::string followWarp() const {
        return fmt::format(R"(
            .reg .b32 paused; .reg .pred pauses;
            {} setp.ne.and.u32 pauses, paused, 0, {}; @!pauses ret;
        )",
                           partCallText("queuescope_warp_seems_pausing", {}, {32, "paused"}), mayPause_);
    }

    [[nodiscard]] std::string moveClock(const Site& site, std::string_view operation) const {
        if (!clockOffset_ || !site.saved.contains(*clockOffset_))
            return "";
        return fmt::format(".reg .b64 cycles; mov.u64 cycles, %clock64; {0}.u64 {1}, {1}, cycles;", operation,
                           *clockOffset_);
    }

    /// It falls through to pause.
    [[nodiscard]] std::string check() const {
        return fmt::format(R"(
            .reg .b32 late; .reg .pred pauses;
            mov.u32 late, %globaltimer_lo; sub.s32 late, late, {};
            setp.ge.and.s32 pauses, late, 0, {}; @!pauses ret;
        )",
                           due_, mayPause_);
    }

    /// Each guard first sees cheaply that no thread is missing. A missing one has either ended or paused, and only
    /// then does the guard look in memory. It falls through to pause.
    [[nodiscard]] std::string guard(const Instruction& guarded) const {
        const std::string start = ".reg .b32 here, paused; .reg .pred isWhole, pauses, always; mov.pred always, 1;";
        if (collectiveOf(guarded) == Collective::Barrier) {
            const bool isAligned = guarded.root() == "bar" || guarded.has(".aligned");
            return start + fmt::format(R"(
                {0}.red.popc.u32 here, {1}, always; setp.eq.u32 isWhole, here, {2}; @isWhole ret;
                mov.u32 {2}, here;
                {3} setp.ne.u32 pauses, paused, 0; {0}.red.or.pred pauses, {1}, pauses; @!pauses ret;
            )",
                                       isAligned ? "bar" : "barrier",
                                       textOf(guarded.operands[guarded.has(".red") ? 1 : 0]), arrived_,
                                       partCallText("queuescope_block_paused", {}, {32, "paused"}));
        }
        if (collectiveOf(guarded) == Collective::Lockstep)
            return start + fmt::format(R"(
                activemask.b32 here; setp.eq.s32 isWhole, here, -1; @isWhole ret;
                {} setp.ne.and.u32 pauses, paused, 0, {}; @!pauses ret;
            )",
                                       partCallText("queuescope_warp_pausing", {}, {32, "paused"}), mayPause_);
        return start + fmt::format(R"(
            vote.sync.ballot.b32 here, always, {0}; setp.eq.b32 isWhole, here, {0}; @isWhole ret;
            {1} and.b32 paused, paused, {0}; setp.ne.u32 pauses, paused, 0;
            vote.sync.any.pred pauses, pauses, {0}; @!pauses ret;
        )",
                                   memberMaskOf(guarded), partCallText("queuescope_lanes_paused", {}, {32, "paused"}));
    }

    std::string due_;
    std::string isResuming_;
    std::string mayPause_;
    std::string arrived_; ///< How many threads came to the last barrier.
    std::optional<std::string> clockOffset_;
    std::string awaitCopies_;
};

/// Puts a piece in place of an instruction. Its false edge leads to `target`, or with none goes on with the kernel.
void put(Function& kernel, Position at, const std::string& text, const std::optional<BasicBlock>& falseEdge = {}) {
    const std::size_t first = kernel.blocks.size();
    kernel.splice(at.block, at.index, parseFragment(text, fmt::format("p{}", first)));
    for (BasicBlock& block : std::span(kernel.blocks).subspan(first))
        if (!block.code.empty() && block.code.back().opcode == kFalseEdgeMark)
            block = falseEdge ? *falseEdge : BasicBlock{.end = block.end};
}

void append(Function& kernel, BlockId block, const std::string& text, const std::optional<BasicBlock>& falseEdge = {}) {
    kernel.blocks[block].code.emplace_back();
    put(kernel, {block, kernel.blocks[block].code.size() - 1}, text, falseEdge);
}

/// A thread that ends must save the block's shared memory too, if others have paused.
void addLeaving(Function& kernel, const PauseCode& code, const FalseEdges& falseEdges) {
    const ControlFlow flow(kernel);
    std::vector<Edge> earlyExits;
    std::vector<BlockId> ends;
    for (const BlockId block : flow.order()) {
        const Terminator& end = kernel.blocks[block].end;
        const auto isBareExit = [&](BlockId each) {
            return kernel.blocks[each].code.empty() && kernel.blocks[each].end.kind == Terminator::Kind::Exit;
        };
        if (end.kind == Terminator::Kind::Exit && !isBareExit(block))
            ends.push_back(block);
        for (const BlockId target : std::set(end.targets.begin(), end.targets.end()))
            if (isBareExit(target))
                earlyExits.push_back({block, target});
    }
    std::vector<std::pair<BlockId, std::optional<BasicBlock>>> leaving;
    for (const Edge exit : earlyExits) {
        const std::vector<BlockId>& targets = kernel.blocks[exit.from].end.targets;
        const BlockId other = targets.front() == exit.to ? targets.back() : targets.front();
        const BasicBlock falseEdge = falseEdges.edgeTo(falseEdges.afterLoopsOf(exit.from).value_or(other));
        leaving.emplace_back(kernel.addBlockBefore(exit.to, {exit.from}), falseEdge);
    }
    for (const auto& [block, falseEdge] : leaving)
        append(kernel, block, code.leave(), falseEdge);
    for (const BlockId block : ends)
        append(kernel, block, code.saveShared());
}

} // namespace

std::optional<SavedLayout> addPauseCode(Program& program, const std::vector<Site>& sites, const Hoisted& hoisted,
                                        const ResumeRegisters& registers,
                                        const std::optional<std::string>& clockOffset) {
    Function& kernel = program.kernel;
    PauseCode code(program, registers, clockOffset);
    std::vector<Position> marks;
    for (BlockId block = 0; block < kernel.blocks.size(); ++block)
        for (std::size_t index = 0; index < kernel.blocks[block].code.size(); ++index)
            if (kernel.blocks[block].code[index].opcode.ends_with("_mark"))
                marks.push_back({block, index});

    const FalseEdges falseEdges(kernel, hoisted);
    if (!sites.empty() && code.state.hasShared())
        addLeaving(kernel, code, falseEdges);
    // A piece splits its block, so the last goes in first.
    for (auto at = marks.rbegin(); at != marks.rend(); ++at) {
        const Instruction mark = kernel.blocks[at->block].code[at->index];
        const Site& site = sites.at(std::stoul(std::string(mark.word(0))));
        const std::optional<BlockId> after = falseEdges.afterLoopsOf(at->block);
        put(kernel, *at, mark.opcode == kRestoreMark ? code.restore(site) : code.pause(site),
            after ? std::optional(falseEdges.edgeTo(*after)) : std::nullopt);
    }
    kernel.blocks[0].code.emplace(kernel.blocks[0].code.begin());
    put(kernel, {}, PauseCode::enterBlock() + (sites.empty() ? "" : code.enterThread()));

    linkRuntime(program, code.state.layout(), sites.empty() ? "" : code.state.sharedText());
    return sites.empty() ? std::nullopt : std::optional(code.state.layout());
}

} // namespace qs::ptx
