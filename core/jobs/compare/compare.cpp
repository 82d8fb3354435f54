#include "core/jobs/compare/compare.hpp"

#include "core/analysis/figures/metrics.hpp"
#include "core/analysis/figures/spread.hpp"
#include "core/analysis/findings/advice_text.hpp"
#include "core/analysis/verdict/shipping.hpp"
#include "core/analysis/verdict/verdict_words.hpp"
#include "core/base/named_enum.hpp"
#include "core/base/quantity.hpp"
#include "core/jobs/compare/before_after.hpp"
#include "core/jobs/compare/subject.hpp"
#include "core/model/settings/setting_table.hpp"
#include "core/model/settings/setting_words.hpp"

#include <fmt/core.h>

namespace qs {
namespace {

enum class Better { Lower, Higher, Neither };

struct Figure {
    ReportColumn column;
    Better better;
    std::string_view metric;
    std::vector<double> Slices::*values; ///< Null for exposure, which is one peak.
};

const std::array<Figure, 6>& figures() {
    static const std::array<Figure, 6> all{
        {{{"exposure", "Worst exposure", Unit::Micros, true}, Better::Lower, "exposure_ms", nullptr},
         {{"throughput", "Items", Unit::PerSecond, true}, Better::Higher, "items_per_s", &Slices::itemsPerSecond},
         {{"cpu", "CPU", Unit::Percent, true}, Better::Lower, "cpu_core_pct", &Slices::cpuPercent},
         {{"gpu", "GPU time", Unit::Micros}, Better::Neither, "gpu_us", &Slices::gpuMicros},
         {{"launch", "Launch time", Unit::Micros}, Better::Lower, "launch_us", &Slices::launchMicros},
         {{"wake", "Wake-up", Unit::Micros}, Better::Lower, "wake_us", &Slices::wakeMicros}}};
    return all;
}

/// A figure that was measured once has no spread to go by, so it gets a generous one.
Spread withDoubt(const Spread& spread) {
    return spread.low == spread.high ? Spread{spread.median, spread.median * 0.9, spread.median * 1.1} : spread;
}

std::string remarkOn(const Spread& value, const Spread& first, Better better) {
    const bool lower = clearlyBelow(withDoubt(value), withDoubt(first));
    if (!lower && !clearlyBelow(withDoubt(first), withDoubt(value)))
        return "no clear difference";
    if (better == Better::Neither)
        return lower ? "shorter" : "longer";
    return lower == (better == Better::Lower) ? "better" : "worse";
}

/// The figure is the one that every other view gives. Only its spread comes from the slices.
std::optional<Spread> spreadOver(const Segment& segment, const Figure& figure, const Slices& slices) {
    const std::optional<double> value = metricNamed(figure.metric).number(segment);
    if (!value)
        return std::nullopt;
    const Spread sliced = spreadOf(slices.*figure.values).value_or(Spread{*value, *value, *value});
    return Spread{*value, std::min(sliced.low, *value), std::max(sliced.high, *value)};
}

ReportRow rowFor(const Subject& subject, const Subject& first, const ReportRow* firstRow,
                 const ExportProgress& progress) {
    ReportRow row{"",
                  subject.label + (subject.stored->run.machine.simulated ? " (simulated)" : ""),
                  {},
                  std::string(nameOf(subject.judgement.verdict)) +
                      (subject.judgement.caveat ? ", with a warning" : "")};
    row.verdict = subject.judgement.verdict;
    row.withCaveat = subject.judgement.caveat.has_value();
    const Slices slices = slicesOf(subject, progress);
    const Nanos exposure = subject.judgement.exposure.time.expected;
    const bool sameWork = subject.segment() != nullptr && first.segment() != nullptr &&
                          subject.segment()->plan.work == first.segment()->plan.work;
    for (const Figure& figure : figures()) {
        ReportCell cell;
        if (figure.values != nullptr && subject.segment() != nullptr)
            cell.value = spreadOver(*subject.segment(), figure, slices);
        else if (figure.values == nullptr && exposure > 0ns)
            cell.value = spreadOf({toMicros(exposure)});
        if (const auto baseline = firstRow != nullptr ? firstRow->cells[row.cells.size()].value : std::nullopt;
            baseline && cell.value)
            cell.remark = figure.better == Better::Higher && !sameWork
                              ? "other work"
                              : remarkOn(*cell.value, *baseline, figure.better);
        row.cells.push_back(std::move(cell));
    }
    return row;
}

Settings asShipped(const Segment& segment) {
    return withChanges(segment.plan.settings, "launches=none duration=none variant=none");
}

std::string differences(const Subject& first, const Subject& other) {
    std::string text;
    if (first.segment() != nullptr && other.segment() != nullptr)
        text = describeChange(asShipped(*first.segment()), asShipped(*other.segment()));
    text = text.empty() ? "the same settings" : text;
    const std::vector<Fact>& firstFacts = first.stored->run.machine.facts;
    bool samePc = true;
    for (const Fact& fact : other.stored->run.machine.facts) {
        const auto before = std::ranges::find(firstFacts, fact.id, &Fact::id);
        // These differ from one minute to the next.
        if (fact.id == "short_sleep" || fact.id == "video_memory" ||
            (before != firstFacts.end() && before->value == fact.value))
            continue;
        text += fmt::format("; {}: {}", fact.label, fact.value.empty() ? "unknown" : fact.value);
        samePc = false;
    }
    return fmt::format("{} against {}: {}{}.", other.label, first.label, text, samePc ? "; the same kind of PC" : "");
}

void addPcs(Report& report, const std::vector<Subject>& subjects) {
    report.factTitles = {"GPU", "Driver", "Battery", "Size to use"};
    for (std::size_t index = 0; index < subjects.size(); ++index) {
        const Machine& machine = subjects[index].stored->run.machine;
        const std::optional<Advice>& advice = subjects[index].advice;
        report.rows[index].facts = {machine.device.name, machine.fact("driver"),
                                    machine.conditions.onBattery == true ? "running on it" : machine.fact("battery"),
                                    advice ? formatItems(advice->items, advice->itemName) : ""};
    }
}

void nameByWhatDiffers(Report& report, const std::vector<Subject>& subjects) {
    std::vector<Settings> all;
    for (const Subject& subject : subjects)
        all.push_back(asShipped(*subject.segment()));
    const std::vector<std::string> names = describeDifferences(all);
    report.labelTitle = "Setting";
    for (std::size_t index = 0; index < subjects.size(); ++index) {
        if (names[index].empty())
            continue;
        report.rows[index].segment = subjects[index].index;
        report.rows[index].label = fmt::format("#{} {}", *subjects[index].index, names[index]);
    }
}

/// The strictest of each, and the lines of Windows where there is no watchdog.
void addLimits(ReportColumn& exposure, const std::vector<Subject>& subjects) {
    for (const Subject& subject : subjects) {
        const Watchdog watchdog = subject.judgement.watchdog.orWindows();
        exposure.limit = std::min(toMicros(*watchdog.limit), exposure.limit.value_or(HUGE_VAL));
        exposure.margin = std::min(toMicros(watchdog.margin()), exposure.margin.value_or(HUGE_VAL));
    }
}

/// Why no one size can be named, if none can.
std::optional<std::string> obstacleToOneSize(const std::vector<Subject>& subjects) {
    for (const Subject& subject : subjects) {
        if (subject.segment() == nullptr)
            return subject.label + " has no clear result";
        if (!subject.segment()->plan.prediction)
            return subject.label + " is a watched program";
        if (!subject.advice)
            return subject.label + " was not shown to be safe at a size in items. Run Tune or a check on that PC";
        const SegmentPlan& plan = subject.segment()->plan;
        const SegmentPlan& first = subjects.front().segment()->plan;
        if (plan.work != first.work || plan.totalItems != first.totalItems || subject.advice->work != plan.work)
            return "they differ in their work";
    }
    return std::nullopt;
}

void addSizeForAll(Report& report, const std::vector<Subject>& subjects) {
    if (const auto obstacle = obstacleToOneSize(subjects)) {
        report.sentence += " No size can be named for all, because " + *obstacle + ".";
        return;
    }
    std::vector<Advice> all;
    for (const Subject& subject : subjects)
        all.push_back(*subject.advice);
    report.advice = commonAdvice(all);
    report.sentence +=
        fmt::format(" A chunk of {} is safe on all of them, {}.",
                    formatItems(report.advice->items, report.advice->itemName), waitingOf(*report.advice));
}

} // namespace

Comparison compareRecordings(const QStringList& sources, const WhatIf& whatIf, const ExportProgress& progress) {
    const std::vector<Subject> subjects = subjectsOf(sources, whatIf, partOf(progress, 0, 2));
    Report report;
    report.id = "compare";
    report.title = "Comparison with " + subjects.front().label;
    report.labelTitle = "Recording";
    for (const Figure& figure : figures())
        report.columns.push_back(figure.column);
    for (const Subject& subject : subjects) {
        report.simulated |= subject.stored->run.machine.simulated;
        if (!report.rows.empty())
            report.notes.push_back(differences(subjects.front(), subject));
        report.rows.push_back(rowFor(subject, subjects.front(), report.rows.empty() ? nullptr : &report.rows.front(),
                                     partOf(progress, subjects.size() + report.rows.size(), 2 * subjects.size())));
    }
    addLimits(report.columns.front(), subjects);
    const bool isOneRun = std::ranges::all_of(
        subjects, [&](const Subject& subject) { return subject.recording == subjects.front().recording; });
    if (isOneRun)
        nameByWhatDiffers(report, subjects);
    else
        addPcs(report, subjects);
    if (const Segment* first = subjects.front().segment(); first != nullptr && first->plan.coverage.settings)
        report.notes.push_back(fmt::format("{} ran {}.", subjects.front().label, describeSettings(asShipped(*first))));
    std::vector<Judgement> judgements;
    std::vector<Finding> findings;
    for (const Subject& subject : subjects) {
        judgements.push_back(subject.judgement);
        report.notes.push_back(subject.label + ": " + sentenceOf(subject.judgement));
        findings.insert(findings.end(), subject.findings.begin(), subject.findings.end());
    }

    const Subject& worst = *std::ranges::min_element(subjects, isWorse, &Subject::judgement);
    const std::string& gpu = worst.stored->run.machine.device.name;
    report.verdict = worst.judgement.verdict;
    report.withCaveat = worst.judgement.caveat.has_value();
    report.sentence = fmt::format("The worst is {} ({}): {}.", worst.label, gpu.empty() ? "no usable GPU" : gpu,
                                  lowerCase(headingOf(*report.verdict, report.withCaveat)));
    if (subjects.size() == 2 && areBeforeAndAfter(subjects[0], subjects[1]))
        report.sentence = describeBeforeAndAfter(subjects[0], subjects[1]);
    else if (!isOneRun || !obstacleToOneSize(subjects))
        addSizeForAll(report, subjects);
    return {std::move(report), worst.judgement, std::move(judgements), std::move(findings)};
}

} // namespace qs
