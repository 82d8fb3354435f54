#include "core/report/run_text.hpp"

#include "core/analysis/figures/metrics.hpp"
#include "core/analysis/findings/finding.hpp"
#include "core/analysis/verdict/verdict.hpp"
#include "core/base/named_enum.hpp"
#include "core/base/quantity.hpp"
#include "core/model/kernel/kernel_labels.hpp"
#include "core/model/settings/setting_words.hpp"
#include "core/report/program_text.hpp"

#include <fmt/core.h>

namespace qs {
namespace {

const SteeredKernel* longestSplit(const Run& run) {
    if (!run.state.steering || run.state.steering->kernels.empty() || run.segments.empty())
        return nullptr;
    const auto longest = std::ranges::max_element(run.state.steering->kernels, {}, &SteeredKernel::longestWhole);
    return longest->longestWhole > 0ns ? &*longest : nullptr;
}

} // namespace

std::string describeSegment(const Segment& segment) {
    if (segment.plan.coverage.settings)
        return describeSettings(segment.plan.settings);
    if (segment.plan.settings.steering)
        return fmt::format("steering {}, {}", segment.plan.work, describeSettings(segment.plan.settings));
    return segment.plan.coverage.wholeRun ? "watching " + segment.plan.work : segment.plan.work;
}

std::string deviceTitle(const Machine& machine) {
    if (machine.device.id.empty())
        return "no usable GPU";
    return printable(fmt::format("{}, {}{}", machine.device.id, machine.device.name,
                                 machine.simulated ? " (SIMULATED: no figure is from real hardware)" : ""));
}

std::vector<std::string> identityLines(const Run& run) {
    const Machine& machine = run.machine;
    std::vector<std::string> lines{machine.device.id.empty() ? "No usable GPU" : machine.device.name};
    if (machine.simulated)
        lines.emplace_back("Simulated: no figure is from real hardware");
    if (!machine.fact("driver").empty())
        lines.push_back("Driver " + machine.fact("driver"));
    if (!machine.fact("system").empty())
        lines.push_back(machine.fact("system"));
    if (run.state.program)
        lines.push_back((run.state.steering ? "Steered: " : "Program: ") + run.state.program->name);
    else if (!run.segments.empty())
        lines.push_back("Work: " + run.segments.front().plan.work);
    if (!run.segments.empty())
        lines.push_back(fmt::format("{} in {}",
                                    run.launches() == 1 ? "1 launch" : formatCount(run.launches()) + " launches",
                                    formatDuration(run.segments.back().end - run.segments.front().plan.begin)));
    if (const SteeredKernel* split = longestSplit(run))
        lines.push_back(fmt::format("Split: {}, a launch of {}", kernelLabel(run, run.segments.front(), split->kernel),
                                    formatDuration(split->longestWhole)));
    if (!run.started.empty())
        lines.push_back("Started " + run.started);
    return lines;
}

std::string_view endingNote(const Segment& segment) {
    if (segment.endedBy(SegmentEnding::Slowed))
        return "launches took longer than predicted, so the guard ramped up again";
    if (segment.endedBy(SegmentEnding::ClockStep))
        return "the PC slept or a clock stepped";
    return segment.endedBy(SegmentEnding::Refused) ? "refused by the guard" : "";
}

std::string segmentText(const Run& run, std::size_t index) {
    const Segment& segment = run.segments[index];
    std::string text = "\n" + wrapped(describeSegment(segment), fmt::format("Segment {}: ", index));
    const auto line = [&](std::string_view label, std::string_view value) { text += figureLine(label, value); };
    if (segment.plan.coverage.settings)
        line("Size",
             fmt::format("{}, predicted {} at their mean cost", formatItems(segment.plan.items, segment.plan.itemName),
                         formatDuration(segment.plan.predicted)));
    if (segment.plan.timing == Timing::Markers)
        line("Timed by", "a marker kernel before and after each launch, which adds some microseconds");
    if (!segment.endedBy(SegmentEnding::Refused)) {
        line("Length", formatDuration(segment.span().length()));
        for (const Metric& metric : metrics())
            line(metric.label, metric.format(segment));
    }
    if (!endingNote(segment).empty())
        line("Ended", endingNote(segment));
    if (run.segments.size() > 1)
        line("Verdict", nameOf(judgeSegment(run, index).verdict));
    return segment.plan.coverage.settings ? text : text + programText(run, segment);
}

std::string figuresText(const Run& run) {
    std::string text;
    for (std::size_t index = 0; index < run.segments.size(); ++index)
        text += segmentText(run, index);
    if (!run.segments.empty())
        for (const std::string& note : run.state.notes)
            text += wrapped(note, "  ");
    return text;
}

std::string outcomeText(const Run& run) {
    std::string text;
    if (const auto& ending = run.state.ending)
        text += figureLine("Outcome", fmt::format("{}{}{}", nameOf(ending->outcome),
                                                  ending->message.empty() ? "" : ". ", ending->message));
    if (run.state.lostRecords > 0)
        text += figureLine("Lost records", formatCount(run.state.lostRecords));
    return text;
}

std::string factsText(const Machine& machine) {
    std::string text;
    for (const Fact& fact : machine.facts)
        text += wrapped(fact.source == FactSource::Unknown ? "unknown"
                                                           : fmt::format("{} [{}]", fact.value, nameOf(fact.source)),
                        fmt::format("  {:<32}", fact.label));
    return text;
}

} // namespace qs
