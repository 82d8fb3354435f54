#include "core/capture/watch/tapped_program.hpp"

#include "core/base/platform/process_tree.hpp"
#include "core/base/platform/system_library.hpp"
#include "core/base/quantity.hpp"
#include "core/capture/watch/program_start.hpp"
#include "core/wire/steering_orders.hpp"
#include "core/wire/tap_records.hpp"

#include <QCoreApplication>
#include <QDir>
#include <QStandardPaths>

namespace qs {
namespace {

constexpr const char* kRangesVariable = "NVTX_INJECTION64_PATH";
constexpr const char* kLibrariesVariable = "QUEUESCOPE_LIBRARY_DIR";

QProcessEnvironment environmentAsAsked(const WatchOrder& order) {
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    for (const QString& entry : order.environment)
        environment.insert(entry.section('=', 0, 0), entry.section('=', 1));
    return environment;
}

QProcessEnvironment environmentWithTap(const WatchOrder& order, const Machine& machine,
                                       const std::optional<std::string>& ringName) {
    QProcessEnvironment environment = environmentAsAsked(order);
    // Another profiler's injection is left in place, and reported.
    if (!anotherInjectionIsSet(order))
        environment.insert(kInjectionVariable, tapForLoaders());
    if (ringName && order.withRanges && environment.value(kRangesVariable).isEmpty())
        environment.insert(kRangesVariable, tapForLoaders());
    if (machine.conditions.architecture)
        environment.insert(kTapArchitectureVariable, QString::number(*machine.conditions.architecture));
    if (!environment.contains(kLibrariesVariable))
        environment.insert(kLibrariesVariable, order.libraryFolder.isEmpty() ? QCoreApplication::applicationDirPath()
                                                                             : order.libraryFolder);

    environment.remove(kTapRingVariable);
    environment.remove(kTapSteeringVariable);
    if (ringName)
        environment.insert(kTapRingVariable, QString::fromStdString(*ringName));
    if (order.steering) {
        const auto orders = SteeringOrders::of(*order.steering, machine.watchdog.asked(order.question));
        environment.insert(kTapSteeringVariable, QString::fromStdString(orders.text()));
    }
    return environment;
}

/// With no ring, nothing is recorded.
TappedProgram preparedWithTap(const WatchOrder& order, const Machine& machine,
                              const std::optional<std::string>& ringName) {
    if (order.steering && anotherInjectionIsSet(order))
        throw Error(
            "The program was not started: CUDA_INJECTION64_PATH is set, so it would run unsteered. Unset that.");
    if (!order.workingFolder.isEmpty() && !QFileInfo(order.workingFolder).isDir())
        throw Error("The working folder " + printable(QDir::toNativeSeparators(order.workingFolder).toStdString()) +
                    " does not exist.");
    TappedProgram program(new QProcess);
    program->setProcessEnvironment(environmentWithTap(order, machine, ringName));
    program->setWorkingDirectory(order.workingFolder);
    program->setInputChannelMode(QProcess::ForwardedInputChannel);
    program->setProcessChannelMode(order.outputFile.isEmpty() ? QProcess::ForwardedChannels : QProcess::MergedChannels);
    program->setStandardOutputFile(order.outputFile);
    program->setProgram(order.program);
    program->setArguments(order.arguments);
    return program;
}

Error cannotStart(const WatchOrder& order, const QString& reason) {
    return Error(printable(QDir::toNativeSeparators(order.program).toStdString()) +
                 " cannot be started: " + reason.toStdString() + ".");
}

} // namespace

QString tapForLoaders() {
    const QString tap = QDir::toNativeSeparators(
        QDir::cleanPath(QDir(QCoreApplication::applicationDirPath()).filePath(QS_TAP_FROM_PROGRAMS)));
    if (!QFileInfo::exists(tap))
        throw Error(tap.toStdString() + " is missing. Install QueueScope again.");
    return QString::fromStdU16String(inPlainLetters(tap.toStdU16String()).u16string());
}

bool anotherInjectionIsSet(const WatchOrder& order) {
    return !environmentAsAsked(order).value(kInjectionVariable).isEmpty();
}

TappedProgram startWithTap(const WatchOrder& order, const Machine& machine, const std::string& ringName) {
    TappedProgram program = preparedWithTap(order, machine, ringName);
    if (!order.typedWords.empty())
        keepTypedWords(*program, order.typedWords);
    ProcessTree::adoptOrphans();
    program->start();
    if (!program->waitForStarted())
        throw cannotStart(order, program->errorString());
    return program;
}

int handOverWithTap(const WatchOrder& order, const Machine& machine) {
    QString reason;
    if (const std::optional<int> code =
            handOverTo(*preparedWithTap(order, machine, std::nullopt), order.typedWords, reason))
        return *code;
    throw cannotStart(order, reason);
}

std::string describeIf32Bit(const WatchOrder& order) {
    const QString found = QStandardPaths::findExecutable(order.program);
    if (!is32BitProgram(found.isEmpty() ? order.program : found))
        return "";
    return printable(QFileInfo(order.program).fileName().toStdString()) +
           " is a 32-bit program, and only a 64-bit one can be watched or steered";
}

} // namespace qs
