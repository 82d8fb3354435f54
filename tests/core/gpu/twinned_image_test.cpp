#include "core/gpu/ptx/twinned_image.hpp"
#include "core/ptx/image/fatbin.hpp"
#include "tests/support/files.hpp"

#include <gmock/gmock.h>

#include <random>

namespace qs::test {
namespace {

std::string fixture(const char* name) {
    return readFile(besideTests("fixtures/") + name);
}

/// That of the PTX which would be loaded on this card, or 0.
unsigned architectureTaken(const std::string& fatbin, unsigned card) {
    const TwinnedImage twinned = twinnedImage(fatbin, card);
    return twinned.image.empty() ? 0 : fatbinEntries(twinned.image).at(0).architecture;
}

} // namespace

TEST(TwinnedImage, TakesThePtxThatTheDriverWould) {
    for (const char* name : {"split/none.fatbin", "split/speed.fatbin", "split/size.fatbin"}) {
        EXPECT_EQ(architectureTaken(fixture(name), 86), 50U);
        EXPECT_EQ(architectureTaken(fixture(name), 120), 90U);
        EXPECT_EQ(architectureTaken(fixture(name), 35), 0U);
    }
}

TEST(TwinnedImage, LeavesMachineCodeAloneUnlessItsOwnPtxIsThere) {
    // Machine code for 75, 86 and 90a, and PTX for 75 and 90.
    const std::string mixed = fixture("split/mixed.fatbin");
    EXPECT_EQ(architectureTaken(mixed, 75), 75U);
    EXPECT_EQ(architectureTaken(mixed, 80), 75U);
    EXPECT_EQ(architectureTaken(mixed, 89), 0U);
    EXPECT_EQ(architectureTaken(mixed, 90), 0U);
    EXPECT_EQ(architectureTaken(mixed, 100), 90U);
    EXPECT_EQ(architectureTaken(fixture("split/linkable.fatbin"), 75), 0U);
}

TEST(TwinnedImage, FindsTheImageBehindAPointer) {
    const std::string fatbin = fixture("split/size.fatbin");
    struct {
        std::uint32_t magic;
        std::uint32_t version;
        const void* data;
    } wrapper{0x466243b1, 1, fatbin.data()};
    EXPECT_EQ(imageAt(fatbin.data()), fatbin);
    EXPECT_EQ(imageAt(&wrapper), fatbin);
    wrapper.version = 2;
    EXPECT_EQ(imageAt(&wrapper), "");
    EXPECT_EQ(imageAt(fixture("rows.cubin").data()), "");
    EXPECT_EQ(imageAt("\n// PTX"), "\n// PTX");
    EXPECT_EQ(imageAt(""), "");
}

TEST(TwinnedImage, ADamagedFatbinIsLeftAloneOrGivesAWholeOne) {
    const std::string whole = fixture("split/mixed.fatbin");
    std::vector<std::size_t> headers;
    for (const FatbinEntry& entry : fatbinEntries(whole))
        headers.push_back(static_cast<std::size_t>(entry.header.data() - whole.data()));
    std::mt19937 random(17);
    int leftAlone = 0;
    for (int trial = 0; trial < 2000; ++trial) {
        std::string damaged = whole;
        damaged[headers[random() % headers.size()] + random() % 96] = static_cast<char>(random());
        const std::string image = twinnedImage(damaged, 75).image;
        leftAlone += image.empty() ? 1 : 0;
        if (!image.empty()) {
            EXPECT_THAT(fatbinEntries(image).at(0).unpacked().value(), testing::HasSubstr(kTwinSuffix));
        }
    }
    EXPECT_GT(leftAlone, 0);
}

} // namespace qs::test
