#include "core/analysis/figures/spread.hpp"
#include "core/base/error.hpp"
#include "core/base/platform/clock.hpp"
#include "tests/bench/bench.hpp"

#include <QApplication>
#include <QFile>
#include <QLoggingCategory>
#include <QProcess>
#include <QTemporaryDir>

#include <fmt/core.h>

#include <map>

namespace qs::bench {

constexpr const char* kNumbersMark = "numbers:";

std::vector<double> numbersFrom(const QStringList& arguments) {
    return numbersPrintedBy(QStringList{QCoreApplication::applicationFilePath()} + arguments);
}

std::vector<double> numbersPrintedBy(const QStringList& command) {
    QProcess process;
    process.setProcessChannelMode(QProcess::MergedChannels);
    process.start(command.front(), command.mid(1));
    process.waitForFinished(300'000);
    const QString output = process.readAllStandardOutput();
    if (!output.contains(kNumbersMark))
        throw Error(command.join(' ').toStdString() + " gave no result: " + output.toStdString());
    std::vector<double> numbers;
    for (const QString& word : output.section(kNumbersMark, 1).section('\n', 0, 0).split(' ', Qt::SkipEmptyParts))
        numbers.push_back(word.toDouble());
    return numbers;
}

void printNumbers(const std::vector<double>& numbers) {
    std::string line = kNumbersMark;
    for (const double number : numbers)
        line += fmt::format(" {}", number);
    fmt::print("{}\n", line);
}

QString scratch(const QString& name) {
    static const QTemporaryDir folder;
    return folder.filePath(name);
}

Nanos timeOf(const std::function<void()>& action) {
    const Nanos before = monotonicNow();
    action();
    return monotonicNow() - before;
}

double peakMegabytes() {
    // Not getrusage, whose peak is inherited from the parent.
    QFile status("/proc/self/status");
    status.open(QIODevice::ReadOnly);
    return QString(status.readAll()).section("VmHWM:", 1).section("kB", 0, 0).toDouble() / 1024;
}

std::string withSpread(const std::vector<double>& values, int decimals) {
    const Spread spread = spreadOf(values).value();
    return fmt::format("{1:.{0}f} ({2:.{0}f} to {3:.{0}f})", decimals, spread.median, spread.low, spread.high);
}

void row(const std::string& label, const std::string& result) {
    fmt::print("  {:<46}{}\n", label, result);
}

} // namespace qs::bench

int main(int argc, char** argv) {
    using namespace qs::bench;
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    const std::string_view mode = argc > 1 ? argv[1] : "";
    if (mode == "--bare-loops") {
        const QCoreApplication application(argc, argv);
        printBareLoops();
        return 0;
    }
    if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM"))
        qputenv("QT_QPA_PLATFORM", "offscreen");
    QLoggingCategory::setFilterRules("default.warning=false");
    const QApplication application(argc, argv);
    qputenv("QUEUESCOPE_HOME", scratch("home").toUtf8());
    if (mode.starts_with("--")) {
        const std::map<std::string_view, void (*)(const QString&)> onFiles{
            {"--open", printOpening}, {"--export", printExport}, {"--import", printImport}};
        onFiles.contains(mode) ? onFiles.at(mode)(argv[2]) : printStartUp();
        return 0;
    }

    const QStringList wanted = QCoreApplication::arguments().mid(1);
    int ran = 0;
    for (const auto& [name, run] : {std::pair<const char*, void (*)()>{"pacer", pacerBench},
                                    {"pausing", pausingBench},
                                    {"batching", batchingBench},
                                    {"storage", storageBench},
                                    {"traces", tracesBench},
                                    {"commands", commandsBench},
                                    {"window", windowBench},
                                    {"survival", survivalBench},
                                    {"overhead", overheadBench},
                                    {"tracers", tracersBench}}) {
        if (wanted.isEmpty() || wanted.contains(name)) {
            fmt::print("{}\n", name);
            run();
            ++ran;
        }
    }
    if (ran == 0)
        fmt::print("Choose from pacer, pausing, batching, storage, traces, commands, window, survival, overhead and "
                   "tracers.\n");
    return ran == 0 ? 2 : 0;
}
