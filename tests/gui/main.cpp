#include "tests/support/files.hpp"

#include <QApplication>
#include <QLoggingCategory>

#include <gtest/gtest.h>

int main(int argc, char** argv) {
    testing::InitGoogleTest(&argc, argv);
#ifndef _WIN32
    if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM"))
        qputenv("QT_QPA_PLATFORM", "offscreen");
#endif
    QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    QLoggingCategory::setFilterRules("default.warning=false"); // The offscreen platform complains at every dialog.
    const QApplication application(argc, argv);
    qs::test::isolateEachTest();
    return RUN_ALL_TESTS();
}
