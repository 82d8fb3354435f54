#include "core/report/launch_csv.hpp"
#include "core/store/format/event_codec.hpp"
#include "tests/support/files.hpp"
#include "tests/support/programs.hpp"
#include "tests/support/recordings.hpp"

#include <QDir>

#include <gmock/gmock.h>

namespace qs::test {
namespace {

using testing::HasSubstr;

std::string openError(const QString& path) {
    return errorFrom([&] { openRecording(path); });
}

} // namespace

TEST(Recording, LaunchesComeBackExactly) {
    const std::vector<TimedLaunch> timed = sampleRun().launches();
    std::vector<Launch> launches(timed.begin(), timed.end());
    launches.push_back({1ULL << 60U,
                        5,
                        {1h, 2h},
                        7ns,
                        {},
                        {},
                        Span{3h, 4h},
                        {.kernel = 70000},
                        LaunchShape::of({1U << 30U, 65535, 3}, {4, 4, 64}, 255, 200 << 10),
                        70000,
                        9,
                        LaunchStatus::Unfinished,
                        true,
                        true});
    EventBlock block;
    for (const Launch& launch : launches) {
        block.add(GpuOperation{.id = launch.id,
                               .size = launch.items,
                               .start = launch.deviceStart,
                               .end = launch.deviceEnd,
                               .stream = launch.stream,
                               .name = launch.kernel,
                               .call = block.add(HostCall{.span = launch.call, .thread = launch.site.thread}),
                               .graph = launch.inGraph ? 0 : kNone,
                               .node = launch.sharesCall ? 1U : 0U,
                               .shape = launch.shape,
                               .status = launch.status,
                               .awaited = launch.awaited});
        if (launch.wait)
            block.add(HostCall{.span = *launch.wait, .lastCovered = launch.id, .kind = CallKind::Wait});
        if (launch.guardWait)
            block.add(HostCall{.span = *launch.guardWait, .lastCovered = launch.id, .kind = CallKind::GuardWait});
    }
    decodeEvents(encodeEvents(block), block);
    std::vector<Launch> decoded;
    block.forEachLaunch([&](const Launch& launch) { decoded.push_back(launch); });
    EXPECT_EQ(decoded, launches);
}

TEST(Recording, StoredFiguresAgreeWithTheLiveOnes) {
    const VirtualRun live("server", "workload=timer chunk=30us sync_every=50 ahead=1 streams=2 launches=10000");
    const Figures stored = live.save(scratch("a.qscope")).run.segments.at(0).figures;
    EXPECT_EQ(stored.done, 10000U);
    EXPECT_EQ(stored.gpu->p99, live.figures().gpu->p99);
    EXPECT_EQ(stored.waits.count, live.figures().waits.count);
    EXPECT_NEAR(static_cast<double>(stored.maxQueueDepth), static_cast<double>(live.figures().maxQueueDepth), 1);
    EXPECT_NEAR(ratio(stored.gpuBusy, live.figures().gpuBusy), 1, 0.01);
}

TEST(Recording, EveryReleasedFormatStillOpensWhole) {
    for (int version = 1; version <= kRecordingVersion; ++version) {
        const QString fixture = besideTests(QString("fixtures/format-%1").arg(version));
        exportLaunchCsv(openRecording(fixture + ".qscope").front(), scratch("now.csv"), true);
        const Csv now(scratch("now.csv"));
        const Csv then(fixture + ".csv");
        ASSERT_GT(then.rows.size(), 10U);
        ASSERT_EQ(now.rows.size(), then.rows.size());
        for (std::size_t row = 0; row < then.rows.size(); ++row)
            for (const auto& column : then.columns)
                ASSERT_EQ(now.text(row, column.first), then.text(row, column.first));
    }
}

TEST(Recording, OpeningLeavesTheFileAndItsFolderAlone) {
    const QString path = scratch("d\u00e9j\u00e0 vu #1 100%.qscope");
    static_cast<void>(sampleRun().save(path));
    const std::string before = readFile(path);
    QFile::setPermissions(path, QFile::ReadOwner);
    EXPECT_THAT(everythingIn(path), HasSubstr("SIMULATED"));
    EXPECT_EQ(readFile(path), before);
    EXPECT_EQ(QDir(scratch()).entryList({"*.qscope*"}).size(), 1);
}

TEST(Recording, AFileThatCannotBeOpenedSaysWhy) {
    const QString good = sampleRun().save(scratch("good.qscope")).path;
    const std::string bytes = readFile(good);
    const auto altered = [&](const char* sql) {
        const QString path = writeFile(scratch("altered.qscope"), bytes);
        Database(path.toStdString(), true).execute(sql);
        return openError(path);
    };
    EXPECT_THAT(openError(scratch("absent")), HasSubstr("does not exist"));
    EXPECT_THAT(openError(scratch()), HasSubstr("is not a file"));
    EXPECT_THAT(openError(writeFile(scratch("empty"), "")), HasSubstr("is empty"));
    EXPECT_THAT(openError(writeFile(scratch("text"), "launch,segment\n")), HasSubstr("not a QueueScope recording"));
    EXPECT_THAT(openError(writeFile(scratch("cut"), bytes.substr(0, bytes.size() - 100))), HasSubstr("cut short"));
    EXPECT_THAT(altered("PRAGMA application_id = 5"), HasSubstr("not a QueueScope recording"));
    EXPECT_THAT(altered("PRAGMA user_version = 99"), HasSubstr("newer QueueScope"));
    EXPECT_THAT(altered("DELETE FROM parts WHERE kind = 'events' AND segment = 1"), HasSubstr("is damaged"));
    EXPECT_THAT(altered("DROP TABLE parts; CREATE VIEW parts AS WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n "
                        "FROM r) SELECT * FROM r"),
                HasSubstr("is damaged"));
}

} // namespace qs::test
