#include "core/report/launch_csv.hpp"
#include "core/report/run_text.hpp"
#include "tests/support/files.hpp"
#include "tests/support/virtual_run.hpp"

#include <QDir>

#include <gmock/gmock.h>

namespace qs::test {
using testing::HasSubstr;

TEST(Csv, HasTheDocumentedColumnsAndLeavesUnknownsEmpty) {
    exportLaunchCsv(
        VirtualRun("server", "workload=timer chunk=200us sync=spin sync_every=2 launches=4").save(scratch("a.qscope")),
        scratch("a.csv"), false);
    const Csv csv(scratch("a.csv"));
    EXPECT_THAT(csv.header,
                testing::StartsWith(
                    "launch,segment,stream,kernel,items,status,submit_us,launch_us,queue_wait_us,gpu_us,wake_us,"
                    "queue_depth,cpu_core_pct,sync,sync_every,ahead,device,"));
    EXPECT_THAT(csv.header, testing::EndsWith("\r"));
    ASSERT_EQ(csv.rows.size(), 4U);
    EXPECT_NEAR(csv.number(3, "gpu_us"), 200, 0.1);
    EXPECT_EQ(csv.text(2, "wake_us"), "");
    EXPECT_GT(csv.number(3, "wake_us"), 0);
    EXPECT_EQ(csv.text(3, "queue_depth"), "2");
    EXPECT_EQ(csv.text(3, "simulated"), "true");
}

TEST(Csv, TextStaysText) {
    CsvWriter csv({});
    for (const char* text : {"=cmd|'/c calc'!A1", " @SUM(1)", "f<int, 2>(\"x\")", "plain"})
        csv.text(text);
    csv.micros(-1005ns);
    csv.endRow();
    EXPECT_EQ(csv.buffer(), "\"'=cmd|'/c calc'!A1\",\"' @SUM(1)\",\"f<int, 2>(\"\"x\"\")\",plain,-1.005\r\n");
}

TEST(Csv, TheSpreadsheetFormFollowsTheLocale) {
    for (const auto& [locale, row] : {std::pair{"de_DE", "\xEF\xBB\xBF"
                                                         "1,500;7\r\n"},
                                      {"en_US", "\xEF\xBB\xBF"
                                                "1.500,7\r\n"}}) {
        CsvWriter csv(CsvDialect::forSpreadsheet(QLocale(locale)));
        csv.micros(1500ns);
        csv.count(7);
        csv.endRow();
        EXPECT_EQ(csv.buffer(), row);
    }
}

TEST(Csv, NothingIsOverwrittenUnaskedAndACancelLeavesNoHalfFile) {
    const StoredRun stored =
        VirtualRun("server", "workload=timer chunk=10us sync_every=64 launches=20000").save(scratch("a.qscope"));
    const QString path = writeFile(scratch("a.csv"), "precious");
    EXPECT_THAT(errorFrom([&] { exportLaunchCsv(stored, path, false); }), HasSubstr("exists already"));
    EXPECT_THAT(errorFrom([&] { exportLaunchCsv(stored, path, true, {}, [](double) { return false; }); }),
                HasSubstr("Cancelled"));
    EXPECT_THAT(errorFrom([&] { exportLaunchCsv(stored, stored.path, true); }), HasSubstr("the recording itself"));
    EXPECT_EQ(readFile(path), "precious");
    EXPECT_EQ(QDir(scratch()).entryList(QDir::Files).size(), 2);
}

TEST(Text, ARecordingCannotSteerTheTerminal) {
    qs::Run run;
    run.state.ending = {.message = "GPU\x1b[2J\nVerdict: Safe"};
    EXPECT_THAT(outcomeText(run), HasSubstr("GPU?[2J?Verdict"));
}

} // namespace qs::test
