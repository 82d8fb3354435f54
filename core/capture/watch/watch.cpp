#include "core/capture/watch/watch.hpp"

#include "core/analysis/verdict/post_mortem.hpp"
#include "core/base/platform/clock.hpp"
#include "core/base/quantity.hpp"
#include "core/capture/watch/offspring.hpp"
#include "core/capture/watch/tap_reader.hpp"
#include "core/capture/watch/tapped_program.hpp"
#include "core/wire/commands.hpp"
#include "core/wire/steering_orders.hpp"

#include <QFileInfo>
#include <QRegularExpression>

#include <fmt/core.h>

namespace qs {
namespace {

Greeting surveyRealDevice(const std::string& device, const EngineOptions& options,
                          const std::function<bool()>& stopped) {
    Greeting greeting = surveyDevice(device, options, stopped);
    if (greeting.problem)
        throw Error(*greeting.problem);
    if (greeting.machine.simulated)
        throw Error(
            "A real program cannot run on a simulated device. To ask what a Windows PC would do, use --limit 2s.");
    return greeting;
}

/// Passes changes of the steering on to the tap, and to the recording.
class Helm {
public:
    Helm(const WatchOrder& order, const SegmentPlan& plan, RingReader& ring, TapReader& reader)
        : order_(order), watchdog_(plan.watchdog), steering_(plan.settings.steering), ring_(ring), reader_(reader) {}

    void follow(Lab& lab) {
        if (!order_.followsControl)
            return;
        const std::optional<Steering> asked = order_.steerNext
                                                  ? order_.steerNext(lab.current().run)
                                                  : lab.control().takeSettings().value_or(Settings()).steering;
        if (!asked || asked->on(watchdog_) == steering_)
            return;
        steering_ = asked->on(watchdog_);
        ring_.setCommand(Controls::of(*steering_, watchdog_).word());
        reader_.steerFrom(monotonicNow(), *steering_);
    }

private:
    const WatchOrder& order_;
    Watchdog watchdog_;
    std::optional<Steering> steering_;
    RingReader& ring_;
    TapReader& reader_;
};

std::uint64_t callsIn(const Run& run) {
    std::uint64_t calls = run.launches();
    for (const Segment& segment : run.segments)
        calls += segment.waits.time.count;
    return calls;
}

/// Returns why watching ended early, if it did.
std::optional<std::string> follow(Lab& lab, const WatchOrder& order, QProcess& program, Offspring& offspring,
                                  RunWriter& writer, Helm helm) {
    // After Ctrl-C the program has had the signal too, and may be about to exit.
    std::optional<Nanos> stoppedAt;
    const Nanos began = monotonicNow();
    Nanos lastHeard = began;
    for (bool exited = false;;) {
        // This comes first, so that all that an ended process wrote is then read.
        offspring.follow(monotonicNow());
        const bool busy = writer.pump();
        helm.follow(lab);
        const Nanos now = monotonicNow();
        lastHeard = busy || !exited ? now : lastHeard;
        // Every tap reports several times a second, also that of a process which was not found.
        if (exited && !busy &&
            (stoppedAt || now - lastHeard > (offspring.haveEnded() ? 500ms : Offspring::kLongestWait)))
            return stoppedAt ? std::optional<std::string>("watching was stopped") : std::nullopt;
        stoppedAt = stoppedAt || !lab.control().stopped() ? stoppedAt : now;
        if (stoppedAt && now - *stoppedAt > 300ms)
            return "watching was stopped while the program was still running";
        if (writer.diskProblem() || (!busy && lab.target().diskNearlyFull()))
            return "the disk is full, so the rest of the program's run was not recorded";
        if (now - began > order.longest || lab.current().run.launches() > order.mostLaunches ||
            callsIn(lab.current().run) > 2 * order.mostLaunches)
            return fmt::format("only the first {} of the program's run were watched", formatDuration(now - began));
        lab.progress(ratio(now - began, order.longest), formatCount(lab.current().run.launches()) + " launches");
        if (exited && !busy)
            preciseSleep(5ms);
        exited = exited || program.waitForFinished(busy ? 0 : 5);
    }
}

void noteExit(const WatchOrder& order, const QProcess& process, RunState& state) {
    WatchedProgram& program = state.program.value();
    if (process.state() == QProcess::NotRunning && process.exitStatus() == QProcess::NormalExit)
        program.exitCode = process.exitCode();
    if (program.exitCode.value_or(0) != 0 && state.gap.empty())
        state.gap = fmt::format("{} failed with status {}, so it may not have done all of its work", program.name,
                                *program.exitCode);
    if (anotherInjectionIsSet(order))
        state.gap = "another profiler is attached through CUDA_INJECTION64_PATH, and CUDA allows only one";
}

RunEnding judge(Lab& lab, const TapReader& reader, const QProcess& program, bool stopped, Nanos began) {
    const Run& run = lab.current().run;
    const std::string& name = run.state.program->name;
    const auto inFlight = findLaunchInFlight(lab.target().file(), lab.current().index, run);
    if (auto failure = reader.failure()) {
        failure->resetLogged = resetLoggedSince(began, run.machine);
        return endingAfterFailure(run, *failure, inFlight);
    }
    if (stopped)
        return {Outcome::Stopped,
                {},
                program.state() == QProcess::NotRunning ? name + " has ended." : name + " was left running.",
                false};
    if (program.exitStatus() == QProcess::CrashExit)
        return endingAfterDeath(run, name + " crashed or was killed.", resetLoggedSince(began, run.machine), inFlight);
    return {Outcome::Completed,
            {},
            fmt::format("{} exited with status {}.{}", name, program.exitCode(),
                        inFlight ? describeWork(run, inFlight) : ""),
            false};
}

} // namespace

double parseSlower(std::string_view text) {
    const double factor =
        QString::fromStdString(lowerCase(trimmed(text))).replace(',', '.').remove(QRegularExpression("x$")).toDouble();
    if (!(factor >= 1 && factor <= kMostSlowdown))
        throw Error("\"" + printable(text) + "\" is no factor for a slower card. Give a number from 1 to 100.");
    return factor;
}

void watchProgram(Lab& lab, const WatchOrder& order) {
    lab.endEngine();
    Greeting greeting = surveyRealDevice(lab.device(), lab.options(), [&] { return lab.control().stopped(); });
    const GpuClaim claim(greeting.gpuKey, GpuClaim::Use::Watching);

    SegmentPlan plan;
    plan.work = QFileInfo(order.program).fileName().toStdString();
    plan.settings.limit = order.question.limit;
    plan.settings.assumePreemption = order.question.assumePreemption;
    plan.watchdog = greeting.machine.watchdog.asked(order.question);
    if (order.steering)
        plan.settings.steering = order.steering->on(plan.watchdog);
    plan.slower = order.slower;
    plan.queueLaunches = greeting.machine.conditions.queueLaunches;
    const SharedMemory memory(ringBytes(kRingCapacity));
    RingReader ring(memory.bytes());
    const Nanos origin = monotonicNow();
    const TappedProgram program = startWithTap(order, greeting.machine, memory.name());
    Offspring offspring(program->processId(), memory.name());

    SharedRun& shared = *lab.shared();
    beginRun(std::move(greeting.machine), lab.target(), shared);
    TapReader reader(plan, origin);
    RingSource source(ring, reader);
    RunWriter writer(lab.target().file(), shared, source);
    writer.feed([&](EventSink& sink) {
        sink.state().program = {.name = plan.work};
        if (order.steering)
            sink.state().steering.emplace();
    });
    const auto nonsense = [](const DamagedData& damage) {
        return fmt::format("the tap sent nonsense ({})", damage.what());
    };
    std::optional<std::string> cutShort;
    try {
        cutShort = follow(lab, order, *program, offspring, writer, Helm(order, plan, ring, reader));
    } catch (const DamagedData& damage) {
        cutShort = nonsense(damage);
    }
    writer.feed([&](EventSink& sink) {
        try {
            reader.finish(monotonicNow(), sink);
        } catch (const DamagedData& damage) {
            cutShort = nonsense(damage);
        }
        if (const std::string gap = offspring.describeGap(reader.processes()); !gap.empty())
            sink.state().gap = gap;
        if (const std::string gap = reader.processes().empty() ? describeIf32Bit(order) : ""; !gap.empty())
            sink.state().gap = gap;
        noteExit(order, *program, sink.state());
        sink.state().gap = cutShort.value_or(sink.state().gap);
    });
    writer.complete();
    const RunEnding ending = judge(lab, reader, *program, cutShort.has_value(), origin);
    if (ending.gpuMayHaveReset)
        noteGpuReset();
    writer.end(ending);
    if (writer.diskProblem())
        throw Error(*writer.diskProblem() + " The recording is whole up to that moment.");
}

int runSteered(const std::string& device, const WatchOrder& order) {
    return handOverWithTap(order, surveyRealDevice(device, {}, [] { return false; }).machine);
}

} // namespace qs
