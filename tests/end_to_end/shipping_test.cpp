// Steering where nothing is recorded: from a launcher, and from a tap that a vendor ships. On the stand-ins.

#include "core/model/settings/steering_file.hpp"
#include "tests/support/files.hpp"
#include "tests/support/programs.hpp"

#include <QDir>
#include <QJsonArray>
#include <gmock/gmock.h>

namespace qs::test {
namespace {

using testing::HasSubstr;

struct ShippedTap : WithStandInDriver {
    ShippedTap() {
        QDir().mkpath(scratch("queuescope"));
        QFile::copy(besideTests("stand-in-shipping"), scratch("product"));
        QFile::copy(besideTests("steered.fatbin"), scratch("steered.fatbin"));
        QFile::copy(besideTests("../lib/queuescope/queuescope-tap.so"), scratch("queuescope/queuescope-tap.so"));
    }

    static void steerWith(const char* text) { writeFile(scratch(QString("queuescope/") + kSteeringFileName), text); }

    static Finished statusWith(const QStringList& environment = {}) {
        QProcess product;
        product.setWorkingDirectory(scratch());
        product.start("env", environment + QStringList{"./product"});
        return {.exitCode = awaitExit(product).exitCode, .out = readFile(scratch("steering-status.json"))};
    }
};

using Launcher = WithStandInDriver;

} // namespace

TEST_F(ShippedTap, SaysItsSettingsAndWhatItSplitInACallAndInAFile) {
    steerWith(R"({"chunk": "20ms", "share": "80%"})");
    const Finished status = statusWith({"QUEUESCOPE_STATUS_FILE=état.json"});
    EXPECT_EQ(status.text("state"), "active");
    EXPECT_EQ(status.json()["settings"]["chunk_ms"].toDouble(), 20);
    EXPECT_EQ(status.json()["settings"]["share_pct"].toInt(), 80);
    EXPECT_EQ(status.json()["split"][0]["kernel"].toString(), "paint");
    EXPECT_EQ(readFile(scratch("état.json")), status.out);
    QFile::link(scratch("nowhere"), scratch("link"));
    statusWith({"QUEUESCOPE_STATUS_FILE=link"});
    EXPECT_TRUE(QFileInfo(scratch("link")).isSymLink());
}

TEST_F(ShippedTap, AMissingOrWrongFileMeansTheDefaults) {
    for (const char* cause : {kSteeringFileName, "chunk"}) {
        const Finished status = statusWith();
        EXPECT_EQ(status.text("state"), "active-with-defaults");
        EXPECT_THAT(status.text("problem"), HasSubstr(cause));
        EXPECT_EQ(status.json()["split"][0]["launches"].toInt(), 1);
        steerWith(R"({"chunk": "soon"})");
    }
}

TEST_F(ShippedTap, SaysWhatItLeftWholeAndWhenItCannotSteer) {
    steerWith("{}");
    EXPECT_THAT(
        statusWith({"STAND_IN_DRIVER=refuses-copies"}).json()["left_whole"][0]["reason"].toString().toStdString(),
        HasSubstr("refuses its PTX"));
    EXPECT_EQ(statusWith({"STAND_IN_CUPTI=ignores-changes"}).text("state"), "inactive");
    const Finished refused = statusWith({"STAND_IN_CUPTI=refuses-late"});
    EXPECT_EQ(refused.text("state"), "inactive");
    EXPECT_THAT(refused.text("problem"), HasSubstr("CUPTI refused"));
    EXPECT_EQ(refused.exitCode, 1);
    QFile::remove(scratch("queuescope/queuescope-tap.so"));
    EXPECT_EQ(statusWith().text("state"), "not-loaded");
}

TEST_F(Launcher, TheProgramGetsItsSignals) {
    const auto launcher =
        startCli(R"(steer --no-record -- sh -c "trap 'exit 7' TERM; touch started; while :; do sleep 0.1; done")");
    ASSERT_TRUE(eventually([] { return QFile::exists(scratch("started")); }));
    launcher->terminate();
    EXPECT_EQ(awaitExit(*launcher).exitCode, 7);
    EXPECT_THAT(cli("steer --no-record -- ./nothing").err, HasSubstr("./nothing cannot be started"));
}

TEST_F(Launcher, ArgumentsAndTheEnvironmentArriveByteForByte) {
    for (const char* command : {"watch", "steer", "steer --no-record"}) {
        QProcess shell;
        shell.start(
            "sh",
            {"-c",
             QString(
                 R"sh(word=$(printf 'caf\351'); WORD=$word "$0" %1 -- sh -c 'printf %s/%s/%s "$0" "$1" "$WORD"' "$word" '')sh")
                 .arg(command),
             besideTests("queuescope")});
        EXPECT_EQ(awaitExit(shell).out, "caf\351//caf\351") << command;
    }
}

TEST_F(Launcher, A32BitProgramIsNamedAsOne) {
    // The least that Linux takes for a program: its headers, and exit(0).
    const QByteArray program = QByteArray::fromHex(
        "7f454c46010101000000000000000000 0200030001000000 5400010034000000 0000000000000000 3400200001000000 00000000"
        "0100000000000000 0000010000000100 5b0000005b000000 0500000000100000 31db31c040cd80");
    QFile::setPermissions(writeFile(scratch("old"), program.toStdString()), QFile::ReadOwner | QFile::ExeOwner);
    for (const char* command : {"watch", "steer --no-record"})
        EXPECT_THAT(unwrapped(cli(command + std::string(" -- ./old")).err), HasSubstr("old is a 32-bit program"))
            << command;
}

} // namespace qs::test
