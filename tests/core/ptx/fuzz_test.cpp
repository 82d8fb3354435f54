// Damaged PTX gives a copy or a refusal, and never a crash or a hang. `./dev sanitize` runs this under ASan.

#include "core/base/error.hpp"
#include "tests/core/ptx/sample.hpp"

#include <random>

namespace qs::ptx::sample {
namespace {

/// A little of all that the passes handle.
std::string fuzzSeed() {
    return moduleText(
        ".local .align 4 .b8 own[10]; .shared .f32 tile[4]; ld.param.f32 %f0, [gain]; mul.f32 %f1, %f2, %f0; neg.f32 "
        "%f1, %f1;"
        "mov.u64 %rd2, %clock64; cvta.const.u64 %rd3, gains; ld.global.u64 %rd1, [table+8]; mov.u32 %r2, %tid.x;" +
            loopAround("@%p1 bra T; @!%p2 bra E; T:" + countedLoop("add.f32 %f3, %f3, %f1;", "%r2") +
                       "bar.sync 0; E:" + callOf("%rd1") +
                       "W: .branchtargets A, B; brx.idx %r1, W; A: shfl.sync.up.b32 %r1|%p3, %r1, 1, 0, -1; @%p3 ret;"
                       "B: atom.global.cas.b32 %r3, [%rd0], %r3, 1; st.volatile.shared.f32 [tile+4], %f3;") +
            "bar.red.popc.u32 %r1, 0, %p1; ld.local.v2.u32 {%r1, %r2}, [own]; add.cc.u32 %r1, %r1, 1; mov.u32 %r4, "
            "%smid;",
        functionOf("f", loopAround("div.full.f32 %r1, %r1, %r2;")) +
            ".const .u32 gains[2]; .global .u64 table[2] = {0, f};");
}

std::string mutated(const std::vector<std::string_view>& seed, std::mt19937& random) {
    std::vector<std::string_view> tokens = seed;
    for (unsigned edits = 1 + random() % 3; edits > 0; --edits) {
        const auto at = tokens.begin() + static_cast<std::ptrdiff_t>(random() % tokens.size());
        const std::string_view other = seed[random() % seed.size()];
        const auto statementEnd = std::find(at, tokens.end(), ";");
        // Most edits leave the grammar whole, so that they reach the passes.
        const bool isAlike = isWord(other) && other.front() == at->front();
        switch (random() % 8) {
        case 0: tokens.erase(at); break;
        case 1: tokens.insert(at, other); break;
        case 2:
        case 3: tokens.erase(std::find(at, statementEnd, ","), statementEnd); break;
        case 4:
            tokens.erase(statementEnd, std::find(std::min(statementEnd + 1, tokens.end()), tokens.end(), ";"));
            break;
        default: *at = isAlike || (isWord(*at) && isWord(other) && !at->starts_with('.')) ? other : *at;
        }
    }
    std::string text;
    for (const std::string_view token : tokens)
        text.append(token).append(" ");
    return text;
}

struct PtxFuzz : testing::TestWithParam<unsigned> {};

TEST_P(PtxFuzz, DamagedTextGivesACopyOrARefusal) {
    const std::string seed = fuzzSeed();
    const std::vector<std::string_view> tokens = tokensOf(seed);
    ASSERT_TRUE(pausableCopyOf(Module(seed), "k").saved);
    std::mt19937 random(GetParam());
    const int rounds = std::getenv("QUEUESCOPE_TEST_ALL_SEEDS") != nullptr ? 2000 : 40;
    int copies = 0;
    int refusals = 0;
    for (int round = 0; round < rounds; ++round) {
        const std::string text = mutated(tokens, random);
        try {
            copies += pausableCopyOf(Module(text), "k").ptx.empty() ? 0 : 1;
        } catch (const DamagedData&) {
            ++refusals;
        } catch (const Refusal&) {
            ++refusals;
        }
    }
    EXPECT_GT(copies, rounds / 10);
    EXPECT_GT(refusals, rounds / 20);
}

INSTANTIATE_TEST_SUITE_P(Seeds, PtxFuzz, testing::Range(1U, 5U));

} // namespace
} // namespace qs::ptx::sample
