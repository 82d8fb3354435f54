#include "tests/support/programs.hpp"

#include "core/model/settings/setting_table.hpp"
#include "tests/support/files.hpp"

#include <QDir>
#include <QJsonDocument>

namespace qs::test {

QJsonValue Finished::json() const {
    return QJsonDocument::fromJson(QByteArray::fromStdString(out)).object();
}

std::unique_ptr<QProcess> startCli(const std::string& arguments) {
    auto process = std::make_unique<QProcess>();
    process->setWorkingDirectory(scratch());
    process->start(besideTests("queuescope"), QProcess::splitCommand(QString::fromStdString(arguments)));
    process->waitForStarted();
    return process;
}

Finished awaitExit(QProcess& process) {
    const bool exited = process.waitForFinished(300'000) && process.exitStatus() == QProcess::NormalExit;
    return {exited ? process.exitCode() : -1, process.readAllStandardOutput().toStdString(),
            process.readAllStandardError().toStdString()};
}

Finished cli(const std::string& arguments) {
    return awaitExit(*startCli(arguments));
}

int engineOf(const QProcess& parent) {
    int engine = 0;
    eventually([&] {
        const QDir threads(QString("/proc/%1/task").arg(parent.processId()));
        for (const QString& thread : threads.entryList(QDir::Dirs | QDir::NoDotAndDotDot))
            engine = std::max(
                engine, QByteArray::fromStdString(readFile(threads.filePath(thread + "/children"))).trimmed().toInt());
        return engine > 0;
    });
    return engine;
}

WithStandInDriver::WithStandInDriver() : build(qEnvironmentVariable("QUEUESCOPE_TEST_BUILD", besideTests("."))) {
    qputenv("LD_LIBRARY_PATH", (build + "/stand-in").toUtf8());
}

WithStandInDriver::~WithStandInDriver() {
    for (const char* name :
         {"LD_LIBRARY_PATH", "STAND_IN_PROFILE", "STAND_IN_CUDA_VERSION", "STAND_IN_CUPTI", "STAND_IN_WATCHDOG_MS",
          "STAND_IN_DRIVER", "QUEUESCOPE_LIBRARY_DIR", "CUDA_VISIBLE_DEVICES"})
        qunsetenv(name);
}

std::vector<std::string> Finished::findings() const {
    std::vector<std::string> ids;
    for (const QJsonValue finding : json()["findings"].toArray())
        ids.push_back(finding["id"].toString().toStdString());
    return ids;
}

Settings settingsFrom(const std::string& pairs) {
    return withChanges({}, pairs);
}

const Run& finish(Session& session) {
    if (!eventually([&] { return session.finished(); }))
        throw std::runtime_error("the session never finished");
    if (!session.recorded())
        throw Error(session.problem().value());
    return session.run()->unlocked().run;
}

bool reaches(const Session& session, std::size_t segment, std::uint64_t done) {
    const auto reached = [&](const StoredRun& stored) {
        return stored.run.segments.size() > segment && stored.run.segments[segment].figures.done >= done;
    };
    return eventually([&] { return session.finished() || session.run()->read(reached); }) &&
           session.run()->read(reached);
}

std::string unwrapped(const std::string& text) {
    return QString::fromStdString(text).simplified().toStdString();
}

} // namespace qs::test
