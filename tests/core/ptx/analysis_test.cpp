#include "core/ptx/analysis/counted_loop.hpp"
#include "core/ptx/analysis/instruction_set.hpp"
#include "core/ptx/analysis/products.hpp"
#include "tests/core/ptx/sample.hpp"

#include <random>

namespace qs::ptx::sample {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// By the definition: with `first` taken out, no path reaches `second`.
bool cutsOff(const Function& function, BlockId first, BlockId second) {
    Function cut = function;
    cut.blocks[first].end = {};
    return first == second || std::ranges::count(reversePostorder(cut), second) == 0;
}

TEST(PtxControlFlow, DominatorsAreWhatTheDefinitionSaysOnRandomGraphs) {
    std::mt19937 random(1);
    for (int round = 0; round < 200; ++round) {
        Function function{.blocks = std::vector<BasicBlock>(2 + random() % 10)};
        const auto anyBlock = [&] { return 1 + random() % (function.blocks.size() - 1); };
        for (BasicBlock& block : function.blocks)
            block.end =
                random() % 3 == 0 ? Terminator::jump(anyBlock()) : Terminator::branch("p", anyBlock(), anyBlock());
        const ControlFlow flow(function);
        for (const BlockId first : flow.order())
            for (const BlockId second : flow.order())
                ASSERT_EQ(flow.dominates(first, second), cutsOff(function, first, second)) << round;
    }
}

TEST(PtxControlFlow, FindsNestedLoopsAndTheBackEdgeOfACycleWithTwoWaysIn) {
    const Kernel nested(loopAround("neg.s32 %r1, %r1;" + countedLoop("not.b32 %r1, %r1;", "%r2")));
    const ControlFlow flow(nested.function);
    ASSERT_EQ(flow.loops().size(), 2U);
    EXPECT_EQ(flow.loopOf(nested.blockWith("not"))->parent, 0U);
    EXPECT_FALSE(flow.loopOf(nested.blockWith("neg"))->isInnermost);

    const ControlFlow tangled(Kernel("@%p1 bra B; A: neg.s32 %r1, %r1; B: not.b32 %r1, %r1; @%p2 bra A;").function);
    EXPECT_THAT(tangled.loops(), IsEmpty());
    EXPECT_EQ(tangled.backEdges().size(), 1U);
}

TEST(PtxLiveness, APredicatedWriteAndTheCarryFlagKeepAValueLive) {
    const Kernel kernel(
        "add.cc.u32 %r3, 1, 2; L: mov.u32 %r1, 1; @%p1 mov.u32 %r2, 2; addc.u32 %r4, %r1, %r2; @%p2 bra L;");
    EXPECT_THAT(Liveness(kernel.function, ControlFlow(kernel.function)).atStartOf(kernel.blockWith("addc")),
                ElementsAre("%_carry", "%_k_0_p1", "%_k_0_p2", "%_k_0_r2"));
}

TEST(PtxInstructions, WhatIsNotListedIsUnknownAndMayReadAndWriteAnyOperand) {
    const Instruction unknown = parseInstructions("novel.b32 %_a, %_b, [%_c];").front();
    EXPECT_EQ(hiddenStateOf(unknown), HiddenState::Unknown);
    EXPECT_THAT(registersOf(unknown).read, ElementsAre("%_a", "%_b", "%_c"));
    EXPECT_THAT(registersOf(unknown).written, ElementsAre("%_a", "%_b"));
    const Instruction shuffle = parseInstructions("shfl.sync.up.b32 %_a|%_p, %_b, 1, 0, %_mask;").front();
    EXPECT_THAT(registersOf(shuffle).written, ElementsAre("%_a", "%_p"));
    EXPECT_EQ(memberMaskOf(shuffle), "%_mask");
}

std::optional<CountedLoop> firstCounted(const Kernel& kernel) {
    const ControlFlow flow(kernel.function);
    return asCounted(kernel.function, flow, flow.loops().front());
}

TEST(PtxCountedLoop, CountsTheTurnsOfEachForm) {
    const std::vector<std::pair<std::string, unsigned>> loops{
        {"mov.u32 %r1, 0; L: add.s32 %r1, %r1, 3; setp.lt.s32 %p1, %r1, 10; @%p1 bra L;", 4},
        {"mov.u32 %r1, 0; L: add.s32 %r1, %r1, 5; setp.le.u32 %p1, %r1, 10; @%p1 bra L;", 3},
        {"mov.u32 %r1, 8; L: add.s32 %r1, %r1, -4; setp.eq.s32 %p1, %r1, 0; @!%p1 bra L;", 2},
        {"mov.u32 %r1, 0; L: setp.gt.s32 %p1, 6, %r1; add.s32 %r2, %r1, 2; mov.u32 %r1, %r2; @%p1 bra L;", 4}};
    for (const auto& [body, turns] : loops)
        EXPECT_EQ(firstCounted(Kernel(body)).value().turns, turns) << body;
}

TEST(PtxCountedLoop, AMovingBoundASecondExitOrAConditionalStepIsNotCounted) {
    EXPECT_FALSE(firstCounted(Kernel(countedLoop("add.s32 %r2, %r2, 1;", "%r2"))));
    EXPECT_FALSE(firstCounted(Kernel(countedLoop("@%p1 ret; not.b32 %r1, %r1;", "%r2"))));
    EXPECT_FALSE(firstCounted(Kernel(countedLoop("@%p1 bra S; add.s32 %r7, %r7, -1; S:", "%r2"))));
    EXPECT_FALSE(
        firstCounted(Kernel("mov.u32 %r1, 0; L: add.s32 %r1, %r1, 3; setp.ne.s32 %p1, %r1, 10; @%p1 bra L;"))->turns);
}

TEST(PtxCountedLoop, OnlyFewConstantTurnsAreBrief) {
    for (const auto& [bound, brief] : {std::pair{"100", true}, {"100000", false}, {"%r2", false}}) {
        const Kernel kernel(countedLoop("not.b32 %r1, %r1;", bound));
        const ControlFlow flow(kernel.function);
        EXPECT_EQ(isBrief(kernel.function, flow, flow.loops().front()), brief) << bound;
    }
}

TEST(PtxProducts, AreFollowedThroughMovesAndBranches) {
    const Kernel kernel(
        "ld.param.f32 %f0, [gain]; mul.f32 %f1, %f2, %f0; neg.f32 %f3, %f1; @%p1 bra S; add.f32 %f4, %f5, %f3;"
        "S: mul.f32 %f5, %f4, %f4; mul.rn.f32 %f6, %f5, %f5;" +
        loopAround("add.f32 %f4, %f7, %f2; mul.f32 %f7, %f4, %f2;"));
    const std::vector<Product> products = productsIn(kernel.function, ControlFlow(kernel.function));
    ASSERT_EQ(products.size(), 3U);
    EXPECT_TRUE(products[0].hasConstantFactor && !products[0].isMerged && products[0].otherUses.empty());
    EXPECT_EQ(products[0].additions.at(0).negation, "neg.f32");
    EXPECT_TRUE(!products[1].hasConstantFactor && !products[1].otherUses.empty());
    EXPECT_TRUE(products[2].isMerged);
}

} // namespace
} // namespace qs::ptx::sample
