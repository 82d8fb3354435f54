#include "tests/gui/program_window.hpp"
#include "tests/support/files.hpp"
#include "tests/support/lane_recording.hpp"
#include "tests/support/recordings.hpp"
#include "ui/charts/chart_kinds.hpp"
#include "ui/charts/chart_stack.hpp"
#include "ui/timeline/timeline_view.hpp"
#include "ui/widgets/banner.hpp"

#include <QAccessible>
#include <QChartView>
#include <QComboBox>
#include <QListWidget>
#include <QTabBar>
#include <QTest>
#include <QTextBrowser>

#include <gmock/gmock.h>

#include <ranges>

namespace qs::test {
using testing::HasSubstr;

TEST(Files, AnOpenedOneSaysWhatItIsAndAnswersWhatIfs) {
    writeLaneRecording(scratch("lanes.qscope"), 20'000);
    const std::string before = readFile(scratch("lanes.qscope"));
    const OpenWindow app("sim:desktop");
    const QPoint tabs = app.find("pages").pos();
    app.withFile(scratch("lanes.qscope"), [&] { app.click("jobOpen"); });
    ASSERT_TRUE(app.comesToSay("verdict", "no watchdog"));
    EXPECT_FALSE(app.find("deviceBanner").isVisible()) << "the chosen device has nothing to do with the file";
    EXPECT_FALSE(app.find("chunkSlider").isVisible());
    EXPECT_EQ(app.find("pages").pos(), tabs);
    EXPECT_THAT(app.label("fileFacts"), testing::AllOf(HasSubstr("A made-up GPU"), HasSubstr("Program: solver")));
    EXPECT_THAT(textOf(app.find<QTableWidget>("fileKernels")), testing::StartsWith("rareKernel|"));

    clickCell(app.find<QTableWidget>("fileKernels"), 0);
    const Span view = app.window->livePage().charts().view();
    EXPECT_TRUE(view.overlaps(laneStep(kRareEvery - 1).ran));
    app.dragSlider("if_limitSlider", 3);
    EXPECT_TRUE(app.comesToSay("verdict", "of the 2 s limit"));
    app.dragSlider("if_slowerSlider", 13);
    EXPECT_TRUE(app.comesToSay("verdict", "At risk"));
    app.screenshot("what-if");
    app.click("if_assume_preemption");
    EXPECT_TRUE(app.comesToSay("verdict", "only for cards that preempt"));
    app.type("if_slower", "half");
    EXPECT_THAT(app.label("slowerProblem"), HasSubstr("is no factor"));
    EXPECT_EQ(app.window->livePage().charts().view(), view);
    EXPECT_EQ(readFile(scratch("lanes.qscope")), before);

    app.click("closeFile");
    EXPECT_TRUE(app.find("chunkSlider").isVisible());
    EXPECT_TRUE(app.find("deviceBanner").isVisible());
    app.openPage("Home");
    auto& recent = app.find<QListWidget>("recentFiles");
    recent.setCurrentRow(0);
    QTest::keyClick(&recent, Qt::Key_Return);
    EXPECT_TRUE(app.comesToSay("verdict", "no watchdog"));
}

TEST(Files, DroppedOnesBecomeARowForEachClient) {
    writeFile(scratch("plan.json"), R"({"workload": "compute", "chunk": "100ms", "sync_every": 1})");
    QStringList files;
    for (const std::string pc : {"desktop", "laptop", "modern"}) {
        cli(std::string("check --plan plan.json --device sim:").append(pc).append(" -o ").append(pc).append(".qscope"));
        files << scratch(QString::fromStdString(pc + ".qscope"));
    }
    const OpenWindow app({});
    drop(*app.window, files);
    ASSERT_TRUE(app.comesToSay("compareSentence", "The worst is laptop.qscope"));
    app.screenshot("fleet");
    const auto& table = app.find<QTableWidget>("compareTable");
    QStringList titles;
    for (int column = 0; column < 7; ++column)
        titles << table.horizontalHeaderItem(column)->text();
    EXPECT_EQ(titles.join('|'), "Recording|Verdict|GPU|Driver|Battery|Size to use|Worst exposure");
    EXPECT_THAT(textOf(table),
                testing::ContainsRegex("laptop.qscope .simulated.\\|At risk\\|.*\\|running on it\\|[0-9,]+ items"));
    EXPECT_EQ(table.item(1, 1)->data(Qt::DecorationRole), ui::theme().danger);
    const QList<QAbstractSeries*> series = app.window->findChild<QChartView*>()->chart()->series();
    EXPECT_EQ(std::ranges::count(series, QAbstractSeries::SeriesTypeLine, &QAbstractSeries::type), 2)
        << "the limit and the margin";

    drop(*app.window, {besideTests("examples/rows.json")});
    EXPECT_TRUE(app.comesToSay("kernel", "rows.json"));
}

TEST(Files, ANoticeFoldsNoChartOnASmallScreen) {
    static_cast<void>(sampleRun().save(scratch("a.qscope")));
    const OpenWindow app({});
    drop(*app.window, {scratch("a.qscope")});
    ASSERT_TRUE(app.comesToSay("verdict", "afe"));
    ui::RunCharts& charts = app.window->livePage().charts();
    charts.timeline().hide(); // It takes its height only once its lanes have been read.
    const auto chartsShown = [&] {
        QCoreApplication::processEvents();
        charts.redraw();
        return std::ranges::count_if(std::views::iota(std::size_t{0}, ui::chartKinds().size()),
                                     [&](std::size_t chart) { return charts.stack().isShown(chart); });
    };
    const auto before = chartsShown();
    const int height = charts.stack().height();
    static_cast<ui::Banner*>(app.find("notice").parentWidget())->say(QString("A long notice. ").repeated(25));
    ASSERT_TRUE(eventually([&] { return charts.stack().height() < height - 30; }));
    EXPECT_EQ(chartsShown(), before);
}

TEST(Files, ABusyStartUpDoesNotFlattenTheCpuChart) {
    ui::ChartFrame frame{.startUpEnd = 1s};
    std::vector<ChartLine>& cpu = frame.data.counters.at(static_cast<std::size_t>(CounterKind::CpuPercent));
    cpu = {{.points = {{.time = 0s, .high = 1200}, {.time = 1s, .high = 200}}}};
    const ui::ChartKind& chart = ui::chartKinds().at(ui::chartTitled("CPU"));
    EXPECT_NEAR(chart.range(frame).high, 220, 1);
    EXPECT_THAT(chart.legend(frame).toStdString(), HasSubstr("up to 1200%"));
}

TEST(Files, AComparisonHasNoEmptyChartOrColumn) {
    for (const char* name : {"a.qscope", "b.qscope"})
        writeLaneRecording(scratch(name), 1000);
    const OpenWindow app({});
    drop(*app.window, {scratch("a.qscope"), scratch("b.qscope")});
    ASSERT_TRUE(app.comesToSay("compareSentence", "both before and after"));
    EXPECT_EQ(app.window->findChildren<QChartView*>().size(), 2) << "they have no CPU figures";
    EXPECT_THAT(textOf(app.find<QTableWidget>("compareTable")),
                testing::Not(testing::AnyOf(HasSubstr("||"), HasSubstr("–"))));
}

TEST(Finish, NoPageStartsEmptyAndEveryControlHasAName) {
    const OpenWindow app({});
    app.screenshot("first-start");
    for (const auto& [page, name] : {std::pair{"Experiments", "experimentIntroduction"},
                                     {"Tune", "tuneIntroduction"},
                                     {"Compare", "compareIntroduction"}}) {
        app.openPage(page);
        app.screenshot(QString("empty-") + page);
        EXPECT_TRUE(app.find(name).isVisible());
        EXPECT_GT(app.label(name).size(), 200U);
    }
    app.find<QAction>("manual").trigger();
    for (QWidget* widget : app.window->findChildren<QWidget*>()) {
        const bool isPartOfAnother = widget->focusProxy() != nullptr || widget->window()->windowType() == Qt::Popup ||
                                     widget->inherits("QTabWidget") || widget->inherits("QTableCornerButton");
        const bool isUnused = widget->objectName().endsWith("Button") && !widget->isVisible();
        if ((widget->focusPolicy() & Qt::TabFocus) != 0 && !isPartOfAnother && !isUnused) {
            EXPECT_NE(QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name), "")
                << widget->metaObject()->className() << " " << widget->objectName().toStdString();
        }
    }
}

TEST(Finish, TheManualHasContentsSearchAndAWayBack) {
    const OpenWindow app({});
    app.find<QAction>("manual").trigger();
    auto& contents = app.find<QListWidget>("manualContents");
    const auto& page = app.find<QTextBrowser>("manualPage");
    EXPECT_EQ(contents.currentItem()->text(), "The manual");
    EXPECT_EQ(contents.item(1)->text(), "From a timeout to the cure");
    EXPECT_EQ(contents.item(2)->text(), "My program times out at a client's");
    app.type("manualSearch", "read_csv");
    EXPECT_EQ(page.source().fileName(), "csv.md");
    EXPECT_EQ(page.textCursor().selectedText(), "read_csv");
    EXPECT_TRUE(contents.isRowHidden(0));
    Hands(app.find("manualWindow")).screenshot("manual");
    app.click("manualBack");
    EXPECT_EQ(page.source().fileName(), "index.md");
}

TEST(Finish, TheWindowOpensOnTheDeviceThatIsNamed) {
    ui::MainWindow window("sim:laptop");
    window.show();
    EXPECT_TRUE(Hands(window).comesToSay("machineOrigin", "This PC: sim:laptop"));
    EXPECT_EQ(window.controls().device(), "sim:laptop");
}

} // namespace qs::test
