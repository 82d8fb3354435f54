// Steering on the stand-in that holds launches back and sleeps coarsely, as Windows is reported to. It shows nothing of
// real hardware.

#include "tests/bench/bench.hpp"

#include <QCoreApplication>
#include <QProcess>
#include <fmt/format.h>

namespace qs::bench {
namespace {

Nanos timeOnStandIns(const QStringList& command) {
    const QString libraries = "LD_LIBRARY_PATH=" + QCoreApplication::applicationDirPath() + "/stand-in";
    QProcess process;
    process.start("env", QStringList{libraries, "STAND_IN_DRIVER=like-windows"} + command);
    return timeOf([&] { process.waitForFinished(-1); });
}

} // namespace

void batchingBench() {
    constexpr int kRounds = 3;
    const QString folder = QCoreApplication::applicationDirPath();
    const QString tap = "CUDA_INJECTION64_PATH=" + folder + "/../lib/queuescope/queuescope-tap.so";
    fmt::print("  Simulated. The speed that is kept:\n");
    for (const auto& [label, arguments] : {std::pair{"one launch of 3 s", "render 3000"},
                                           {"launch 2 ms and wait", "ping 1500"},
                                           {"many launches with no wait", "flood 30000"}}) {
        const QStringList program = QStringList{folder + "/stand-in-steered"} + QString(arguments).split(' ');
        std::vector<double> kept(kRounds);
        std::ranges::generate(
            kept, [&] { return ratio(timeOnStandIns(program), timeOnStandIns(QStringList{tap} + program)); });
        row(label, withSpread(kept));
    }
}

} // namespace qs::bench
