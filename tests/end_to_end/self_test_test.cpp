#include "tests/support/programs.hpp"

#include <QJsonArray>
#include <gmock/gmock.h>

namespace qs::test {
namespace {

struct BrokenPart {
    const char* variable;
    const char* value;
    const char* part;
};

void PrintTo(const BrokenPart& broken, std::ostream* out) {
    *out << broken.part;
}

struct SelfTestCommand : WithStandInDriver, testing::WithParamInterface<BrokenPart> {};

} // namespace

TEST_F(SelfTestCommand, PassesOnTheStandIns) {
    const Finished run = cli("selftest");
    EXPECT_EQ(run.exitCode, 0) << run.out << run.err;
    EXPECT_THAT(run.out, testing::StartsWith("Watching and steering work on this PC."));
}

TEST_P(SelfTestCommand, NamesThePartThatIsBroken) {
    qputenv(GetParam().variable, GetParam().value);
    const Finished run = cli("selftest --json");
    EXPECT_NE(run.exitCode, 0);
    EXPECT_EQ(run.text("sentence"), std::string("The self-test failed at: ") + GetParam().part + ".") << run.out;
}

INSTANTIATE_TEST_SUITE_P(Each, SelfTestCommand,
                         testing::Values(BrokenPart{"STAND_IN_CUDA_VERSION", "11040", "gpu"},
                                         BrokenPart{"STAND_IN_CUPTI", "refuses-late", "watching"},
                                         BrokenPart{"STAND_IN_CUPTI", "halves-times", "timing"},
                                         BrokenPart{"STAND_IN_DRIVER", "refuses-copies", "splitting"},
                                         BrokenPart{"STAND_IN_DRIVER", "repeats-blocks", "results"},
                                         BrokenPart{"STAND_IN_DRIVER", "slow-queries", "sleeping"}));

} // namespace qs::test
