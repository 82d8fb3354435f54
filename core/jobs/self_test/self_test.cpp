#include "core/jobs/self_test/self_test.hpp"

#include "core/base/quantity.hpp"
#include "core/base/version.hpp"
#include "core/capture/session/session.hpp"
#include "core/capture/watch/watch.hpp"
#include "core/model/device/device_id.hpp"
#include "core/model/obstacle_words.hpp"
#include "core/wire/self_test_program.hpp"

#include <QCoreApplication>
#include <QTemporaryDir>
#include <fmt/format.h>

#include <fstream>
#include <sstream>

namespace qs {
namespace {

constexpr Nanos kChunk = self_test::kLaunchTime / 4;

/// One run of the program, as QueueScope saw it and as the program did.
struct ProgramTrial {
    Run run;
    std::optional<Error> problem;
    std::string printed;
    bool hasEnded = false;
    bool isRight = false;
    double longestMillis = 0;
    double cpuMillis = 0;

    /// Empty if all of its work was seen.
    [[nodiscard]] std::string gap() const {
        if (problem)
            return problem->what();
        return hasEnded ? run.state.gap : "The test program failed. " + printed;
    }

    [[nodiscard]] const Figures& figures() const { return run.segments.at(0).figures; }
};

ProgramTrial tryProgram(const std::string& device, std::optional<Steering> steering,
                        const std::function<bool()>& stopped) {
    const QTemporaryDir folder;
    const WatchOrder order{.program = QCoreApplication::applicationDirPath() + "/queuescope-engine",
                           .arguments = {self_test::kCommand, QString::number(parseDeviceId(device).ordinal)},
                           .outputFile = folder.filePath("printed.txt"),
                           .longest = 12s,
                           .steering = steering};
    Session session(
        device, {}, [&](Lab& lab) { watchProgram(lab, order); }, folder.filePath("trial.qscope"), false);
    for (; !session.finished(); std::this_thread::sleep_for(20ms))
        if (stopped())
            throw Error("The self-test was stopped.", ExitCode::Interrupted);
    ProgramTrial trial{.run = session.run()->unlocked().run, .problem = session.problem()};
    std::ifstream printed(std::filesystem::path(order.outputFile.toStdU16String()));
    for (std::string line; std::getline(printed, line);)
        trial.printed = printable(trimmed(line));
    trial.hasEnded =
        static_cast<bool>(std::istringstream(trial.printed) >> trial.isRight >> trial.longestMillis >> trial.cpuMillis);
    return trial;
}

SelfTestPart watching(const ProgramTrial& watched) {
    if (const std::string gap = watched.gap(); !gap.empty())
        return {"watching", false, gap};
    const std::uint64_t seen = watched.figures().done;
    return {"watching",
            seen == self_test::kLaunches &&
                watched.run.name(watched.figures().kernels.at(0).kernel) == self_test::kKernel,
            fmt::format("{} of the program's {} launches were seen", seen, self_test::kLaunches)};
}

/// Other programs on the GPU can make a kernel longer, but never longer than the program saw.
SelfTestPart timing(const ProgramTrial& watched) {
    constexpr double kSlack = 0.02;
    const Distribution times = watched.figures().gpu.value_or(Distribution());
    return {"timing",
            times.p50 >= scaled(self_test::kLaunchTime, 1 - kSlack) &&
                toMillis(times.max) <= watched.longestMillis * (1 + kSlack),
            fmt::format("kernels of {} were timed at {}", formatDuration(self_test::kLaunchTime),
                        formatDuration(times.p50))};
}

SelfTestPart splitting(const ProgramTrial& steered) {
    if (const std::string gap = steered.gap(); !gap.empty())
        return {"splitting", false, gap};
    const std::vector<SteeredKernel>& kernels = steered.run.state.steering.value().kernels;
    const SteeredKernel kernel = kernels.empty() ? SteeredKernel() : kernels.front();
    if (kernel.obstacle)
        return {"splitting", false, "the kernel was left whole: " + wordsFor(*kernel.obstacle, std::nullopt).reason};
    const Nanos usual = steered.figures().gpu.value_or(Distribution()).p50;
    return {"splitting", kernel.splitLaunches == self_test::kLaunches && usual <= 2 * kChunk,
            fmt::format("{} of {} launches were split, into parts of {} for a chunk of {}", kernel.splitLaunches,
                        self_test::kLaunches, formatDuration(usual), formatDuration(kChunk))};
}

SelfTestPart results(const ProgramTrial& watched, const ProgramTrial& steered) {
    if (watched.isRight && steered.isRight)
        return {"results", true, "every block ran once, and kept its state through each pause"};
    return {"results", false,
            watched.isRight ? "the program's results changed when it was steered. Do not steer on this PC"
                            : "the program's results were wrong even when it was only watched"};
}

SelfTestPart sleeping(const ProgramTrial& watched, const ProgramTrial& steered) {
    // On a busy PC, even a thread that spins gets only part of a core. A share of the run's time would also shrink.
    const double mostMillis = std::max(toMillis(self_test::kLaunchTime) / 20, watched.cpuMillis / 3);
    return {"sleeping", steered.cpuMillis <= mostMillis,
            fmt::format("waiting for a kernel took {:.1f} ms of CPU steered, and {:.1f} ms unsteered",
                        steered.cpuMillis, watched.cpuMillis)};
}

} // namespace

bool SelfTest::passed() const {
    return std::ranges::all_of(parts, [](const SelfTestPart& part) { return part.works == true; });
}

std::string SelfTest::sentence() const {
    std::vector<std::string> failed;
    for (const SelfTestPart& part : parts)
        if (part.works == false)
            failed.push_back(part.name);
    return passed() ? "Watching and steering work on this PC."
                    : fmt::format("The self-test failed at: {}.", fmt::join(failed, ", "));
}

std::string SelfTest::details() const {
    std::string text;
    for (const SelfTestPart& part : parts) {
        const char* const outcome = part.works == true ? "works" : "FAILS";
        text += part.works ? fmt::format("  {:<11}{}  {}\n", part.name, outcome, part.seen)
                           : fmt::format("  {:<11}not tried\n", part.name);
    }
    return text + "\n" + pc + "\n";
}

SelfTest runSelfTest(const std::string& device, const std::function<bool()>& stopped) {
    if (parseDeviceId(device).simulated())
        throw Error("The self-test needs a real GPU.");
    SelfTest test{std::string("QueueScope ") + kVersion,
                  {{"gpu"}, {"watching"}, {"timing"}, {"splitting"}, {"results"}, {"sleeping"}}};
    const auto note = [&](const SelfTestPart& part) {
        *std::ranges::find(test.parts, part.name, &SelfTestPart::name) = part;
        return part.works == true;
    };
    const ProgramTrial watched = tryProgram(device, std::nullopt, stopped);
    const Machine& machine = watched.run.machine;
    const bool hasGpu = !machine.device.name.empty();
    if (!note({"gpu", hasGpu, hasGpu ? machine.device.name : watched.gap()}))
        return test;
    for (const char* fact : {"system", "driver"})
        test.pc += machine.fact(fact).empty() ? "" : ", " + machine.fact(fact);
    if (!note(watching(watched)))
        return test;
    note(timing(watched));
    const ProgramTrial steered = tryProgram(device, Steering{.chunk = kChunk}, stopped);
    note(splitting(steered));
    if (steered.hasEnded) {
        note(results(watched, steered));
        note(sleeping(watched, steered));
    }
    return test;
}

} // namespace qs
