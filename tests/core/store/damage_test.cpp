#include "core/analysis/verdict/verdict.hpp"
#include "core/analysis/verdict/verdict_words.hpp"
#include "core/capture/engine/engine_reader.hpp"
#include "core/capture/recorder/recorder.hpp"
#include "core/report/run_text.hpp"
#include "core/store/format/event_codec.hpp"
#include "core/store/format_1/reader.hpp"
#include "tests/support/files.hpp"
#include "tests/support/recordings.hpp"

#include <gmock/gmock.h>

#include <random>

namespace qs::test {
namespace {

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

void expectAMessageOrTheSameFigures(const QString& good) {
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

} // namespace

TEST(Damage, ADamagedFileGivesAMessageOrTheVerySameFigures) {
    expectAMessageOrTheSameFigures(sampleRun().save(scratch("good.qscope")).path);
}

TEST(Damage, ADamagedFormat1FileGivesAMessageOrTheVerySameFigures) {
    expectAMessageOrTheSameFigures(format1File("timed-out"));
}

TEST(Damage, NonsenseInFormat1WithAValidChecksumNeverCrashes) {
    std::mt19937 random(5);
    int refused = 0;
    for (int round = 0; round < 400; ++round) {
        const QString path = format1File(std::array{"run", "watch", "timed-out", "refused", "tune"}.at(random() % 5));
        {
            const Database database(path.toStdString(), true);
            const auto row = static_cast<std::int64_t>(random() % database.queryInteger("SELECT count(*) FROM parts"));
            Statement select = database.prepare("SELECT rowid, data FROM parts LIMIT 1 OFFSET ?");
            ASSERT_TRUE(select.with(row).step());
            std::string data(select.bytes(1));
            damage(data, random);
            database.prepare("UPDATE parts SET data = ?, data_check = ? WHERE rowid = ?")
                .with(Statement::Blob{data}, format1::checksumOf(data), select.integer(0))
                .step();
        }
        refused += errorFrom([&] { everythingIn(path); }).empty() ? 0 : 1;
    }
    EXPECT_GT(refused, 100);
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
        EngineReader reader;
        try {
            for (const auto& record : stream)
                reader.take({record.first, record.second}, recorder);
        } catch (const DamagedData&) {
            ++refused;
        }
        recorder.finish();
        EventBlock events;
        for (const Part& part : recorder.takeChanges()) {
            if (part.key.kind == PartKind::Events) {
                ASSERT_NO_THROW(decodeEvents(part.data, events)) << "round " << round;
            }
        }
        EXPECT_NO_THROW((figuresText(run), findingsOf(run)));
        EXPECT_THAT(sentenceOf(judgeRun(run)), testing::EndsWith("."));
    }
    EXPECT_GT(refused, 100);
}

} // namespace qs::test
