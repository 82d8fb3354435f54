#include "core/store/files/sqlite.hpp"
#include "tests/support/files.hpp"
#include "tests/support/programs.hpp"
#include "tests/support/sample_traces.hpp"

#include <QFile>
#include <QScopeGuard>

#include <gmock/gmock.h>

namespace qs::test {
namespace {

using testing::HasSubstr;

TEST(Traces, EveryCommandOnRecordingsTakesThem) {
    writePyTorchTrace(scratch("torch.json.gz"), randomProgram(1, 500));
    writeNsightExport(scratch("nsys.sqlite"), randomProgram(2, 700));
    EXPECT_EQ(cli("show torch.json.gz --json").segment()["launches"].toInt(), 500);
    EXPECT_EQ(cli("show nsys.sqlite --limit 100ms --slower 50 --fail-on at-risk").exitCode, 1);
    EXPECT_THAT(cli("show nsys.sqlite --range epoch").out, HasSubstr("epoch"));
    EXPECT_THAT(cli("compare torch.json.gz nsys.sqlite").out, HasSubstr("nsys.sqlite against torch.json.gz"));

    ASSERT_EQ(cli("export nsys.sqlite --csv direct.csv").exitCode, 0);
    ASSERT_EQ(cli("import nsys.sqlite -o kept.qscope").exitCode, 0);
    ASSERT_EQ(cli("export kept.qscope --csv kept.csv").exitCode, 0);
    EXPECT_EQ(Csv(scratch("kept.csv")).rows.size(), 700);
    EXPECT_EQ(readFile(scratch("kept.csv")), readFile(scratch("direct.csv")));
}

TEST(Traces, ImportReplacesNothingUnasked) {
    writeNsightExport(scratch("nsys.sqlite"), randomProgram(2, 10));
    EXPECT_THAT(cli("import nsys.sqlite -o nsys.sqlite --force").err, HasSubstr("names it twice"));
    ASSERT_EQ(cli("import nsys.sqlite -o kept.qscope").exitCode, 0);
    EXPECT_EQ(cli("import nsys.sqlite -o kept.qscope").exitCode, 2);
    EXPECT_THAT(cli("import kept.qscope -o again.qscope").err, HasSubstr("is a QueueScope recording already"));
}

TEST(Traces, AReportGoesThroughNsysWhereThereIsOne) {
    const auto restore = qScopeGuard([path = qgetenv("PATH")] { qputenv("PATH", path); });
    qputenv("PATH", scratch().toLocal8Bit());
    writeFile(scratch("a report.nsys-rep"), "NVIDIA Tegra Profiler Report 2025@3@1@90.");
    EXPECT_THAT(cli(R"(show "a report.nsys-rep")").err, HasSubstr(R"(nsys export --type sqlite "a report.nsys-rep")"));

    writeNsightExport(scratch("exported"), randomProgram(2, 10));
    writeFile(scratch("nsys"), "#!/bin/sh\n[ -f \"$6\" ] && /bin/cp exported \"$5\"\n");
    QFile::setPermissions(scratch("nsys"), QFile::ReadOwner | QFile::ExeOwner);
    EXPECT_EQ(cli(R"(show "a report.nsys-rep" --json)").segment()["launches"].toInt(), 10);
}

TEST(Traces, BlockingCopiesDoNotPileUp) {
    // An upload from pageable memory returns just before its copy ends.
    SampleProgram program;
    for (const std::int64_t begin : {0, 300'020, 600'040})
        program.steps.push_back(
            {"cudaMemcpy", begin, begin + 300'000, TracedStep::Work::Upload, begin + 200, begin + 300'150});
    program.launch(900'060, 900'260, 901'260);
    program.call("cudaDeviceSynchronize", 900'070, 901'270);
    writePyTorchTrace(scratch("a.json"), program);
    const Finished shown = cli("show a.json --limit 2s --json");
    EXPECT_EQ(shown.text("verdict"), "safe") << shown.text("verdict_text");
    EXPECT_THAT(shown.findings(), testing::ElementsAre("copy-bound"));
}

TEST(Traces, ARangeThatIsNamedLikeALayerKeepsItsName) {
    SampleProgram program = randomProgram(1, 10);
    program.range = "/encoder/layer1/MatMul";
    writePyTorchTrace(scratch("a.json"), program);
    EXPECT_EQ(cli("show a.json --json --range /encoder/layer1/MatMul").json()["range"]["instances"].toInt(), 1);
}

TEST(Traces, AnExportThatLostItsKernelsGetsTheCause) {
    writeNsightExport(scratch("a.sqlite"), randomProgram(2, 10));
    Database(sqliteUri(scratch("a.sqlite"), false), true).execute("DROP TABLE CUPTI_ACTIVITY_KIND_KERNEL");
    EXPECT_THAT(cli("show a.sqlite").err, HasSubstr("has launch calls, but no kernel's times"));
}

TEST(Traces, AnExportIsReadWithTheJournalBesideIt) {
    writeNsightExport(scratch("b.sqlite"), randomProgram(2, 10));
    const Database writer(sqliteUri(scratch("b.sqlite"), false), true);
    writer.execute("PRAGMA journal_mode = WAL; UPDATE StringIds SET value = 'renamed' WHERE id = 1");
    EXPECT_EQ(cli("show b.sqlite --json").segment()["kernels"][0]["name"].toString(), "renamed");
}

} // namespace
} // namespace qs::test
