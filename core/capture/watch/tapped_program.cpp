#include "core/capture/watch/tapped_program.hpp"

#include "core/base/platform/system_library.hpp"
#include "core/base/quantity.hpp"
#include "core/wire/steering_orders.hpp"
#include "core/wire/tap_records.hpp"

#include <QCoreApplication>
#include <QDir>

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

QString tapForLoaders() {
    const QString tap = QDir::toNativeSeparators(
        QDir::cleanPath(QDir(QCoreApplication::applicationDirPath()).filePath(QS_TAP_FROM_PROGRAMS)));
    if (!QFileInfo::exists(tap))
        throw Error(tap.toStdString() + " is missing. Install QueueScope again.");
    return QString::fromStdU16String(inPlainLetters(tap.toStdU16String()).u16string());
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

} // namespace

bool anotherInjectionIsSet(const WatchOrder& order) {
    return !environmentAsAsked(order).value(kInjectionVariable).isEmpty();
}

TappedProgram startWithTap(const WatchOrder& order, const Machine& machine,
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
    program->start(order.program, order.arguments);
    if (!program->waitForStarted())
        throw Error(printable(QDir::toNativeSeparators(order.program).toStdString()) +
                    " cannot be started: " + program->errorString().toStdString() + ".");
    return program;
}

} // namespace qs
