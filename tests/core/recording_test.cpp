#include "core/analysis/chart_data.hpp"
#include "core/export/html_report.hpp"
#include "core/export/launch_csv.hpp"
#include "core/export/report_text.hpp"
#include "core/export/run_json.hpp"
#include "core/export/run_text.hpp"
#include "core/recording/codec.hpp"
#include "core/session/recorder.hpp"
#include "tests/support/files.hpp"
#include "tests/support/programs.hpp"
#include "tests/support/virtual_run.hpp"

#include <QDir>

#include <gmock/gmock.h>

#include <random>

namespace qs::test {
namespace {

using testing::HasSubstr;

VirtualRun sampleRun() {
    return {loadProfile("desktop"),
            settingsFrom("chunk=20ms sync_every=never streams=2"),
            {{900ms, settingsFrom("chunk=1ms sync=event graph=on sync_every=3")}, {1100ms}},
            true};
}

std::string openError(const QString& path) {
    return errorFrom([&] { openRecording(path); });
}

/// Everything that the product would show of a file.
std::string everythingIn(const QString& path) {
    const Recording recording(path);
    const StoredRun& stored = recording.mainRun();
    exportLaunchCsv(stored, scratch("all.csv"), true);
    static_cast<void>(chartData(stored, {0s, 2s}, 100, true));
    static_cast<void>(launchNear(stored, 500ms, true));
    return recordingJson(recording) + recordingText(recording, true) + htmlReport(recording) +
           readFile(scratch("all.csv"));
}

void damage(std::string& bytes, std::mt19937& random) {
    if (bytes.empty())
        return;
    const std::size_t at = random() % bytes.size();
    switch (random() % 5) {
    case 0: bytes.resize(at); break;
    case 1: bytes[at] = static_cast<char>(bytes[at] ^ (1 << random() % 8)); break;
    case 2: bytes[at] = "0123456789-"[random() % 11]; break;
    case 3:
        std::generate_n(&bytes[at], std::min<std::size_t>(1 + random() % 64, bytes.size() - at),
                        [&] { return static_cast<char>(random()); });
        break;
    default:
        std::fill_n(&bytes[at], std::min<std::size_t>(1 + random() % 4096, bytes.size() - at),
                    random() % 2 == 0 ? '\0' : '\xff');
    }
}

} // namespace

TEST(Recording, LaunchesComeBackExactly) {
    const std::vector<TimedLaunch> timed = sampleRun().launches();
    std::vector<Launch> launches(timed.begin(), timed.end());
    launches.push_back(
        {1ULL << 60U, 5, {1h, 2h}, 7ns, {}, {}, Span{3h, 4h}, 70000, 9, LaunchStatus::Unfinished, true, true});
    std::vector<Launch> decoded;
    decodeLaunches(encodeLaunches(launches), decoded);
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
    EXPECT_THAT(altered("DELETE FROM parts WHERE kind = 'launches' AND segment = 1"), HasSubstr("is damaged"));
    EXPECT_THAT(altered("DROP TABLE parts; CREATE VIEW parts AS WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n "
                        "FROM r) SELECT * FROM r"),
                HasSubstr("is damaged"));
}

TEST(Damage, ADamagedFileGivesAMessageOrTheVerySameFigures) {
    const QString good = sampleRun().save(scratch("good.qscope")).path;
    const std::string expected = everythingIn(good);
    std::mt19937 random(1);
    int refused = 0;
    for (int round = 0; round < 1000; ++round) {
        std::string bytes = readFile(good);
        damage(bytes, random);
        const QString path = writeFile(scratch("damaged.qscope"), bytes);
        refused += errorFrom([&] { EXPECT_EQ(everythingIn(path), expected) << "round " << round; }).empty() ? 0 : 1;
    }
    EXPECT_GT(refused, 500);
}

// Checksums stop accidents, so these parts are damaged before theirs is worked out.
TEST(Damage, NonsenseWithAValidChecksumNeverCrashes) {
    const QString good = sampleRun().save(scratch("good.qscope")).path;
    std::vector<Part> parts;
    const RecordingFile source(good, RecordingFile::Mode::Read);
    for (std::size_t kind = 0; kind < enumNames(PartKind{}).size(); ++kind)
        source.scan(static_cast<PartKind>(kind), 0,
                    [&](const Part& part) { parts.emplace_back(part).data = source.read(part.key); });

    std::mt19937 random(2);
    int refused = 0;
    for (int round = 0; round < 400; ++round) {
        const QString path = writeFile(scratch("crafted.qscope"), readFile(good));
        Part part = parts[random() % parts.size()];
        damage(part.data, random);
        {
            RecordingFile file(path, RecordingFile::Mode::Resume);
            file.put({&part, 1});
            file.seal();
        }
        refused += errorFrom([&] { everythingIn(path); }).empty() ? 0 : 1;
    }
    EXPECT_GT(refused, 100);
}

TEST(Damage, ADamagedRecordStreamLeavesARunThatCanBeStored) {
    const auto records = sampleRun().records;
    std::mt19937 random(3);
    int refused = 0;
    for (int round = 0; round < 1000; ++round) {
        auto stream = records;
        auto& [type, payload] = stream[random() % stream.size()];
        if (random() % 8 == 0)
            type = static_cast<RecordType>(random() % 18);
        else
            damage(payload, random);
        stream.erase(stream.begin() + random() % stream.size());

        qs::Run run;
        Recorder recorder(run, 0);
        try {
            for (const auto& record : stream)
                recorder.take({record.first, record.second});
        } catch (const DamagedData&) {
            ++refused;
        }
        recorder.finish();
        std::vector<Launch> launches;
        for (const Part& part : recorder.takeChanges()) {
            if (part.key.kind == PartKind::Launches) {
                ASSERT_NO_THROW(decodeLaunches(part.data, launches)) << "round " << round;
            }
        }
        EXPECT_THAT(runText(run), HasSubstr("Verdict"));
    }
    EXPECT_GT(refused, 100);
}

} // namespace qs::test
