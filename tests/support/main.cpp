#include "tests/support/files.hpp"

#include <QCoreApplication>

#include <gtest/gtest.h>

int main(int argc, char** argv) {
    testing::InitGoogleTest(&argc, argv);
    const QCoreApplication application(argc, argv);
    qs::test::isolateEachTest();
    return RUN_ALL_TESTS();
}
