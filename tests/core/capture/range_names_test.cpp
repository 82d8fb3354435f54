#include "core/capture/import/range_names.hpp"

#include <gmock/gmock.h>

namespace qs::test {

TEST(RangeNames, WhatIsNoPathStaysAsItIs) {
    RangeNames names;
    for (const char* name :
         {"/encoder/layer1/MatMul", "/encoder/layer2/MatMul", "model:/encoder/attn", "a / b", "train/step", "I/O"})
        EXPECT_EQ(names.withoutFolders(name), name);
}

TEST(RangeNames, FoldersGoAndNamesStayDistinct) {
    RangeNames names;
    EXPECT_EQ(names.withoutFolders("load /home/someone/cats/1.png"), "load 1.png");
    EXPECT_EQ(names.withoutFolders("load /home/someone/dogs/1.png"), "load 1.png #2");
    EXPECT_EQ(names.withoutFolders(R"(load C:\Users\someone\My Pictures\1.png)"), "load 1.png #3");
    EXPECT_THAT(names.withoutFolders("scan /home/someone"), testing::Not(testing::HasSubstr("someone")));
}

} // namespace qs::test
