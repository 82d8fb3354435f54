#include "core/gpu/driver/real_host.hpp"
#include "core/gpu/sync/sync_mode.hpp"
#include "core/gpu/sync/waiter.hpp"
#include "tests/bench/bench.hpp"
#include "tests/gpu/bare_cuda.hpp"
#include "tests/gui/window_driver.hpp"
#include "tests/support/files.hpp"
#include "tests/support/programs.hpp"

#include <QCoreApplication>
#include <QDirIterator>
#include <QEventLoop>
#include <QStandardPaths>
#include <QTimer>

#include <fmt/core.h>

namespace qs::bench {
namespace {

using test::BareCuda;

struct Loop {
    const char* label;
    std::uint64_t fullGrids; ///< Of the compute workload. 0: an empty kernel.
    std::uint64_t launches;
    int rounds; ///< Many where the host sets the pace, since its speed wanders by a tenth from one to the next.
};

constexpr std::array kLoops{Loop{"empty kernel", 0, 60000, 101}, Loop{"10 us kernel, full grid", 1, 20000, 21},
                            Loop{"100 us kernel", 10, 3000, 21}};

double bareMicros(const BareCuda& bare, const Loop& loop) {
    return toMicros(timeOf([&] {
               for (std::uint64_t launch = 0; launch < loop.launches; ++launch)
                   loop.fullGrids == 0 ? bare.launchTimer(0)
                                       : bare.launchCompute(loop.fullGrids * bare.fullGridItems());
               bare.synchronize();
           })) /
           static_cast<double>(loop.launches);
}

std::string settingsFor(const BareCuda& bare, const Loop& loop) {
    return fmt::format("sync_every=never launches={} workload={} chunk={}", loop.launches,
                       loop.fullGrids == 0 ? "timer" : "compute",
                       std::max<std::uint64_t>(loop.fullGrids * bare.fullGridItems(), 1));
}

double microsOf(const Segment& segment) {
    return toMicros(segment.span().length()) / static_cast<double>(segment.figures.launches);
}

void timePerLaunch(Lab& lab, const BareCuda& bare) {
    for (const Loop& loop : kLoops) {
        std::vector<double> ratios;
        std::vector<double> bares;
        for (int round = 0; round < loop.rounds; ++round) {
            const double recorded = microsOf(lab.measure(test::settingsFrom(settingsFor(bare, loop))).segment);
            ratios.push_back(recorded / bares.emplace_back(bareMicros(bare, loop)));
        }
        row(fmt::format("{} (bare {} us)", loop.label, withSpread(bares, 2).substr(0, 5)), withSpread(ratios));
    }
}

double bareCpuPercent(const BareCuda& bare, const SyncMode& mode) {
    RealHost host;
    bare.driver.check(bare.driver.DevicePrimaryCtxSetFlags(0, mode.contextFlag), "setting the sync mode");
    const auto waiter = mode.makeWaiter({bare.driver, host, {bare.stream.get()}, false, Variant::None});
    Fence fence;
    fence.streamMask = 1;
    waiter->prepare(fence);
    const Nanos cpuBefore = processCpuTime().value();
    const Nanos took = timeOf([&] {
        for (int launch = 0; launch < 150; ++launch) {
            bare.launchTimer(2000);
            waiter->mark(fence);
            waiter->wait(fence, host.now() + 2ms);
        }
    });
    return 100 * ratio(processCpuTime().value() - cpuBefore, took);
}

void cpuFigures(Lab& lab, const BareCuda& bare) {
    for (const SyncMode& mode : syncModes()) {
        std::vector<double> differences;
        double own = 0;
        for (int round = 0; round < 5; ++round)
            differences.push_back(
                lab.measure(test::settingsFrom("workload=timer chunk=2ms launches=150 sync=" + std::string(mode.name)))
                    .figures()
                    .cpuPercent.value() -
                (own = bareCpuPercent(bare, mode)));
        row(fmt::format("CPU points over bare, {} (bare {:.1f}%)", mode.name, own), withSpread(differences, 2));
    }
}

/// While its thread sleeps, the window is a headless session. Taking turns within one run keeps the host's speed out.
void windowAgainstHeadless(const std::string& settings, const Loop& loop) {
    constexpr auto kTurn = 200ms;
    const test::OpenWindow app("cuda:0");
    app.window->resize(1920, 1080);
    app.window->controls().setSettings(test::settingsFrom(settings + " launches=none"));
    app.click("start");
    if (!app.measures(0, 1s))
        throw Error("The window's run did not start.");
    const auto progress = [&] {
        return app.window->shownRun().read([](const StoredRun& stored) {
            const Figures& figures = stored.run.segments.at(0).figures;
            return std::pair{figures.done, figures.active.end};
        });
    };
    const auto microsDuring = [&](const std::function<void()>& turn) {
        const auto [doneBefore, before] = progress();
        turn();
        const auto [done, after] = progress();
        return toMicros(after - before) / static_cast<double>(done - doneBefore);
    };
    std::vector<double> ratios;
    for (int round = 0; round < loop.rounds; ++round) {
        const double drawing = microsDuring([&] {
            QEventLoop events;
            QTimer::singleShot(kTurn, &events, &QEventLoop::quit);
            events.exec();
        });
        ratios.push_back(drawing / microsDuring([&] { preciseSleep(kTurn); }));
    }
    app.stop();
    row(fmt::format("window over headless, {}", loop.label), withSpread(ratios));
}

bool needsGpu() {
    if (BareCuda::whyUnavailable())
        row("skipped", *BareCuda::whyUnavailable());
    return BareCuda::whyUnavailable().has_value();
}

QString findNsys() {
    QDirIterator inNsightCompute("/opt/nvidia", {"nsys"}, QDir::Files | QDir::Executable, QDirIterator::Subdirectories);
    const QString onPath = QStandardPaths::findExecutable("nsys");
    return onPath.isEmpty() && inNsightCompute.hasNext() ? inNsightCompute.next() : onPath;
}

} // namespace

void printBareLoops() {
    const BareCuda bare;
    std::vector<double> micros;
    bareMicros(bare, kLoops[1]);
    for (const Loop& loop : kLoops)
        micros.push_back(bareMicros(bare, loop));
    printNumbers(micros);
}

void overheadBench() {
    if (needsGpu())
        return;
    std::array<std::string, 2> settings;
    Session session(
        "cuda:0", {},
        [&](Lab& lab) {
            const BareCuda bare;
            timePerLaunch(lab, bare);
            cpuFigures(lab, bare);
            settings = {settingsFor(bare, kLoops[0]), settingsFor(bare, kLoops[1])};
        },
        {}, false);
    // Asleep, so that this thread stays out of the bare loops' CPU figure.
    while (!session.finished())
        preciseSleep(500ms);
    test::finish(session);
    for (std::size_t index = 0; index < settings.size(); ++index)
        windowAgainstHeadless(settings.at(index), kLoops.at(index));
}

void tracersBench() {
    if (needsGpu())
        return;
    const QString bin = QCoreApplication::applicationDirPath();
    std::vector<std::pair<std::string, QStringList>> tracers{
        {"queuescope watch", {bin + "/queuescope", "watch", "--"}},
        {"steer --no-record", {bin + "/queuescope", "steer", "--no-record", "--limit", "2s", "--"}},
        {"bare CUPTI records", {"env", "CUDA_INJECTION64_PATH=" + bin + "/../lib/queuescope/bare-cupti.so"}}};
    if (const QString nsys = findNsys(); !nsys.isEmpty())
        tracers.push_back(
            {"nsys profile -t cuda,nvtx",
             {nsys, "profile", "-t", "cuda,nvtx", "-s", "none", "--force-overwrite", "true", "-o", scratch("nsys")}});
    const auto compare = [&](const QStringList& command, const std::vector<std::string>& labels, int rounds) {
        std::vector ratios(tracers.size(), std::vector<std::vector<double>>(labels.size()));
        for (int round = 0; round < rounds; ++round) {
            const std::vector<double> bare = numbersPrintedBy(command);
            for (std::size_t tracer = 0; tracer < tracers.size(); ++tracer) {
                const std::vector<double> traced = numbersPrintedBy(tracers[tracer].second + command);
                for (std::size_t loop = 0; loop < labels.size(); ++loop)
                    ratios[tracer][loop].push_back(traced.at(loop) / bare.at(loop));
            }
        }
        for (std::size_t tracer = 0; tracer < tracers.size(); ++tracer)
            for (std::size_t loop = 0; loop < labels.size(); ++loop)
                row(tracers[tracer].first + ", " + labels[loop], withSpread(ratios[tracer][loop]));
    };
    std::vector<std::string> loops;
    for (const Loop& loop : kLoops)
        loops.emplace_back(loop.label);
    compare({QCoreApplication::applicationFilePath(), "--bare-loops"}, loops, 5);
    // Its speed differs by a twentieth from one process to the next, and by more if it may use any core.
    if (QProcess::execute("python3", {"-c", "import torch"}) == 0)
        compare({"taskset", "-c", "0-3", "python3", bin + "/programs/torch_jobs.py", "generate"}, {"PyTorch"}, 9);
}

} // namespace qs::bench
