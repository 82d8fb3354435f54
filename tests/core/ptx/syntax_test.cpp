#include "core/base/error.hpp"
#include "tests/core/ptx/sample.hpp"

namespace qs::ptx::sample {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(PtxLexer, DropsCommentsAndKeepsAWordWithItsDots) {
    EXPECT_THAT(tokensOf("ld.shared::cta.u32 %r1,/* ; */[a+4]; // }\n\"x y\""),
                ElementsAre("ld.shared::cta.u32", "%r1", ",", "[", "a", "+", "4", "]", ";", "\"x y\""));
    EXPECT_THAT(tokensOf(std::string_view("a\0b", 3)), ElementsAre("a"));
}

TEST(PtxModule, IndexesFunctionsVariablesAndAliases) {
    const std::string text = R"(.version 10.12 .target sm_120a, debug .address_size 64
        .file 1 "a{.cu"
        .func f(.param .b32 a);
        .visible .global .attribute(.managed) .align 16 .v2.f32 table[3][4] = {{1, 2}};
        .extern .shared .align 8 .b8 room[];
        .func f(.param .b32 a) .noreturn { trap; }
        .func g(.param .b32 a); .alias g, f;
        .section .debug_info { .b8 1 })";
    const Module module(text);
    EXPECT_EQ(module.version, 1012U);
    EXPECT_EQ(module.architecture(), 120U);
    EXPECT_TRUE(module.isDebug);
    EXPECT_EQ(module.function("g")->body, " trap; ");
    EXPECT_EQ(module.variable("table")->bytes, 96U);
    EXPECT_EQ(module.variable("table")->alignment, 16U);
    EXPECT_EQ(textOf(*module.variable("room")), ".extern .shared .align 8 .b8 room[];");
}

TEST(PtxModule, APointersAlignmentIsNotItsParameters) {
    EXPECT_EQ(parametersIn(".param .u64 .ptr .global .align 64 data").front().alignment, 8U);
}

TEST(PtxParser, EachScopeKeepsItsOwnRegistersAndLabels) {
    const std::string spin = "{ .reg.pred p; again: setp.eq.u32 p, %r1, 0; @p bra again; }";
    const Kernel kernel(spin + spin);
    EXPECT_THAT(plainText(kernel.function),
                testing::AllOf(HasSubstr("@%_k_1$p bra $block1;"), HasSubstr("@%_k_2$p bra $block2;")));
}

TEST(PtxParser, JoinsStraightCodeAndDropsWhatCannotBeReached) {
    const Kernel kernel(
        ".loc 1 2 3, function_name f, inlined_at 1 9 3\n bra A; add.u32 %r1, %r1, 7; A: neg.s32 %r1, %r1;");
    ASSERT_EQ(kernel.function.blocks.size(), 1U);
    EXPECT_EQ(kernel.function.blocks[0].code.size(), 2U);
    EXPECT_EQ(kernel.function.blocks[0].end.kind, Terminator::Kind::Exit);
}

TEST(PtxParser, ANegatedBranchAndATableKeepTheirTargets) {
    const Kernel kernel(
        "@!%p1 bra B; T: .branchtargets A, B; brx.idx %r1, T; A: neg.s32 %r2, %r2; B: not.b32 %r2, %r2;");
    const Terminator& first = kernel.function.blocks[0].end;
    EXPECT_EQ(first.targets[1], kernel.blockWith("not"));
    EXPECT_THAT(kernel.function.blocks[first.targets[0]].end.targets,
                ElementsAre(kernel.blockWith("neg"), kernel.blockWith("not")));
}

TEST(PtxParser, DamageIsAnError) {
    for (const char* body : {"bra nowhere;", "add.u32 %r1, , 1;", ".reg .b32 %x<;", "brx.idx %r1, nowhere;"})
        EXPECT_THROW(Kernel{body}, DamagedData) << body;
    EXPECT_THROW(Module(".version 8.0 .target sm_90 .entry k() {"), DamagedData);
    EXPECT_THROW(Module(".entry k() {}"), DamagedData);
}

TEST(PtxPrinter, ACallsParametersAreDeclaredAroundIt) {
    EXPECT_THAT(plainText(Kernel(callOf("f"), functionOf("f", "")).function),
                HasSubstr("{ .param .b32 _k_1$in; .param .b32 _k_1$back; st.param.b32 [_k_1$in], %r1; "
                          "call (_k_1$back), f, (_k_1$in); ld.param.b32 %r1, [_k_1$back]; }"));
}

} // namespace
} // namespace qs::ptx::sample
