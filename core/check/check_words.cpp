#include "core/check/check_words.hpp"

#include "core/base/quantity.hpp"
#include "core/tune/advice_text.hpp"

#include <QFileInfo>

#include <fmt/core.h>

namespace qs {
namespace {

std::string factValue(const Machine& machine, std::string_view id) {
    const auto fact = std::ranges::find(machine.facts, id, &Fact::id);
    return fact == machine.facts.end() ? "" : fact->value;
}

std::string sentenceFor(Verdict verdict, const CheckResult& result, const Plan& plan) {
    const bool standIn = plan.program.isEmpty() && plan.settings.kernel.empty();
    const std::string work = std::string(standIn ? "test work that stands in for " : "the work of ") +
                             (plan.vendor.empty() ? "the program" : plan.vendor + "'s program");
    if (verdict == Verdict::AtRisk)
        return fmt::format(
            "At risk: {} keeps this PC's graphics card busy for too long at a time, so the system may stop it.",
            plan.ownWork ? work : "even the test work");
    if (verdict == Verdict::Safe && !result.machine.watchdog.loweredTo(plan.settings.limit).limit)
        return "Safe: this PC sets its graphics card no time limit, so the system will not stop long work.";
    // A chunk given as a time is resized for each card, which only a program that paces itself does too.
    const bool resized = plan.program.isEmpty() && targetTime(plan.settings.chunk);
    if (verdict == Verdict::Safe)
        return plan.ownWork
                   ? fmt::format("Safe: this PC's graphics card handles {} with time to spare{}.", work,
                                 resized ? ", provided that the program fits the size of its work to the card" : "")
                   : "Safe: this PC's graphics card handled the test work with time to spare, though no "
                     "particular program was tested.";
    if (result.problem)
        return "Cannot tell: " + problemInWords(*result.problem);
    if (result.stopped)
        return "Cannot tell: the check was stopped.";
    return "Cannot tell: " + (result.obstacle.empty() ? "the check could not see all of the work" : result.obstacle) +
           ".";
}

std::vector<std::string> stepsFor(const CheckResult& result, const Plan& plan) {
    std::vector<std::string> steps;
    if (result.stopped)
        steps.emplace_back("Run the check again, and let it finish.");
    if (factValue(result.machine, "power") == "battery")
        steps.emplace_back("Plug the PC in: on its battery the graphics card is much slower.");
    if (const std::string others = factValue(result.machine, "other_users"); !others.empty() && others != "0")
        steps.emplace_back("Close other programs that use the graphics card.");
    const std::string resets = factValue(result.machine, "past_resets");
    if ((result.problem && result.problem->code() == ExitCode::NoGpu) ||
        (!resets.empty() && !resets.starts_with("none")))
        steps.emplace_back("If this PC has an NVIDIA graphics card, update its driver and restart the PC.");
    const std::string whom = plan.vendor.empty() ? "whoever asked for this check" : plan.vendor;
    steps.push_back(fmt::format("Send the saved file to {}{}.", whom, plan.sendTo.empty() ? "" : ": " + plan.sendTo));
    return steps;
}

} // namespace

std::string problemInWords(const Error& problem) {
    if (problem.code() == ExitCode::NoGpu)
        return std::string("no usable NVIDIA graphics card was found. ") + problem.what();
    if (problem.code() == ExitCode::Refused)
        return std::string("the graphics card cannot be tested just now. ") + problem.what();
    return problem.code() == ExitCode::Interrupted
               ? "the check was stopped."
               : "the work to be checked could not be started, or the result not be written.";
}

Report checkReport(const CheckResult& result, const Plan& plan) {
    const Verdict measured = result.judgement ? result.judgement->verdict : Verdict::CannotTell;
    Report report;
    report.id = "check";
    report.title = plan.vendor.empty() ? "Graphics card check" : "Graphics card check for " + plan.vendor;
    report.verdict = measured == Verdict::Safe && !result.obstacle.empty() ? Verdict::CannotTell : measured;
    report.sentence = sentenceFor(*report.verdict, result, plan);
    report.notes = stepsFor(result, plan);
    if (result.judgement)
        report.notes.push_back(std::string(kForTheDeveloper) + result.judgement->sentence);
    if (result.advice)
        report.notes.push_back(std::string(kForTheDeveloper) + "the size to use. " + adviceSentence(*result.advice));
    report.advice = result.advice;
    report.focus = result.focus;
    return report;
}

std::string watchWarning(const Plan& plan) {
    return fmt::format("The last step starts {} and watches it for up to 25 seconds. QueueScope cannot hold that "
                       "program back: if the fault happens, the screen "
                       "may go black for a few seconds and other programs may close, so save your work first. The "
                       "results so far are already saved.",
                       printable(QFileInfo(plan.program).fileName().toStdString()));
}

} // namespace qs
