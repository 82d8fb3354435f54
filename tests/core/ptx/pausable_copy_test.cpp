#include "core/ptx/analysis/control_flow.hpp"
#include "tests/core/ptx/sample.hpp"

namespace qs::ptx::sample {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using Reason = Refusal::Reason;

const std::string kBusy = "mad.lo.s32 %r1, %r1, %r1, 3;";

/// Each check reads the low half of the timer.
std::ptrdiff_t checksIn(const PausableCopy& copy) {
    return countOf(copy.ptx, "%globaltimer_lo");
}

TEST(PausableCopy, HoldsOnlyWhatItsKernelNeedsAndNoSharedMemoryOfItsOwn) {
    const PausableCopy copy =
        copyOf(loopAround(callOf("used") + callOf("used")),
               functionOf("used", "") + functionOf("idle", "") + ".entry other() { ret; } .shared .u32 spare;");
    EXPECT_THAT(copy.ptx, testing::AllOf(HasSubstr("used("), Not(HasSubstr("idle")), Not(HasSubstr("other")),
                                         Not(HasSubstr(".shared"))));
    EXPECT_THAT(copy.parameters, ElementsAre(std::pair(0, 8), std::pair(8, 4), std::pair(16, sizeof(Part))));
    EXPECT_TRUE(copy.saved);
    EXPECT_FALSE(copyOf(kBusy).saved);
}

TEST(PausableCopy, TakesWindowsOnlyIfNothingCouldSeeTheLaunchedGrid) {
    const std::string readsIndex = "mov.u32 %r1, %ctaid.y;";
    EXPECT_TRUE(copyOf(readsIndex + "mov.u32 %r2, %nctaid.x;").takesWindows);
    EXPECT_TRUE(copyOf(callOf("once"), functionOf("once", readsIndex)).takesWindows);
    EXPECT_FALSE(copyOf(callOf("twice") + callOf("twice"), functionOf("twice", readsIndex)).takesWindows);
    EXPECT_FALSE(copyOf("cvt.u64.u32 %rd1, %ctaid.x;").takesWindows);
    EXPECT_FALSE(copyOf("novel;").takesWindows);
    EXPECT_FALSE(
        copyOf(callOf("__assertfail"), ".extern .func (.param .b32 r) __assertfail(.param .b32 a);").takesWindows);
}

TEST(PausableCopy, AnyVersionOfPtxWillDo) {
    for (const auto& [version, written] : {std::pair{"4.2", "6.3"}, {"9.1", "9.1"}, {"14.10", "14.10"}}) {
        const std::string text = std::regex_replace(moduleText(loopAround(kBusy)), std::regex("8\\.0"), version);
        EXPECT_THAT(pausableCopyOf(Module(text), "k").ptx,
                    testing::StartsWith(std::string(".version ") + written + "\n"));
    }
}

TEST(PausableCopy, SaysWhyThereIsNone) {
    EXPECT_EQ(refusalOf("mov.u32 %r1, %cluster_ctarank;"), Reason::NeedsOneLaunch);
    EXPECT_EQ(refusalOf("barrier.cluster.arrive;"), Reason::NeedsOneLaunch);
    EXPECT_EQ(refusalOf("mov.u64 %rd1, %gridid;"), Reason::NeedsOneLaunch);
    EXPECT_EQ(refusalOf(callOf("far"), ".extern .func (.param .b32 r) far(.param .b32 a);"), Reason::OutsideCall);
    EXPECT_EQ(refusalOf("mov.u64 %rd1, f;" + callOf("%rd1"), functionOf("f", "")), Reason::FunctionPointer);
    EXPECT_EQ(refusalOf("mov.u64 %rd1, picture;", ".global .texref picture;"), Reason::TextureReference);
    EXPECT_EQ(refusalOf("bra nowhere;"), Reason::NotUnderstood);
    EXPECT_EQ(refusalOf("mul.f32 %r1, %f1, 0f40400000;" + callOf("f"), functionOf("f", "add.f32 %r1, %r1, %r2;")),
              Reason::Rounding);
    EXPECT_EQ(refusalOf("novel; L: ld.volatile.global.u32 %r1, [%rd0]; setp.eq.u32 %p1, %r1, 0; @%p1 bra L;"),
              Reason::WaitsUnpausably);
    const std::string crowded = ".version 8.0 .target sm_90 .address_size 64 .entry k(.param .b8 table[4080]) { ret; }";
    EXPECT_THROW(pausableCopyOf(Module(crowded), "k"), Refusal);
}

TEST(PausableCopy, HasTheAssemblerCheckEachProductThatItLeavesUnfused) {
    const std::string sum = "add.f32 %f4, %f1, %f4;";
    const std::string store = "st.global.f32 [%rd0], %f1;";
    const std::string other = ".entry other() { brkpt; }";
    EXPECT_FALSE(copyOf("mul.f32 %f1, %f2, %f3;" + sum).roundingCheck);
    EXPECT_FALSE(copyOf("mul.f32 %f1, %f2, %f3;" + store).roundingCheck);

    const PausableCopy shared = copyOf("mul.ftz.f32 %f1, %f2, %f3; add.ftz.f32 %f4, %f1, %f4;" + store, other);
    EXPECT_THAT(shared.ptx, HasSubstr("mul.rn.ftz.f32"));
    EXPECT_THAT(shared.roundingCheck.value().asWritten,
                testing::AllOf(HasSubstr("mul.ftz.f32 %f1"), Not(HasSubstr("brkpt"))));
    EXPECT_THAT(shared.roundingCheck.value().unfused, HasSubstr("mul.rn.ftz.f32 %f1"));
    EXPECT_THAT(copyOf("ex2.approx.f32 %f1, %f2;" + sum + store).roundingCheck.value().unfused,
                HasSubstr("%f2; mul.rn.f32 %f1, %f1, 0f3F800000;"));

    const std::string carried = "add.f32 %f1, %f1, %f2; mul.f32 %f1, %f1, %f3;";
    EXPECT_TRUE(copyOf(countedLoop(carried, "300")).roundingCheck);
    EXPECT_FALSE(copyOf(countedLoop(carried, "%r2")).roundingCheck);
}

TEST(PausableCopy, LineNumbersAreLeftOutOfTheRoundingCheck) {
    const PausableCopy copy = copyOf("\n.local .b32 kept\n; mul.f32 %f1, %f2, %f3;\n\t.loc\t1 20 5\n"
                                     "add.f32 %f4, %f1, %f4; st.global.f32 [%rd0], %f1;");
    EXPECT_THAT(copy.roundingCheck.value().asWritten, testing::AllOf(Not(HasSubstr("20 5")), HasSubstr("kept")));
}

TEST(PausableCopy, RivalProductsThatMeetAcrossAPauseAreRefused) {
    const std::string sums = "add.f32 %f5, %f1, %f4; add.f32 %f6, %f4, %f1;";
    const std::string first = "mul.f32 %f1, %f2, %f3;";
    const std::string second = "mul.f32 %f4, %f2, %f2;";
    EXPECT_EQ(refusalOf(first + "bar.sync 0;" + second + sums), Reason::Rounding);
    EXPECT_NO_THROW(copyOf(first + second + sums));
}

TEST(PausableCopy, ALoopThatOnlyPassesTimeSleepsAndIsNotUnrolled) {
    const std::string timed = "mov.u32 %r1, %clock; sub.u32 %r3, %r1, %r2; setp.lt.u32 %p1, %r3, 9999; @%p1 bra L;";
    const PausableCopy delay = copyOf("L: " + timed);
    EXPECT_EQ(countOf(delay.ptx, "nanosleep"), 1);
    EXPECT_EQ(countOf(delay.ptx, "9999"), 1);
    // How often this one turns is its result.
    EXPECT_EQ(countOf(copyOf("L: add.u32 %r4, %r4, 1;" + timed).ptx, "nanosleep"), 0);
}

TEST(PausableCopy, ADebugBuildMayCallTheDriver) {
    std::string text = moduleText(callOf("malloc"), ".extern .func (.param .b32 r) malloc(.param .b32 a);");
    text.insert(text.find(".address_size"), ", debug ");
    EXPECT_THAT(pausableCopyOf(Module(text), "k").ptx, HasSubstr("malloc"));
}

TEST(PausableCopy, NeverPausesWhereStateIsHiddenButDoesElsewhere) {
    struct Case {
        std::string hazard;
        std::string what;
        std::ptrdiff_t checks; ///< Of the loops before, around and after it.
    };
    const std::vector<Case> cases{{"wgmma.fence.sync.aligned;", "wgmma.fence.sync.aligned", 2},
                                  {"cp.async.bulk.commit_group;", "cp.async.bulk.commit_group", 2},
                                  {"bar.arrive 1, 64;", "bar.arrive", 2},
                                  {"novel.b32 %r1;", "novel.b32", 1},
                                  {"mov.u32 %r1, %novel;", "%novel", 1},
                                  {"mov.u32 %r1, %smid;", "%smid", 1}};
    for (const Case& each : cases) {
        const auto with = [&](const std::string& barrier) {
            return copyOf(fmt::format("{1}{0}{2}{0}{3}", barrier, loopAround(kBusy, "A"), loopAround(each.hazard, "B"),
                                      loopAround(kBusy, "C")));
        };
        EXPECT_EQ(checksIn(with("bar.sync 0;")), each.checks) << each.hazard;
        EXPECT_THAT(with("bar.sync 0;").unpausable, ElementsAre(Unpausable{Unpausable::Kind::HiddenState, each.what}));
        EXPECT_EQ(checksIn(with("")), 0) << "With no barrier, another thread could be there. " << each.hazard;
    }
    EXPECT_THAT(copyOf(loopAround(kBusy) + "mov.u32 %r1, %smid; st.global.u32 [%rd0], %r1;").unpausable, IsEmpty());
    EXPECT_THAT(copyOf(loopAround("addc.cc.u32 %r1, %r1, %r1;")).unpausable,
                ElementsAre(Unpausable{Unpausable::Kind::HiddenState, "the carry flag"}));
}

TEST(PausableCopy, WaitsForItsOwnAsynchronousCopiesBeforeItPauses) {
    const PausableCopy copy =
        copyOf("cp.async.ca.shared.global [tile], [%rd0], 4;" + loopAround(kBusy), ".shared .u32 tile;");
    EXPECT_THAT(copy.unpausable, IsEmpty());
    EXPECT_EQ(countOf(copy.ptx, "cp.async.wait_all"), countOf(copy.ptx, "call queuescope_leave"));
    EXPECT_EQ(copy.saved->sharedBytes, SavedLayout::kSharedAlignment);
}

TEST(PausableCopy, PausesInACalledFunctionAndNamesARecursion) {
    EXPECT_EQ(checksIn(copyOf(callOf("f") + callOf("f"), functionOf("f", loopAround(kBusy)))), 2);
    EXPECT_THAT(copyOf(callOf("f"), functionOf("f", "@%p1 bra S;" + callOf("f") + "S:")).unpausable,
                ElementsAre(Unpausable{Unpausable::Kind::Call, "f"}));
}

TEST(PausableCopy, EveryPathThatSavesAThreadSeemsToGoOn) {
    // Otherwise the assembler may never let a warp's lanes rejoin, and before Volta the barrier would be wrong.
    const PausableCopy copy =
        copyOf(loopAround(kBusy + "@%p1 ret;") + "st.shared.u32 [tile], %r1; bar.sync 0; brkpt;", ".shared .u32 tile;");
    const Module module(copy.ptx);
    const Function kernel = parseFunction(*module.function("k"), "c");
    const ControlFlow flow(kernel);
    const auto blocksWith = [&](std::string_view opcode) {
        std::vector<BlockId> found = flow.order();
        std::erase_if(found, [&](BlockId block) {
            return std::ranges::none_of(kernel.blocks[block].code,
                                        [&](const Instruction& each) { return each.opcode == opcode; });
        });
        return found;
    };
    const BlockSet goesOn = flow.leadingTo(blocksWith("brkpt"));
    for (const BlockId block : flow.order())
        EXPECT_TRUE(goesOn[block] || kernel.blocks[block].code.empty()) << textOf(kernel.blocks[block].code.front());
    EXPECT_GE(blocksWith("call").size(), 4U);
}

TEST(PausableCopy, HoldsALaneBackForItsWarpOnlyIfNoLaneCouldBeWaitingForIt) {
    // Each save has a trap, for a block that finds no slot.
    const auto savesIn = [](const std::string& body) { return countOf(copyOf(body).ptx, "trap;"); };
    const std::string nest = countedLoop(loopAround(kBusy), "%r2");
    EXPECT_EQ(savesIn(nest), 3);
    EXPECT_EQ(savesIn(countedLoop(loopAround("atom.shared.exch.b32 %r1, [%r5], 1;"), "%r2")), 2);
    EXPECT_EQ(savesIn(nest + loopAround("atom.global.exch.b32 %r1, [%rd0], 1;", "Spin")), 3);
}

TEST(PausableCopy, TellsWaitingFromCountingAndTakingWork) {
    const auto until = [](const std::string& body) { return "L:" + body + "setp.eq.u32 %p1, %r1, 0; @%p1 bra L;"; };
    const std::string poll = "ld.volatile.global.u32 %r1, [%rd0];";
    for (const std::string& waits :
         {until(poll), until("ld.acquire.gpu.u32 %r1, [%rd0];"), until("atom.global.add.u32 %r1, [%rd0], 0;"),
          until("atom.global.cas.b32 %r1, [%rd0], 0, 1;"), until("atom.global.exch.b32 %r1, [%rd0], 1;"),
          until("membar.gl; ld.global.u32 %r1, [%rd0];"),
          until("atom.global.add.u32 %r1, [%rd0], -1; @%p2 atom.global.add.u32 %r2, [%rd0], 1;"),
          until("@%p2 bra S;" + poll + "st.shared.u32 [%r5], %r1; S: bar.sync 0; ld.shared.u32 %r1, [%r5];"),
          until("ld.volatile.global.u32 %r2, [%rd0]; setp.eq.u32 %p2, %r2, 0; @%p2 bra S; mov.u32 %r1, 1; S:"),
          until(callOf("peek") + callOf("peek"))})
        EXPECT_TRUE(copyOf(waits, functionOf("peek", poll)).mayWait) << waits;
    for (const std::string& works :
         {until("atom.global.add.u32 %r1, [%rd0], 1;"), until("atom.global.inc.u32 %r1, [%rd0], 99;"),
          loopAround("atom.global.add.u32 %r1, [%rd0], 1; st.global.u32 [%rd1], %r1;"),
          loopAround(poll + "add.s32 %r1, %r1, 1; st.volatile.global.u32 [%rd0], %r1;"),
          poll + until("shr.u32 %r1, %r1, 1;"), until("ld.volatile.shared.u32 %r1, [%r5];"),
          until("ld.global.u32 %r1, [%rd0];"),
          std::string("L: mov.u32 %r2, %r1; atom.global.cas.b32 %r1, [%rd0], %r2, %r3; setp.ne.u32 %p1, %r1, %r2; @%p1 "
                      "bra L;")})
        EXPECT_FALSE(copyOf(works).mayWait) << works;
}

TEST(PausableCopy, KeepsToTheRegistersThatFitAsManyWarps) {
    EXPECT_EQ(registersAtSameOccupancy(17, 2048), 32U);
    EXPECT_EQ(registersAtSameOccupancy(17, 1024), 64U);
    EXPECT_EQ(registersAtSameOccupancy(64, 2048), 64U);
    EXPECT_EQ(registersAtSameOccupancy(130, 1536), 168U);
    EXPECT_EQ(registersAtSameOccupancy(200, 2048), 255U);
    EXPECT_THAT(copyOf(kBusy, "", {.mostRegisters = 40}).ptx, HasSubstr(".maxnreg 40"));
}

} // namespace
} // namespace qs::ptx::sample
