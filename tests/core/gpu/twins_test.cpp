#include "core/gpu/ptx/twins.hpp"

#include "core/base/error.hpp"
#include "core/ptx/image/fatbin.hpp"
#include "tests/support/files.hpp"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <numeric>
#include <random>
#include <set>

namespace qs::test {
namespace {

using Kind = SplitObstacle::Kind;

std::string corpus(const char* name) {
    return readFile(besideTests(QString("fixtures/split/") + name));
}

std::string moduleWith(std::string_view body, std::string_view before = "") {
    return fmt::format(".version 8.0\n.target sm_50\n.address_size 64\n{}\n.visible .entry k()\n{{\n{}\n}}", before,
                       body);
}

BlockUse useOf(std::string_view body, std::string_view before = "") {
    return withTwins(moduleWith(body, before)).kernels.at(0).use;
}

/// Runs a kernel of straight integer code for one block, and returns its registers.
std::map<std::string_view, std::uint64_t> interpret(const PtxFunction& kernel, std::uint32_t block,
                                                    const TwinPart& part) {
    std::map<std::string_view, std::uint64_t> registers{{"%ctaid.x", block}};
    const std::array fields{part.first, part.stride, part.gridX, part.gridY, part.gridZ};
    for (const auto& [kind, tokens] : kernel.statements) {
        if (kind != PtxStatement::Kind::Instruction)
            continue;
        const std::string_view name = tokens[0];
        std::uint64_t value =
            name == "ld.param.u32" ? fields.at(std::stoul(std::string(tokens[6])) / 4) : registers.at(tokens[3]);
        if (name == "add.u32")
            value += registers.at(tokens[5]);
        else if (name.starts_with("mul."))
            value *= registers.at(tokens[5]);
        else if (name.starts_with("div."))
            value /= registers.at(tokens[5]);
        else if (name.starts_with("rem."))
            value %= registers.at(tokens[5]);
        registers[tokens[1]] = name == "mul.wide.u32" || name == "rem.u64" ? value : value & UINT32_MAX;
    }
    return registers;
}

TEST(Twins, EveryBlockRunsExactlyOnceAndSeesTheRealGrid) {
    const std::string ptx =
        withTwins(moduleWith("mov.u32 x, %ctaid.x; mov.u32 y, %ctaid.y; mov.u32 z, %ctaid.z;"
                             "mov.u32 nx, %nctaid.x; mov.u32 ny, %nctaid.y; mov.u32 nz, %nctaid.z;"))
            .ptx;
    const PtxModule module(ptx);
    std::mt19937 random(1); // NOLINT(cert-msc32-c, cert-msc51-cpp): the test must be repeatable
    const auto upTo = [&](std::uint32_t most) { return static_cast<std::uint32_t>(1 + random() % most); };
    for (int trial = 0; trial < 50; ++trial) {
        TwinPart part{.gridX = upTo(12), .gridY = upTo(7), .gridZ = upTo(5)};
        const std::uint32_t blocks = part.gridX * part.gridY * part.gridZ;
        for (part.stride = upTo(UINT32_MAX); std::gcd(part.stride, blocks) != 1;)
            --part.stride;
        std::set<std::array<std::uint64_t, 3>> seen;
        for (std::uint32_t count = 0; part.first < blocks; part.first += count) {
            count = upTo(blocks - part.first);
            for (std::uint32_t block = 0; block < count; ++block) {
                auto got = interpret(module.functions.at(1), block, part);
                ASSERT_TRUE(got["x"] < part.gridX && got["y"] < part.gridY && got["z"] < part.gridZ);
                ASSERT_TRUE(got["nx"] == part.gridX && got["ny"] == part.gridY && got["nz"] == part.gridZ);
                seen.insert({got["x"], got["y"], got["z"]});
            }
        }
        EXPECT_EQ(seen.size(), blocks);
    }
    auto last = interpret(module.functions.at(1), 4, {65'535U * 65'535U - 5, 1, 65'535, 1, 65'535});
    EXPECT_TRUE(last["x"] == 65'534 && last["y"] == 0 && last["z"] == 65'534) << "with a stride of 1, in CUDA's order";
}

TEST(Twins, EachKernelOfTheCorpusIsWhatItsNameSays) {
    for (const auto& [file, kernels] : {std::pair{"50.ptx", 20}, {"90.ptx", 22}}) {
        const std::string ptx = corpus(file);
        const TwinnedModule twinned = withTwins(ptx);
        EXPECT_TRUE(twinned.ptx.starts_with(ptx));
        EXPECT_EQ(twinned.kernels.size(), kernels);
        for (const TwinnedKernel& kernel : twinned.kernels) {
            const char* splittable = kernel.use.mayWait ? "ordered_" : "free_";
            EXPECT_THAT(kernel.name, testing::StartsWith(kernel.use.obstacle ? "whole_" : splittable))
                << kernel.use.obstacle.value_or(SplitObstacle()).what;
            EXPECT_EQ(kernel.twin.empty(), kernel.use.obstacle.has_value());
        }
    }
}

TEST(Twins, ThePartFollowsTheParametersAsACompilerLaysThemOut) {
    struct Camera {
        std::array<double, 3> eye;
        char lens;
    };
    struct Volume {
        char tag;
        Camera camera;
        short depth;
        float* out;
        TwinPart part;
    };
    struct DynamicShared {
        int* out;
        bool flag;
        TwinPart part;
    };
    std::map<std::string, std::pair<std::size_t, std::size_t>> found;
    for (const TwinnedKernel& kernel : withTwins(corpus("90.ptx")).kernels)
        found[kernel.name] = {kernel.parameters.size(), kernel.partOffset};
    EXPECT_THAT(found["free_volume"], testing::Pair(4, offsetof(Volume, part)));
    EXPECT_THAT(found["free_dynamicShared"], testing::Pair(2, offsetof(DynamicShared, part)));
    EXPECT_THAT(found["free_noParameters"], testing::Pair(0, 0));
}

TEST(Twins, WhatIsNotUnderstoodIsLeftWholeAndNamed) {
    const auto kindFor = [](std::string_view body, std::string_view before = "") {
        return useOf(body, before).obstacle.value().kind;
    };
    EXPECT_EQ(useOf("@!p teleport.sync a, b;").obstacle.value().what, "teleport.sync");
    EXPECT_EQ(kindFor("mov.v4.u32 {a, b, c, d}, %ctaid;"), Kind::NotUnderstood);
    EXPECT_EQ(kindFor("barrier.cluster.arrive;"), Kind::WholeGrid);
    EXPECT_EQ(kindFor("%L: ld.volatile.u32 a, [b]; @p bra.uni%L;"), Kind::WaitsForBlocks);
    EXPECT_EQ(kindFor("ld.volatile.global.u32 stop, [b];"), Kind::WaitsForBlocks);
    EXPECT_EQ(kindFor(".global .u32 counter;"), Kind::OwnVariable);
    EXPECT_EQ(kindFor("call (r), far, (a);", ".extern .func (.param .b32 r) far (.param .b32 a);"), Kind::OutsideCall);
    EXPECT_EQ(kindFor("call a;", ".func b; .func a { call b; } .func b { call a; mov.u32 r, %nctaid.z; }"),
              Kind::IndexInFunction);
    EXPECT_TRUE(withTwins(".version 12.0 .entry k { ret; }").kernels.at(0).twin.empty());
    EXPECT_THROW(withTwins(moduleWith("#define X %ctaid.x")), DamagedData);
}

TEST(Twins, CommentsAndStringsAreNotCode) {
    EXPECT_FALSE(
        useOf("// mov.u64 a, %gridid;\n /* } teleport; */ .pragma \"} %envreg1\"; ld.global.u32 a, [clusters];")
            .obstacle);
    EXPECT_TRUE(useOf("top: ld.u32 a, [b]; // ld.shared\n .loc 1 2 3\n bra top;").mayWait);
    EXPECT_FALSE(useOf("ld.u32 a, [b]; top: ld.shared.u32 a, [b]; bra top;").mayWait);
}

TEST(Fatbin, HoldsThePtxThatWentIntoItHoweverItIsPacked) {
    for (const char* file : {"none.fatbin", "speed.fatbin", "size.fatbin"}) {
        const std::string image = corpus(file);
        const std::vector<FatbinEntry> entries = fatbinEntries(image);
        ASSERT_EQ(entries.size(), 2) << file;
        for (const FatbinEntry& entry : entries) {
            EXPECT_EQ(entry.kind, FatbinEntry::Kind::Ptx);
            const std::string given = corpus(fmt::format("{}.ptx", entry.architecture).c_str());
            const std::string held = entry.unpacked().value();
            EXPECT_EQ(PtxModule(held).tokens, PtxModule(given).tokens) << file;
        }
    }
    EXPECT_LT(corpus("size.fatbin").size(), corpus("speed.fatbin").size());
    EXPECT_LT(corpus("speed.fatbin").size(), corpus("none.fatbin").size());
}

/// Returns how many of the damaged copies were refused.
int refusedAfterDamage(const std::string& whole, std::string_view letters,
                       const std::function<void(const std::string&)>& read) {
    std::mt19937 random(1); // NOLINT(cert-msc32-c, cert-msc51-cpp): the test must be repeatable
    int refused = 0;
    for (int trial = 0; trial < 400; ++trial) {
        std::string damaged = whole;
        // The headers are at the front.
        const std::size_t reach = trial % 2 == 0 ? 100 : whole.size();
        for (int change = 0; change < 4; ++change)
            damaged[random() % reach] =
                letters.empty() ? static_cast<char>(random()) : letters[random() % letters.size()];
        if (trial % 5 == 0)
            damaged.erase(random() % damaged.size(), random() % 2000);
        try {
            read(damaged);
        } catch (const DamagedData&) {
            ++refused;
        }
    }
    return refused;
}

TEST(Damage, ToPtxIsRefusedOrRewritten) {
    const int refused =
        refusedAfterDamage(corpus("90.ptx"), "{}();:,@!\"/*.%[] 0", [](const std::string& ptx) { withTwins(ptx); });
    EXPECT_GT(refused, 20);
    EXPECT_LT(refused, 380);
}

TEST(Damage, ToAFatbinIsRefusedOrUnpacked) {
    for (const char* file : {"speed.fatbin", "size.fatbin"}) {
        const auto unpack = [](const std::string& image) {
            for (const FatbinEntry& entry : fatbinEntries(image))
                static_cast<void>(entry.unpacked());
        };
        EXPECT_GT(refusedAfterDamage(corpus(file), "", unpack), 100);
    }
}

} // namespace
} // namespace qs::test
