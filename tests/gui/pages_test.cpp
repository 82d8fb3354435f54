#include "core/jobs/check/plan.hpp"
#include "tests/gui/program_window.hpp"
#include "tests/support/files.hpp"
#include "ui/check_window.hpp"

#include <QApplication>
#include <QClipboard>
#include <QDesktopServices>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QTest>
#include <QTextBrowser>
#include <QUrlQuery>

#include <gmock/gmock.h>

namespace qs::test {
using testing::HasSubstr;

TEST(Pages, TuneAdvisesAndOneClickAppliesIt) {
    const OpenWindow app("sim:desktop");
    app.menu("openKernel", besideTests("examples/rows.json"));
    app.openPage("Tune");
    app.click("runTune");
    ASSERT_TRUE(app.comesToSay("tuneSentence", " rows at a time"));
    app.click("applyAdvice");
    app.click("copyAdvice");
    app.screenshot("tune");
    const QString items = app.find<QLineEdit>("chunk").text();
    EXPECT_GT(items.toInt(), 1);
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(), HasSubstr("chunk = " + items.toStdString() + ";"));
    app.click("start");
    EXPECT_TRUE(app.comesToSay("verdict", "Safe"));
    EXPECT_TRUE(app.comesToSay("chunkNote", "rows in"));
    app.stop();
}

TEST(Pages, AnExperimentGivesASentenceATableAndCsv) {
    const OpenWindow app("sim:server");
    app.openPage("Experiments");
    app.choose("experiment", "Sync modes");
    app.click("runExperiment");
    ASSERT_TRUE(app.comesToSay("experimentSentence", "After a 2 ms kernel"));
    app.screenshot("experiment");
    EXPECT_EQ(app.find<QTableWidget>("experimentTable").rowCount(), 36);
    app.withFile(scratch("sync.csv"), [&] { app.click("experimentExport"); });
    ASSERT_TRUE(app.comesToSay("notice", "Saved"));
    EXPECT_THAT(readFile(scratch("sync.csv")), HasSubstr("sync,2 ms,predictive,wake_p50,us,"));
}

TEST(Pages, AFindingJumpsToItsEvidenceAndSettingsCompare) {
    const OpenWindow app("sim:server");
    app.type("chunk", "200us");
    app.type("sync_every", "never");
    app.click("start");
    ASSERT_TRUE(app.measures(0, 1s));
    EXPECT_TRUE(app.comesToSay("verdict", "But see the findings below."));
    app.click("adaptive");
    app.type("chunk", "10ms");
    app.type("sync_every", "1");
    app.choose("sync", "blocking");
    ASSERT_TRUE(app.measures(1, 1500ms));
    app.stop();
    EXPECT_EQ(app.run().segments.back().plan.settings.chunk, Chunk(Adaptive{10ms}));
    EXPECT_EQ(app.label("findingHeading"), "The launch queue is full");
    app.screenshot("findings");
    app.click("showEvidence");
    const Span view = app.window->livePage().charts().view();
    EXPECT_LT(view.length(), 100ms);
    EXPECT_TRUE(view.overlaps(
        {app.run().segments[0].figures.stalls.longest.at, app.run().segments[0].figures.stalls.longest.at}));
    app.click("showFix");
    EXPECT_THAT(app.find<QPlainTextEdit>("shownText").toPlainText().toStdString(), HasSubstr("cudaEventBlockingSync"));

    app.openPage("Compare");
    app.click("compareSettings");
    ASSERT_TRUE(app.comesToSay("compareSentence", "The worst is"));
    EXPECT_THAT(textOf(app.find<QTableWidget>("compareTable")), HasSubstr("better"));
    app.screenshot("compare");
}

TEST(Pages, AKitFromTheMenuRunsInTheOneButtonWindow) {
    {
        const OpenWindow app("sim:laptop");
        app.type("chunk", "200ms");
        QTimer::singleShot(0, [&] {
            app.find<QLineEdit>("kitVendor").setText("Example Imaging");
            app.find<QLineEdit>("kitMessage").setText("This finds out why <b>rendering</b> stops on your PC.");
            app.find<QLineEdit>("kitSendTo").setText("support@example.com");
            app.find<QLineEdit>("kitMeanwhile").setText("Render at half size.");
            app.click("formAccept");
            EXPECT_THAT(app.label("formProblem"), HasSubstr("as a count of items"));
            app.find<QLineEdit>("kitChunk").setText("350,000,000");
            Hands(*QApplication::activeModalWidget()).screenshot("make-kit");
            app.withFile(scratch("kit"), [&] { app.click("formAccept"); });
        });
        app.find<QAction>("makeKit").trigger();
        ASSERT_THAT(app.label("notice"), HasSubstr("Made the kit"));
    }
    ui::CheckWindow window(scratch("kit/plan.json"), "sim:laptop", scratch());
    window.show();
    const Hands client(window);
    client.screenshot("check-before");
    client.click("check");
    ASSERT_TRUE(client.comesToSay("result", "At risk: test work that stands in for Example Imaging's"));
    client.screenshot("check");
    EXPECT_THAT(client.label("steps"), testing::AllOf(HasSubstr("Plug the PC in"), HasSubstr("support@example.com"),
                                                      testing::Not(HasSubstr("exposure"))));
    EXPECT_THAT(client.label("steps"), HasSubstr("Render at half size."));

    // Its slot keeps each address in its history, and no other program is started.
    QTextBrowser opened;
    QList<QUrl> addresses;
    QObject::connect(&opened, &QTextBrowser::sourceChanged, [&](const QUrl& url) { addresses << url; });
    for (const char* scheme : {"file", "mailto"})
        QDesktopServices::setUrlHandler(scheme, &opened, "setSource");
    client.click("check");
    for (const char* scheme : {"file", "mailto"})
        QDesktopServices::unsetUrlHandler(scheme);
    ASSERT_EQ(addresses.size(), 2);
    EXPECT_EQ(QDir(addresses[0].toLocalFile()), QDir(scratch()));
    EXPECT_EQ(addresses[1].path(), "support@example.com");
    EXPECT_TRUE(QUrlQuery(addresses[1])
                    .queryItemValue("body", QUrl::FullyDecoded)
                    .contains(QFileInfo(window.savedFile()).fileName()));

    client.click("readFile");
    EXPECT_THAT(client.find<QPlainTextEdit>("shownText").toPlainText().toStdString(), HasSubstr("TdrDelay"));

    const OpenWindow developer({});
    developer.menu("open", window.savedFile());
    EXPECT_TRUE(developer.comesToSay("notice", "The size to use"));
    developer.screenshot("check-opened");
}

TEST(Pages, AStoppedCheckStillSavesItsFile) {
    ui::CheckWindow window(std::nullopt, "sim:desktop", scratch());
    window.show();
    const Hands client(window);
    client.click("check");
    QTest::qWait(QApplication::doubleClickInterval() + 50);
    client.click("check");
    EXPECT_TRUE(client.comesToSay("result", "Cannot tell: the check was stopped"));
    EXPECT_THAT(client.label("steps"), HasSubstr("Run the check again"));
    EXPECT_EQ(Recording(window.savedFile()).ending().outcome, Outcome::Stopped);
}

TEST(Pages, ADoubleClickDoesNotStopTheCheck) {
    const int usual = QApplication::doubleClickInterval();
    QApplication::setDoubleClickInterval(600'000); // However busy the machine is, the two clicks are one.
    ui::CheckWindow window(std::nullopt, "sim:desktop", scratch());
    window.show();
    const Hands client(window);
    client.click("check");
    client.click("check");
    QApplication::setDoubleClickInterval(usual);
    EXPECT_TRUE(client.comesToSay("result", "Safe"));
}

TEST(Pages, ANameWithADotStillGetsItsEnding) {
    const OpenWindow app("sim:desktop");
    app.menu("savePicture", scratch("charts v1.2"));
    EXPECT_TRUE(app.comesToSay("notice", "charts v1.2.png"));
}

} // namespace qs::test
