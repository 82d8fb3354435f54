// Programs in the window: on the stand-ins, or on the GPU that QUEUESCOPE_TEST_DEVICE names.

#include "core/base/quantity.hpp"
#include "tests/gui/program_window.hpp"
#include "tests/support/fault_cases.hpp"
#include "tests/support/files.hpp"
#include "ui/charts/chart_stack.hpp"
#include "ui/charts/trade_off_view.hpp"
#include "ui/check_window.hpp"

#include <QCheckBox>
#include <QClipboard>
#include <QDir>
#include <QLineEdit>
#include <QListWidget>
#include <QPushButton>
#include <QSlider>
#include <QTest>

#include <gmock/gmock.h>

#ifndef _WIN32
namespace qs::test {
namespace {

using testing::HasSubstr;

struct Programs : testing::Test {
    Programs() {
        if (!onGpu)
            qputenv("LD_LIBRARY_PATH", besideTests("stand-in").toUtf8());
    }
    ~Programs() override {
        if (!onGpu)
            qunsetenv("LD_LIBRARY_PATH");
    }

    [[nodiscard]] QString program(const char* name) const {
        return besideTests((onGpu ? "" : "stand-in-") + QString(name));
    }

    bool onGpu = !deviceUnderTest().startsWith("sim:");
};

bool finishes(const OpenWindow& app) {
    return eventually([&] { return !app.window->running(); });
}

} // namespace

TEST_F(Programs, TheSlidersSteerARunningProgram) {
    const OpenWindow app("cuda:0");
    QFile::copy(program("steered"), scratch("renderer"));
    startProgram(app, {{"watchProgram", scratch("renderer")}, {"watchArguments", "render 12000"}, {"watchLimit", "2s"}},
                 true);
    ASSERT_TRUE(app.measures(0, 1500ms));
    app.dragSlider("steer_chunkSlider", 6);
    ASSERT_TRUE(app.measures(1, 1500ms));
    app.dragSlider("steer_chunkSlider", 9);
    ASSERT_TRUE(app.measures(2, 1500ms));
    app.dragSlider("steer_syncSlider", 3);
    ASSERT_TRUE(app.measures(3, 1500ms));
    app.dragSlider("steer_queuedSlider", 10);
    ASSERT_TRUE(app.measures(4, 1s));
    app.screenshot("steering");
    ASSERT_TRUE(finishes(app));

    EXPECT_EQ(app.run().state.program->exitCode, 0) << "every block ran once";
    EXPECT_THAT(app.label("verdict"), HasSubstr("Without steering it would be at risk"));
    for (const Segment& segment : app.run().segments)
        EXPECT_LT(segment.figures.held.longest.value, 5ms) << "the last setting's parts hold nothing in the driver";
    ui::RunCharts& charts = app.window->livePage().charts();
    charts.redraw();
    const std::vector<ui::ChartMark>& marks = charts.stack().frame().marks;
    ASSERT_EQ(marks.size(), 5U);
    EXPECT_EQ(marks[1].label, "chunk 10 ms");
    EXPECT_EQ(marks[3].label, "sync mode blocking");
    EXPECT_EQ(marks[4].label, "queued 50 ms");
    EXPECT_GT(app.run().segments[0].figures.longestKernel.value, 30ms);
    // A real part also takes time to start and to save its threads.
    EXPECT_NEAR(toMillis(app.run().segments[1].figures.gpu->p50), 10, onGpu ? 1 : 0)
        << "a part runs until its deadline";
    ASSERT_EQ(charts.tradeOff().points().size(), 5U);
    EXPECT_LT(charts.tradeOff().points().front().exposure, 40ms) << "the parts of the chunk before it do not count";
    EXPECT_THAT(app.find<QPlainTextEdit>("output").toPlainText().toStdString(), HasSubstr("blocks ran 1 times"));
    EXPECT_THAT(textOf(app.find<QTableWidget>("figures")), HasSubstr("Split|paint: one launch"));
    app.find<QAction>("copyCommand").trigger();
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(),
                testing::StartsWith("queuescope steer --chunk 30ms --sync blocking --queued 50ms --limit 2s -- "));
}

TEST_F(Programs, NoDragAndNoChangeLeavesTheRestOfALaunchWhole) {
    const OpenWindow app("cuda:0");
    startProgram(app, {{"watchProgram", program("steered")}, {"watchArguments", "render 6000"}, {"watchLimit", "2s"}},
                 true);
    ASSERT_TRUE(app.measures(0, 300ms));
    app.dragSlider("steer_chunkSlider", app.find<QSlider>("steer_chunkSlider").maximum());
    EXPECT_NE(app.find<QLineEdit>("steer_chunk").text(), "off");
    app.type("steer_chunk", "off");
    ASSERT_TRUE(finishes(app));
    for (const Segment& segment : app.run().segments)
        EXPECT_LT(segment.figures.longestKernel.value, 500ms);

    app.click("noticeButton");
    EXPECT_TRUE(app.comesToSay("fileFacts", "Steered: "));
    EXPECT_THAT(app.label("fileFacts"), HasSubstr("Split: paint, a launch of "));
}

TEST_F(Programs, ASafeLastSettingDoesNotHideThatTheRunWasAtRisk) {
    const OpenWindow app("cuda:0");
    startProgram(app, {{"watchProgram", program("steered")}, {"watchArguments", "C.L 4000"}, {"watchLimit", "2s"}},
                 true);
    ASSERT_TRUE(app.measures(0, 1200ms));
    app.dragSlider("steer_chunkSlider", 9);
    EXPECT_TRUE(app.comesToSay("verdict", "Another setting in this run was at risk"));
    ASSERT_TRUE(finishes(app));
    EXPECT_THAT(app.label("verdict"), testing::StartsWith("At risk"));
}

TEST_F(Programs, OneGetsItsFolderAndEnvironmentAndIsRememberedWithoutThat) {
    QDir().mkpath(scratch("work here"));
    {
        const OpenWindow app("cuda:0");
        startProgram(app,
                     {{"watchProgram", "sh"},
                      {"watchArguments", R"(-c "pwd; echo $TOKEN >&2")"},
                      {"watchFolder", scratch("work here")},
                      {"watchEnvironment", R"(TOKEN="<b>two words=é")"}},
                     false);
        ASSERT_TRUE(finishes(app));
        EXPECT_EQ(app.find<QPlainTextEdit>("output").toPlainText(), scratch("work here") + "\n<b>two words=é\n");
        EXPECT_FALSE(app.find("steer_chunk").isVisible());
    }
    EXPECT_THAT(readFile(scratch("home/settings.ini")),
                testing::AllOf(HasSubstr("work here"), testing::Not(HasSubstr("two words"))));
    const OpenWindow app("cuda:0");
    app.screenshot("home");
    QTimer::singleShot(0, [&] {
        EXPECT_EQ(app.find<QLineEdit>("watchFolder").text(), scratch("work here"));
        EXPECT_FALSE(app.find<QCheckBox>("watchSteer").isChecked());
        app.find<QLineEdit>("watchEnvironment").setText("TOKEN two");
        app.click("formAccept");
        EXPECT_THAT(app.label("formProblem"), HasSubstr("is no NAME=VALUE"));
        QTest::keyClick(QApplication::activeModalWidget(), Qt::Key_Escape);
    });
    auto& recent = app.find<QListWidget>("recentPrograms");
    recent.setCurrentRow(0);
    QTest::keyClick(&recent, Qt::Key_Return);
    EXPECT_FALSE(app.window->running());
}

TEST_F(Programs, AFindingLeadsToItsKernelAndItsLine) {
    const OpenWindow app("cuda:0");
    startProgram(app, {{"watchProgram", program("faults")}, {"watchArguments", "one-stall"}, {"watchLimit", "2s"}},
                 false);
    ASSERT_TRUE(finishes(app));
    const std::string line = "faults.cu:" + std::to_string(lineOfFault("faults.cu", "one-stall"));
    EXPECT_THAT(app.label("findingHeading"),
                testing::AllOf(testing::StartsWith(line), testing::EndsWith("One launch stalled")));
    if (!onGpu) {
        EXPECT_THAT(app.label("findingSource"), testing::ContainsRegex("<b>[^\n]*round == 30"));
    }
    app.screenshot("finding-with-source");
    const Peak worst = app.run().segments[0].figures.longestKernel;
    app.click("findingCause");
    EXPECT_TRUE(app.window->livePage().charts().view().overlaps({worst.at, worst.at}));

    app.openPage("Kernels");
    clickCell(app.find<QTableWidget>("kernels"), 0);
    EXPECT_TRUE(eventually(
        [&] { return textOf(app.find<QTableWidget>("selection")).find("faults.cu:") != std::string::npos; }));
    EXPECT_THAT(textOf(app.find<QTableWidget>("selection")), HasSubstr("Time|" + formatDuration(worst.value)));
}

TEST_F(Programs, TuneStartsOneOnceAndItsAdviceGoesToTheSliders) {
    const OpenWindow app("cuda:0");
    startProgram(app, {{"watchProgram", program("steered")}, {"watchArguments", "render 4000"}}, true);
    ASSERT_TRUE(finishes(app));
    app.openPage("Tune");
    app.click("runTune");
    ASSERT_TRUE(app.comesToSay("tuneSentence", " blocks of paint at a time"));
    app.screenshot("tune-program");
    app.click("applyAdvice");
    app.click("copyAdvice");
    EXPECT_THAT(
        app.label("tuneSentence"),
        HasSubstr("chunk " + formatDuration(parseDuration(app.find<QLineEdit>("steer_chunk").text().toStdString()))));
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(), HasSubstr("blocksPerLaunch"));
}

TEST_F(Programs, AClientMakesTheShortcutWithOneButton) {
    const QByteArray home = qgetenv("HOME");
    const auto restore = qScopeGuard([&] { qputenv("HOME", home); });
    qputenv("HOME", scratch().toUtf8());
    writeFile(scratch("plan.json"),
              R"({"steer": true, "args": ["render"], "program": ")" + program("steered").toStdString() + "\"}");
    ui::CheckWindow window(scratch("plan.json"), "cuda:0", scratch());
    window.show();
    const Hands client(window);
    client.click("check");
    ASSERT_TRUE(eventually([] { return QApplication::activeModalWidget() != nullptr; }));
    for (QPushButton* button : QApplication::activeModalWidget()->findChildren<QPushButton*>())
        if (button->text() == "Start the program")
            QTest::mouseClick(button, Qt::LeftButton);
    ASSERT_TRUE(client.comesToSay("result", "Safe"));
    client.screenshot("check-steered");
    EXPECT_TRUE(QDir(scratch()).entryList({"*.desktop"}).isEmpty());
    client.click("shortcut");
    EXPECT_EQ(QDir(scratch()).entryList({"*.desktop"}).size(), 1);
}

TEST_F(Programs, TheShareSliderMakesTheGpuRest) {
    const OpenWindow app("cuda:0");
    startProgram(app, {{"watchProgram", program("steered")}, {"watchArguments", "render 2500"}}, true);
    ASSERT_TRUE(app.measures(0, 500ms));
    app.dragSlider("steer_shareSlider", 9);
    ASSERT_TRUE(app.measures(1, 2s));
    app.screenshot("share");
    ASSERT_TRUE(finishes(app));
    ASSERT_EQ(app.run().segments.size(), 2U) << "one drag is one setting";
    const Segment& shared = app.run().segments[1];
    EXPECT_EQ(shared.plan.settings.steering->sharePercent, 50U);
    EXPECT_LT(ratio(shared.figures.gpuBusy, shared.measured().length()), 0.55);
}

TEST_F(Programs, TheSelfTestIsInTheHelpMenu) {
    const OpenWindow app("cuda:0");
    app.find<QAction>("selfTest").trigger();
    const QList<QPlainTextEdit*> texts = app.window->findChildren<QPlainTextEdit*>();
    EXPECT_TRUE(std::ranges::any_of(
        texts, [](const QPlainTextEdit* text) { return text->toPlainText().contains("splitting  works"); }));
}

} // namespace qs::test
#endif
