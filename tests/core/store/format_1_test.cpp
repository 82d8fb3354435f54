// The files were written by the release of format 1, and expected.json holds what that release made of them.

#include "core/base/json_fields.hpp"
#include "core/capture/session/unsaved_runs.hpp"
#include "core/report/launch_csv.hpp"
#include "core/store/replay/recording.hpp"
#include "tests/support/files.hpp"
#include "tests/support/recordings.hpp"

#include <QCryptographicHash>

#include <gmock/gmock.h>

namespace qs::test {

using testing::HasSubstr;

class Format1 : public testing::TestWithParam<std::string> {};

TEST_P(Format1, OpensWholeAndUnchangedWithTheSameLaunches) {
    const Json then = Json::parse(readFile(besideTests("fixtures/format-1/expected.json"))).at(GetParam());
    const QString path = format1File(QString::fromStdString(GetParam()));
    const auto bytes = [&] { return readFile(path) + (hasJournal(path) ? readFile(path + "-wal") : ""); };
    const std::string before = bytes();

    const Recording recording(path);
    const qs::Run& run = recording.mainRun().run;
    exportLaunchCsv(recording.mainRun(), scratch("now.csv"), true);
    const QByteArray csv = QByteArray::fromStdString(inColumnsOfFormat1(readFile(scratch("now.csv"))));
    EXPECT_EQ(QCryptographicHash::hash(csv, QCryptographicHash::Sha256).toHex().toStdString(),
              then["csv_sha256"].get<std::string>());
    EXPECT_EQ(nameOf(recording.ending().outcome), then["outcome"].get<std::string>());
    EXPECT_EQ(run.segments.size(), then["segments"]);
    EXPECT_EQ(run.machine.facts.size(), then["facts"]);
    if (GetParam() != "refused" && GetParam() != "run") {
        EXPECT_EQ(nameOf(recording.judgement().verdict), then["verdict"].get<std::string>());
    }
    std::vector<std::string> sentences;
    for (const Report& report : recording.reports)
        sentences.push_back(report.sentence);
    EXPECT_EQ(sentences, then["reports"].get<std::vector<std::string>>());

    EXPECT_THAT(everythingIn(path), HasSubstr("Verdict"));
    EXPECT_EQ(bytes(), before);
}

INSTANTIATE_TEST_SUITE_P(Kinds, Format1,
                         testing::Values("run", "refused", "watch", "tune", "experiment", "check", "timed-out",
                                         "killed"));

TEST(Format1Verdict, ASafeThatRestedOnAFewSmallLaunchesIsWithdrawn) {
    EXPECT_EQ(Recording(format1File("refused")).judgement().verdict, Verdict::CannotTell);
}

TEST(Format1Verdict, ASafeThatStoppedBeforeTheCostliestItemsIsWithdrawn) {
    EXPECT_EQ(Recording(format1File("run")).judgement().verdict, Verdict::AtRisk);
}

TEST(Format1Verdict, AnAdaptiveChunkWhoseOvershootIsUnknownIsNotSafe) {
    EXPECT_EQ(Recording(format1File("adaptive")).judgement().verdict, Verdict::CannotTell);
}

TEST(Format1Verdict, AWatchKeepsItsWaitsAndACheckItsSteps) {
    const Recording watch(format1File("watch"));
    EXPECT_EQ(watch.mainRun().run.segments.at(0).waits.cpu, 1'419'705'516ns);
    EXPECT_THAT(watch.findings(), testing::Contains(testing::Field(&Finding::id, "spinning-wait")));
    const Recording check(format1File("check"));
    EXPECT_EQ(check.mainReport()->steps.size(), 2U);
    EXPECT_EQ(check.mainReport()->notes.size(), 2U);
    EXPECT_EQ(check.advice().value().sync, SyncKind::Blocking);
}

TEST(Format1Recovery, AnInterruptedUnsavedRunIsSealedInItsOwnFormat) {
    const QString killed = format1File("killed");
    const QString unsaved = newUnsavedRunPath();
    for (const char* suffix : {"", "-wal"})
        writeFile(unsaved + suffix, readFile(killed + suffix));
    EXPECT_EQ(recoverInterruptedRuns().size(), 1U);
    EXPECT_FALSE(hasJournal(unsaved));
    EXPECT_EQ(everythingIn(unsaved), everythingIn(killed));
}

} // namespace qs::test
