#include "core/base/error.hpp"
#include "core/ptx/image/shipped_ptx.hpp"
#include "tests/support/files.hpp"

#include <gmock/gmock.h>

#include <random>

namespace qs::test {
namespace {

std::string imageFixture(const char* name) {
    return readFile(besideTests("fixtures/images/") + name);
}

/// The target of the PTX that is taken, or nothing.
std::string targetTaken(const std::string& fatbin, unsigned card, unsigned virtualArchitecture) {
    const std::optional<ShippedPtx::Source> source = ShippedPtx(fatbin).sourceOf(card, virtualArchitecture);
    if (!source)
        return "";
    const std::size_t start = source->text.find("sm_");
    return source->text.substr(start, source->text.find('\n', start) - start);
}

} // namespace

TEST(ShippedPtx, IsUnpackedHoweverItWasPacked) {
    for (const char* name : {"none.fatbin", "speed.fatbin", "size.fatbin"}) {
        EXPECT_EQ(targetTaken(imageFixture(name), 86, 50), "sm_50") << name;
        EXPECT_EQ(targetTaken(imageFixture(name), 120, 90), "sm_90") << name;
    }
}

TEST(ShippedPtx, IsOnlyWhatTheRunningCodeWasBuiltFrom) {
    // Machine code for 75 and 86 from compute_75, and for 90a. PTX for 75 and 90.
    const std::string mixed = imageFixture("mixed.fatbin");
    EXPECT_EQ(targetTaken(mixed, 75, 75), "sm_75");
    EXPECT_EQ(targetTaken(mixed, 89, 75), "sm_75");
    EXPECT_EQ(targetTaken(mixed, 89, 86), "");
    EXPECT_EQ(targetTaken(mixed, 90, 90), "") << "That card runs the code for 90a.";
    EXPECT_EQ(targetTaken(mixed, 100, 90), "sm_90");
    EXPECT_EQ(targetTaken(imageFixture("linkable.fatbin"), 75, 75), "");
}

TEST(ShippedPtx, IsFoundBehindAPointer) {
    const std::string fatbin = imageFixture("size.fatbin");
    struct {
        std::uint32_t magic;
        std::uint32_t version;
        const void* data;
    } wrapper{0x466243b1, 1, fatbin.data()};
    EXPECT_EQ(imageAt(fatbin.data()), fatbin);
    EXPECT_EQ(imageAt(&wrapper), fatbin);
    wrapper.version = 2;
    EXPECT_EQ(imageAt(&wrapper), "");
    EXPECT_EQ(imageAt(imageFixture("../rows.cubin").data()), "");
    EXPECT_EQ(imageAt("\n// PTX"), "\n// PTX");
    EXPECT_EQ(imageAt(""), "");
}

TEST(ShippedPtx, ForOneCardAloneIsTakenOnThatCard) {
    const std::string both = imageFixture("90a.fatbin");
    EXPECT_EQ(targetTaken(both, 90, 90), "sm_90a");
    EXPECT_EQ(targetTaken(both, 120, 90), "sm_90");
}

TEST(ShippedPtx, ACubinsLengthIsFoundFromItsHeader) {
    const std::string cubin = imageFixture("../rows.cubin");
    EXPECT_EQ(cubinAt((cubin + "more").data()), cubin);
    EXPECT_EQ(cubinAt(imageFixture("size.fatbin").data()), "");
}

TEST(ShippedPtx, EveryFormNamesTheSameKernels) {
    const std::set<std::string> kernels = kernelsIn(imageFixture("../rows.cubin"));
    EXPECT_FALSE(kernels.empty());
    for (const char* name : {"size.fatbin", "mixed.fatbin"})
        EXPECT_EQ(kernelsIn(imageFixture(name)), kernels) << name;
}

TEST(ShippedPtx, ComesBackFromAFatbinOfOurOwn) {
    const std::string text = ShippedPtx(imageFixture("90a.fatbin")).sourceOf(90, 90).value().text;
    EXPECT_EQ(ShippedPtx(fatbinOf(text, "--fmad=false")).sourceOf(90, 90).value().text, text);
    EXPECT_EQ(targetTaken(fatbinOf(text, ""), 120, 90), "");
}

TEST(ShippedPtx, ADamagedFatbinGivesNoneOrWhatCanBePackedAgain) {
    const std::string whole = imageFixture("mixed.fatbin");
    std::vector<std::size_t> headers;
    for (const FatbinEntry& entry : fatbinEntries(whole))
        headers.push_back(static_cast<std::size_t>(entry.header.data() - whole.data()));
    std::mt19937 random(17);
    int refused = 0;
    for (int trial = 0; trial < 2000; ++trial) {
        std::string damaged = whole;
        damaged[headers[random() % headers.size()] + random() % 96] = static_cast<char>(random());
        const ShippedPtx shipped(damaged);
        try {
            const ShippedPtx::Source source = shipped.sourceOf(75, 75).value();
            EXPECT_THAT(fatbinEntries(source.entry.value().aloneWith("copy")).at(0).unpacked().value(),
                        testing::StartsWith("copy"));
        } catch (const std::bad_optional_access&) {
            ++refused;
        } catch (const DamagedData&) {
            ++refused;
        }
    }
    EXPECT_GT(refused, 0);
}

} // namespace qs::test
