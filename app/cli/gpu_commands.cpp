#include "app/cli/job_runner.hpp"
#include "app/cli/terminal.hpp"
#include "core/base/named_enum.hpp"
#include "core/base/quantity.hpp"
#include "core/capture/watch/tapped_program.hpp"
#include "core/capture/watch/watch.hpp"
#include "core/jobs/experiments/experiment.hpp"
#include "core/jobs/tune/tune.hpp"
#include "core/jobs/tune/tune_program.hpp"
#include "core/model/settings/steering_file.hpp"

namespace qs::cli {
namespace {

WatchOrder programOrder(const Arguments& arguments) {
    const WhatIf whatIf = parseWhatIf(arguments);
    WatchOrder order{.program = pathOf(arguments.words.at(0)),
                     .typedWords = arguments.words,
                     .question = whatIf.question,
                     .slower = whatIf.slower.value_or(1)};
    for (const std::string& word : std::span(arguments.words).subspan(1))
        order.arguments << pathOf(word);
    return order;
}

} // namespace

ExitCode runCommand(const Arguments& arguments) {
    Settings settings = parseSettings(arguments);
    if (!settings.launches && !settings.duration)
        settings.duration = 3s;
    const auto share = [&](const Run& run) {
        double done = 0;
        for (const Segment& segment : run.segments)
            done += settings.launches
                        ? static_cast<double>(segment.figures.done) / static_cast<double>(*settings.launches)
                        : ratio(segment.span().length(), *settings.duration);
        return done;
    };
    return carryOut(arguments, [&](Lab& lab) { lab.run(settings, false); }, {share});
}

ExitCode experimentCommand(const Arguments& arguments) {
    const Experiment& experiment = experimentNamed(arguments.words.at(0));
    return carryOut(arguments, [&experiment, limit = parseSettings(arguments).limit](Lab& lab) {
        runExperiment(lab, experiment, limit);
    });
}

ExitCode tuneCommand(const Arguments& arguments) {
    const auto goal = enumNamed<Goal>(lowerCase(trimmed(arguments.goal.value_or("balanced"))));
    if (!goal)
        throw Error("--goal: \"" + printable(*arguments.goal) +
                    "\" is unknown. Choose from smooth, balanced, throughput.");
    if (arguments.words.empty())
        return carryOut(arguments, [goal, settings = parseSettings(arguments)](Lab& lab) {
            lab.publish(tune(lab, settings, *goal));
        });
    for (const char* key : {"workload", "kernel", "memory"})
        if (arguments.settings.contains(key))
            throw Error(std::string("Give --") + key + " or a program, not both.");
    printNote(kSteeredWarning);
    return carryOut(arguments,
                    [goal, order = programOrder(arguments)](Lab& lab) { lab.publish(tuneProgram(lab, order, *goal)); },
                    {.keepOut = true});
}

ExitCode watchCommand(const Arguments& arguments) {
    const WatchOrder order = programOrder(arguments);
    printNote(kUnguardedWarning);
    return carryOut(arguments, [&](Lab& lab) { watchProgram(lab, order); }, {.keepOut = true, .judges = true});
}

ExitCode steerCommand(const Arguments& arguments) {
    const SavedSteering loaded = arguments.load ? readSteering(*arguments.load) : SavedSteering();
    const Settings settings = parseSettings(arguments, {.limit = loaded.question.limit,
                                                        .assumePreemption = loaded.question.assumePreemption,
                                                        .steering = loaded.steering});
    if (arguments.words.empty() && !arguments.save)
        throw Error("steer needs more. The program and its arguments, after --.");
    if (arguments.save)
        writeWholeFile(pathOf(arguments.save), steeringText({*settings.steering, settings.question()}),
                       arguments.force);
    if (arguments.words.empty())
        return ExitCode::Done;

    WatchOrder order = programOrder(arguments);
    order.question = settings.question();
    order.steering = settings.steering;
    if (arguments.noRecord) {
        if (const std::string warning = describeIf32Bit(order); !warning.empty())
            printNote(warning + ".");
        stopCatchingInterrupts();
        return static_cast<ExitCode>(runSteered(arguments.device.value_or(kDefaultDevice), order));
    }
    printNote(order.steering->chunk == Steering::kOff ? kUnguardedWarning : kSteeredWarning);
    return carryOut(arguments, [&](Lab& lab) { watchProgram(lab, order); }, {.keepOut = true, .judges = true});
}

} // namespace qs::cli
