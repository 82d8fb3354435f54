#include "tests/support/recordings.hpp"

#include "core/report/html_report.hpp"
#include "core/report/launch_csv.hpp"
#include "core/report/recording_text.hpp"
#include "core/report/report_text.hpp"
#include "core/report/run_json.hpp"
#include "core/store/replay/chart_data.hpp"
#include "tests/support/files.hpp"
#include "tests/support/programs.hpp"

#include <QRegularExpression>

namespace qs::test {

VirtualRun sampleRun() {
    return {loadProfile("desktop"),
            settingsFrom("chunk=20ms sync_every=never streams=2"),
            {{900ms, settingsFrom("chunk=1ms sync=event graph=on sync_every=3")}, {1100ms}},
            true};
}

std::string everythingIn(const QString& path) {
    const Recording recording(path);
    const StoredRun& stored = recording.mainRun();
    exportLaunchCsv(stored, scratch("all.csv"), true);
    static_cast<void>(chartData(stored, {0s, 2s}, 100, true));
    static_cast<void>(launchNear(stored, 500ms, true));
    return recordingJson(recording) + recordingText(recording, true) + htmlReport(recording) +
           readFile(scratch("all.csv"));
}

std::string inColumnsOfFormat1(const std::string& csv) {
    return QString::fromStdString(csv)
        .remove(QRegularExpression(R"((,,,,[0-9.]*|,thread,call_site,range,chunk_us)(?=\r\n))"))
        .toStdString();
}

QString format1File(const QString& name) {
    const QString fixture = besideTests("fixtures/format-1/" + name + ".qscope");
    if (hasJournal(fixture))
        writeFile(scratch(name + ".qscope-wal"), readFile(fixture + "-wal"));
    return writeFile(scratch(name + ".qscope"), readFile(fixture));
}

} // namespace qs::test
