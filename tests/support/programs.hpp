#pragma once

#include "core/capture/session/session.hpp"

#include <QJsonArray>
#include <QJsonObject>
#include <QProcess>

#include <gtest/gtest.h>

namespace qs::test {

struct Finished {
    int exitCode = -1;
    std::string out;
    std::string err;

    [[nodiscard]] QJsonValue json() const;
    [[nodiscard]] std::string text(const char* key) const { return json()[key].toString().toStdString(); }
    [[nodiscard]] std::vector<std::string> findings() const;
    [[nodiscard]] QJsonValue segment(int index = 0) const { return json()["segments"][index]; }
};

/// Starts the command line in the scratch folder. The arguments are split at spaces outside double quotes.
std::unique_ptr<QProcess> startCli(const std::string& arguments);
Finished awaitExit(QProcess& process);
Finished cli(const std::string& arguments);

/// A report's text on one line.
std::string unwrapped(const std::string& text);

/// The id of the engine that a command line has started. Linux only.
int engineOf(const QProcess& parent);

/// Makes the stand-in driver this PC's cuda:0, for the programs that a test starts. Linux only.
struct WithStandInDriver : testing::Test {
    WithStandInDriver();
    ~WithStandInDriver() override;

    QString build;
};

/// Settings from flags without their hyphens: "workload=timer chunk=2ms sync_every=never".
Settings settingsFrom(const std::string& pairs);

/// Waits for a session's end and returns its run.
const Run& finish(Session& session);
/// Waits until this segment of a live session has finished this many launches.
bool reaches(const Session& session, std::size_t segment, std::uint64_t done);

} // namespace qs::test
