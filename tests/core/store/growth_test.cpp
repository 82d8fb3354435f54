// Format 2 must open when it has more or less in it than this release writes.

#include "core/base/json_fields.hpp"
#include "core/model/forms/text_form.hpp"
#include "core/report/html_report.hpp"
#include "core/report/recording_text.hpp"
#include "core/report/report_text.hpp"
#include "core/report/run_json.hpp"
#include "core/store/format/bytes.hpp"
#include "core/store/format/event_codec.hpp"
#include "tests/support/files.hpp"
#include "tests/support/recordings.hpp"

#include <gmock/gmock.h>

namespace qs::test {
namespace {

using testing::HasSubstr;

void rewrite(const QString& path, PartKind kind, const std::function<void(std::string&)>& change) {
    RecordingFile file(path, RecordingFile::Mode::Resume);
    std::vector<Part> parts;
    file.scan(kind, 0, [&](const Part& part) { parts.emplace_back(part).data = file.read(part.key); });
    for (Part& part : parts)
        change(part.data);
    file.put(parts);
    file.seal();
}

void rewriteJson(const QString& path, PartKind kind, const std::function<void(Json&)>& change) {
    rewrite(path, kind, [&](std::string& data) {
        Json json = Json::parse(data);
        change(json);
        data = json.dump();
    });
}

void addUnknownFields(Json& json) {
    if (json.is_structured())
        for (Json& member : json)
            addUnknownFields(member);
    if (json.is_object())
        json["from_a_later_release"] = {{"list", {1, 2}}};
}

/// Gives each column the number that `renumber(table, column)` returns.
std::string renumbered(std::string_view events,
                       const std::function<std::uint64_t(std::uint64_t, std::uint64_t)>& renumber) {
    ByteWriter block;
    for (ByteReader tables(events); !tables.atEnd();) {
        const std::uint64_t table = tables.number();
        block.number(table);
        block.number(tables.number());
        ByteWriter changed;
        for (ByteReader columns(tables.piece()); !columns.atEnd();) {
            changed.number(renumber(table, columns.number()));
            changed.piece(columns.piece());
        }
        block.piece(changed.take());
    }
    return block.take();
}

} // namespace

TEST(Growth, UnknownFieldsTablesKindsAndColumnsChangeNothing) {
    const QString path = sampleRun().save(scratch("a.qscope")).path;
    const std::string before = everythingIn(path);
    for (const PartKind kind : {PartKind::Run, PartKind::State, PartKind::Stream, PartKind::Segment, PartKind::Figures})
        rewriteJson(path, kind, addUnknownFields);
    rewrite(path, PartKind::Events, [](std::string& data) {
        ByteWriter table;
        table.number(99);
        table.number(3);
        table.piece("anything");
        data = table.take() + data;
    });
    Database(path.toStdString(), true)
        .execute("INSERT INTO parts VALUES (0, 'later', 0, 0, 0, 0, 0, 0, 0, 'x'); ALTER TABLE parts ADD COLUMN later; "
                 "CREATE TABLE later (a)");
    EXPECT_EQ(everythingIn(path), before);
}

TEST(Growth, AnyFieldOfADescriptionMayBeAbsent) {
    const std::string whole = readFile(sampleRun().save(scratch("a.qscope")).path);
    int removed = 0;
    for (const PartKind kind : {PartKind::Run, PartKind::Segment, PartKind::Figures}) {
        const Json fields =
            Json::parse(RecordingFile(scratch("a.qscope"), RecordingFile::Mode::Read).read({kind})).flatten();
        for (const auto& field : fields.items()) {
            // A segment needs an end, and all of a list's entries are alike.
            if (field.key() == "/end_ns" || field.key().find("/facts/") != std::string::npos)
                continue;
            const Json::json_pointer place(field.key());
            const QString path = writeFile(scratch("less.qscope"), whole);
            rewriteJson(path, kind, [&](Json& json) {
                if (json.contains(place))
                    json[place.parent_pointer()].erase(place.back());
            });
            EXPECT_EQ(errorFrom([&] { recordingText(Recording(path), true); }), "") << field.key();
            ++removed;
        }
    }
    EXPECT_GT(removed, 100);
}

TEST(Growth, AColumnOfEventsThatIsAbsentHasItsDefaultAndAnUnknownOneIsPassedOver) {
    EventBlock block;
    block.add(GpuOperation{.id = 7, .size = 5, .stream = 3});
    const auto streamBecomesUnknown = [](std::uint64_t table, std::uint64_t column) {
        return table == 2 && column == 3 ? 99 : column;
    };
    decodeEvents(renumbered(encodeEvents(block), streamBecomesUnknown), block);
    EXPECT_THAT(block.operations(), testing::ElementsAre(GpuOperation{.id = 7, .size = 5}));
}

TEST(Growth, StoredSettingsNeedNotBeOnesThatCanBeTyped) {
    const Settings odd{.workload = "retired", .chunk = Nanos(1h), .sync = "retired", .ahead = 1000, .limit = 1ms};
    EXPECT_EQ(fromText<Settings>(toText(odd)), odd);
    const QString path = sampleRun().save(scratch("a.qscope")).path;
    rewriteJson(path, PartKind::Segment, [&](Json& json) { json["plan"]["settings"] = Json::parse(toText(odd)); });
    EXPECT_THAT(everythingIn(path), HasSubstr("retired"));
}

TEST(Growth, ACorrectedAnalysisReachesOldFilesAndWhatWasToldStaysOnRecord) {
    const QString path =
        VirtualRun("desktop", "workload=timer chunk=20ms sync_every=50 launches=200").save(scratch("a.qscope")).path;
    rewriteJson(path, PartKind::Figures, [](Json& figures) { figures["backlog"]["ns"] = 1; });
    rewriteJson(path, PartKind::State, [](Json& state) {
        state["told"] = {{"verdict", "safe"}, {"sentence", "All is well."}};
    });
    ASSERT_EQ(Recording(path).judgement().verdict, Verdict::Safe) << "figures of today's version are trusted";
    EXPECT_FALSE(Recording(path).toldOtherwise);

    rewriteJson(path, PartKind::Figures, [](Json& figures) { figures["analysis_version"] = kAnalysisVersion - 1; });
    const Recording run(path);
    EXPECT_EQ(run.judgement().verdict, Verdict::AtRisk);
    for (const std::string& shown : {recordingText(run, false), recordingJson(run), htmlReport(run)})
        EXPECT_THAT(shown, testing::AllOf(HasSubstr("All is well."), HasSubstr("At risk")));

    const Report tuned{.id = std::string(kTuneReport),
                       .sentence = "Ship it.",
                       .verdict = Verdict::Safe,
                       .advice = Advice{.items = 9},
                       .focus = Focus{}};
    RecordingFile(path, RecordingFile::Mode::Resume).put(std::array{Part{{PartKind::Report}, toText(tuned)}});
    const Recording answer(path);
    EXPECT_EQ(answer.mainReport()->verdict, Verdict::AtRisk);
    EXPECT_FALSE(answer.advice());
    for (const std::string& shown : {recordingText(answer, false), recordingJson(answer), htmlReport(answer)})
        EXPECT_THAT(shown, testing::AllOf(HasSubstr("Ship it."), HasSubstr("At risk")));
}

} // namespace qs::test
