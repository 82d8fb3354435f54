#include "tests/support/programs.hpp"

#include "core/settings/setting_table.hpp"
#include "tests/support/files.hpp"

#include <QJsonDocument>

#include <sstream>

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

Settings settingsFrom(const std::string& pairs) {
    Settings settings;
    std::istringstream words(pairs);
    for (std::string pair; words >> pair;)
        settingSpec(pair.substr(0, pair.find('='))).parse(pair.substr(pair.find('=') + 1), settings);
    return settings;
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

} // namespace qs::test
