#include "core/export/run_text.hpp"

#include "core/analysis/metrics.hpp"
#include "core/analysis/verdict.hpp"
#include "core/base/named_enum.hpp"
#include "core/base/quantity.hpp"
#include "core/settings/setting_table.hpp"

#include <fmt/core.h>

namespace qs {
namespace {

std::string segmentText(const Run& run, std::size_t index) {
    const Segment& segment = run.segments[index];
    std::string text = fmt::format("\nSegment {}: {}\n", index, printable(describeSettings(segment.plan.settings)));
    const auto line = [&](std::string_view label, std::string_view value) {
        text += fmt::format("  {:<20}{}\n", label, printable(value));
    };
    line("Size", fmt::format("{} {}, predicted {}", formatCount(segment.plan.items), segment.plan.itemName,
                             formatDuration(segment.plan.predicted)));
    if (!segment.endedBy(SegmentEnding::Refused)) {
        line("Length", formatDuration(segment.span().length()));
        for (const Metric& metric : metrics())
            line(metric.label, metric.format(segment));
    }
    if (!endingNote(segment).empty())
        line("Ended", endingNote(segment));
    if (run.segments.size() > 1)
        line("Verdict", nameOf(judgeSegment(run, index).verdict));
    return text;
}

} // namespace

std::string deviceTitle(const Machine& machine) {
    return printable(fmt::format("{}, {}{}", machine.device.id, machine.device.name,
                                 machine.simulated ? " (SIMULATED: no figure is from real hardware)" : ""));
}

std::string_view endingNote(const Segment& segment) {
    if (segment.endedBy(SegmentEnding::Slowed))
        return "the GPU slowed down, so the guard ramped up again";
    if (segment.endedBy(SegmentEnding::ClockStep))
        return "the PC slept or a clock stepped";
    return segment.endedBy(SegmentEnding::Refused) ? "refused by the guard" : "";
}

std::string runText(const Run& run) {
    std::string text = fmt::format("Device: {}\n", deviceTitle(run.machine));
    for (std::size_t index = 0; index < run.segments.size(); ++index)
        text += segmentText(run, index);
    if (const auto& ending = run.state.ending)
        text += fmt::format("\nOutcome: {}{}{}\n", nameOf(ending->outcome), ending->message.empty() ? "" : ". ",
                            printable(ending->message));
    if (run.state.lostRecords > 0)
        text += fmt::format("Lost records: {}\n", formatCount(run.state.lostRecords));
    return text + fmt::format("Verdict{}: {}\n", run.machine.simulated ? " (simulated)" : "",
                              printable(judgeRun(run).sentence));
}

std::string factsText(const Machine& machine) {
    std::string text;
    for (const Fact& fact : machine.facts)
        text += printable(fact.source == FactSource::Unknown
                              ? fmt::format("  {:<32}unknown", fact.label)
                              : fmt::format("  {:<32}{} [{}]", fact.label, fact.value, nameOf(fact.source))) +
                "\n";
    return text;
}

} // namespace qs
