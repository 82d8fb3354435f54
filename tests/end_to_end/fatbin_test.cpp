#include "core/ptx/image/shipped_ptx.hpp"
#include "tests/support/files.hpp"
#include "tests/support/programs.hpp"

#include <gmock/gmock.h>

namespace qs::test {

TEST(Fatbins, NvidiasOwnToolReadsOneWithOtherPtxAndTheSameOptions) {
    const ShippedPtx shipped(readFile(besideTests("fixtures/images/mixed.fatbin")));
    const ShippedPtx::Source source = shipped.sourceOf(75, 75).value();
    writeFile(scratch("copy.fatbin"), source.entry.value().aloneWith(source.text + ".entry added() { ret; }\n"));
    QProcess dump;
    dump.start(QS_CUOBJDUMP, {"--dump-ptx", scratch("copy.fatbin")});
    const std::string text = awaitExit(dump).out;
    for (const char* words : {"arch = sm_75", "-maxrregcount=40", "added("})
        EXPECT_THAT(text, testing::HasSubstr(words));
}

} // namespace qs::test
