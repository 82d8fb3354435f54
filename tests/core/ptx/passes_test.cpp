#include "core/ptx/passes/funnel.hpp"
#include "core/ptx/passes/gather.hpp"
#include "core/ptx/passes/hoist.hpp"
#include "core/ptx/passes/keep_rounding.hpp"
#include "core/ptx/passes/relink.hpp"
#include "core/ptx/passes/space_checks.hpp"
#include "core/ptx/passes/split_at_collectives.hpp"
#include "core/ptx/passes/steady_clock.hpp"
#include "core/ptx/passes/strip_mine.hpp"
#include "core/ptx/passes/unroll.hpp"
#include "tests/core/ptx/integer_machine.hpp"
#include "tests/core/ptx/sample.hpp"

namespace qs::ptx::sample {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::string comparingLoop(const std::string& comparison, int step, bool comparesFirst) {
    const std::string add = fmt::format("add.s32 %r1, %r1, {};", step);
    const std::string test = "setp." + comparison + " %p1, %r1, %r2;";
    return "L: mad.lo.s32 %r3, %r3, 31, %r1;" + (comparesFirst ? test + add : add + test) + "@%p1 bra L;";
}

void expectSameAfterReshaping(const std::string& body, std::uint32_t start, std::uint32_t bound) {
    const Kernel kernel(body);
    const ControlFlow flow(kernel.function);
    Function stripped = kernel.function;
    stripMine(stripped, flow, flow.loops()[0], asCounted(kernel.function, flow, flow.loops()[0]).value(), 16);
    Function unrolled = kernel.function;
    unroll(unrolled, flow.loops()[0], 5);
    const Values inputs{{"%_k_0_r1", start}, {"%_k_0_r2", bound}};
    const Values wanted = runIntegers(kernel.function, inputs);
    for (const Function* reshaped : {&stripped, &unrolled})
        for (const char* name : {"%_k_0_r1", "%_k_0_r3"})
            ASSERT_EQ(runIntegers(*reshaped, inputs).at(name), wanted.at(name)) << body << start << " to " << bound;
}

TEST(PtxLoops, StripMiningAndUnrollingKeepEveryTurn) {
    const std::vector<std::pair<std::string, int>> forms{{"lt.s32", 1},  {"le.s32", 3},  {"lt.u32", 2},
                                                         {"gt.s32", -2}, {"ge.u32", -1}, {"ne.s32", -4}};
    for (const auto& [comparison, step] : forms)
        for (const std::uint32_t start : {200U, 0x7ffffe00U, 0xfffffe00U})
            for (const int turns : {1, 15, 16, 17, 18, 33, 34})
                for (const bool comparesFirst : {false, true})
                    expectSameAfterReshaping(comparingLoop(comparison, step, comparesFirst), start,
                                             start + static_cast<std::uint32_t>(turns * step));
    expectSameAfterReshaping(comparingLoop("lt.s32", 1, false), 900, 5);
}

TEST(PtxLoops, EachKindIsSpacedItsOwnWay) {
    const auto spaced = [](const std::string& body) {
        Kernel kernel(body);
        const UncheckedLoops loops = spaceChecks(kernel.function, BlockSet(100, true), 64);
        return std::tuple(loops.brief.size(), loops.strips.size(), countOf(plainText(kernel.function), "not|mul"));
    };
    const std::string carried = "add.f32 %f1, %f1, %f2; mul.f32 %f1, %f1, %f3;";
    EXPECT_THAT(spaced(countedLoop("not.b32 %r1, %r1;", "10")), testing::FieldsAre(1, 0, 1));
    EXPECT_THAT(spaced(countedLoop("not.b32 %r1, %r1;", "%r2")), testing::FieldsAre(0, 1, 1));
    EXPECT_THAT(spaced(loopAround("not.b32 %r1, %r1;")), testing::FieldsAre(0, 0, 16));
    EXPECT_THAT(spaced(countedLoop(carried, "%r2")), testing::FieldsAre(0, 1, 1));
}

TEST(PtxFunnel, LeadsBothWaysOfAnOrThroughOneBlock) {
    Kernel kernel("mov.u32 %r3, 1; setp.ne.u32 %p1, %r1, 0; @%p1 bra T; setp.eq.u32 %p2, %r2, 0; @%p2 bra E;"
                  "T: add.s32 %r3, %r3, 10; E: add.s32 %r3, %r3, 100;");
    const Function before = kernel.function;
    const std::optional<BlockId> mouth = funnel(kernel.function, ControlFlow(before), 0, kernel.blockWith(", 10;"));
    ASSERT_TRUE(mouth);
    EXPECT_TRUE(ControlFlow(kernel.function).dominates(*mouth, kernel.blockWith(", 100;")));
    for (const unsigned way : {0U, 1U, 2U, 3U}) {
        const Values inputs{{"%_k_0_r1", way & 1U}, {"%_k_0_r2", way & 2U}};
        EXPECT_EQ(runIntegers(kernel.function, inputs).at("%_k_0_r3"), runIntegers(before, inputs).at("%_k_0_r3"));
    }
}

TEST(PtxInlining, PassesPiecesOfAParameterAndStopsAtARecursion) {
    const std::string callee = ".func (.param .b32 result) f(.param .b32 argument) { .reg .b32 %r<3>;"
                               "ld.param.s8 %r1, [argument+1]; ld.param.u16 %r2, [argument+2]; add.s32 %r1, %r1, %r2;"
                               "st.param.b16 [result+2], %r1; ret; }";
    const Kernel kernel(callOf("f"), callee);
    Program program = gather(kernel.module, "k");
    inlineCalls(program.kernel, program.functions, [](const std::string&) { return true; });
    EXPECT_EQ(runIntegers(program.kernel, {{"%_k_0_r1", 0x0105fe00}}).at("%_k_0_r1"), 0x01030000U);

    const Kernel recursive(callOf("f"), functionOf("f", "@%p1 bra S;" + callOf("f") + "S:"));
    program = gather(recursive.module, "k");
    EXPECT_THAT(inlineForPausing(program).looping, ElementsAre("f"));
    EXPECT_THAT(calleesOf(program.kernel), ElementsAre("f"));
}

TEST(PtxRelinking, DeviceVariablesBecomeLinksAndConstantsAreDeclared) {
    const Kernel kernel("ld.global.u32 %r1, [total+4]; mov.u64 %rd1, total; ld.const.u32 %r1, [gains];",
                        ".global .u32 total[2]; .global .u32 unused; .const .u32 gains[4]; .const .u32 idle;");
    Program program = gather(kernel.module, "k");
    relinkVariables(kernel.module, program);
    EXPECT_THAT(program.links, ElementsAre(Link{"total"}));
    EXPECT_THAT(program.variables, ElementsAre(testing::Key("gains")));
    EXPECT_THAT(plainText(program.kernel), Not(HasSubstr("total")));
}

TEST(PtxDevirtualising, APointerIsComparedWithEachTablesFunctionOfItsShape) {
    const Kernel kernel("ld.global.u64 %rd1, [%rd0];" + callOf("%rd1"),
                        functionOf("f", "") + functionOf("g", "") + functionOf("direct", "") +
                            ".func other() { ret; } .global .u64 table[4] = {0, g, other, f};");
    const Program program = gather(kernel.module, "k");
    EXPECT_THAT(calleesOf(program.kernel), ElementsAre("f", "g"));
    EXPECT_THAT(program.links, ElementsAre(Link{"table", 24}, Link{"table", 8}));
}

TEST(PtxRounding, AFusedProductFollowsItsAdditionAndAnUnfusedOneIsPinned) {
    const auto settled = [](const std::string& body) {
        Kernel kernel(body, functionOf("f", ""));
        SettledProducts products;
        settleProducts(kernel.function, {}, products);
        return plainText(kernel.function);
    };
    const std::string sum = "add.f32 %f4, %f1, %f4;";
    const std::string repeated = R"(mul\.f32 (\S+), [^;]*; add\.f32 %f4, \1, %f4)";
    EXPECT_EQ(countOf(settled("mul.f32 %f1, %f2, %f3; bar.sync 0;" + sum), repeated), 1);
    EXPECT_EQ(countOf(settled("mul.f32 %f1, %f2, 0f40400000;" + loopAround(sum)), repeated), 1);
    EXPECT_EQ(countOf(settled("mul.f32 %f1, %f2, %f3;" + loopAround(sum)), "mul"), 1);
    EXPECT_THAT(settled("mul.f32 %f1, %f2, %f3;" + callOf("f") + sum), HasSubstr("mul.rn.f32 %f1"));
    EXPECT_THAT(settled("div.full.f32 %f1, %f2, %f3;" + callOf("f", "%f1")),
                HasSubstr("mul.rn.f32 %f1, %f1, 0f3F800000"));
}

TEST(PtxGuards, OneServesARunUnlessLanesCouldMeetInTheMiddleOfIt) {
    const auto guards = [](const std::string& body) {
        Kernel kernel(body);
        return splitAtCollectives(kernel.function).size();
    };
    const std::string shuffle = "shfl.sync.down.b32 %r1, %r1, 1, 31, -1;";
    EXPECT_EQ(guards(shuffle + "mov.u32 %r2, -1; shfl.sync.down.b32 %r1, %r1, 1, 31, %r2;"), 1U);
    EXPECT_EQ(guards("@%p1 bra S;" + shuffle + shuffle + "ret; S:" + shuffle), 3U);
    EXPECT_EQ(guards(shuffle + "shfl.sync.down.b32 %r1, %r1, 1, 31, 15;"), 2U);
    EXPECT_EQ(guards("bar.sync 0; ld.volatile.shared.u32 %r1, [%r1]; bar.sync 0;"), 2U);
}

TEST(PtxClock, EachReadingGetsTheOffset) {
    Kernel kernel("mov.u64 %rd1, %clock64; mov.u32 %r1, %clock;");
    ASSERT_TRUE(steadyClock(kernel.function));
    EXPECT_EQ(countOf(plainText(kernel.function), R"(%clock(64)?;( cvt[^;]*;)? add)"), 2);
    Kernel timeless("mov.u64 %rd1, %globaltimer;");
    EXPECT_FALSE(steadyClock(timeless.function));
}

TEST(PtxRoutes, AResumingThreadReachesEachSiteAndRunsNoCodeOnItsWay) {
    // Every block of the kernel's own counts in %r5.
    const std::string count = "add.s32 %r5, %r5, 1;";
    Kernel kernel("mov.u32 %r6, %tid.x; mad.lo.s32 %r4, %r6, 3, 1;" + count +
                  loopAround(count + "@%p1 bra T;" + count + "@%p2 bra E; T:" + countedLoop(count, "%r4") +
                             "bar.sync 0;" + count + "E: W: .branchtargets A, B; brx.idx %r2, W; A:" + count +
                             "bar.sync 0; B:" + count));
    Placement placement = placeSites(kernel.function, splitAtCollectives(kernel.function), {}, 1);
    ResumeRoutes routes(kernel.function, placement);
    const ResumeRegisters registers = routes.build(hoistRepeatable(kernel.function, routes));
    ASSERT_EQ(placement.sites.size(), 4U);
    for (const Site& site : placement.sites) {
        const Values reached = runIntegers(
            kernel.function,
            {{"%_k_0_r5", 0}, {registers.isResuming, 1}, {registers.siteOrDue, site.number << kSiteShift | 9U}},
            site.resume);
        EXPECT_EQ(reached.at("%_k_0_r5"), 0U);
        EXPECT_EQ(reached.at("%_k_0_r4"), 1U) << "It is worked out again.";
        EXPECT_THAT(site.saved, testing::AllOf(testing::Contains("%_k_0_r5"), Not(testing::Contains("%_k_0_r4"))));
    }
}

} // namespace
} // namespace qs::ptx::sample
