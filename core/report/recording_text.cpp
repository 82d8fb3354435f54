#include "core/report/recording_text.hpp"

#include "core/analysis/figures/metrics.hpp"
#include "core/analysis/findings/advice_text.hpp"
#include "core/analysis/findings/site_words.hpp"
#include "core/analysis/verdict/verdict.hpp"
#include "core/analysis/verdict/verdict_words.hpp"
#include "core/base/quantity.hpp"
#include "core/model/kernel/kernel_labels.hpp"
#include "core/report/program_text.hpp"
#include "core/report/report_text.hpp"
#include "core/report/run_text.hpp"

#include <fmt/core.h>

#include <set>

namespace qs {
namespace {

bool isCheck(const Recording& recording) {
    return recording.mainReport() != nullptr && recording.mainReport()->id == kCheckReport;
}

std::string verdictText(const Recording& recording) {
    const bool simulated = recording.mainRun().run.machine.simulated;
    // A check speaks to the client first.
    const std::string sentence = isCheck(recording) ? recording.sentence() : sentenceOf(recording.judgement());
    std::string text = wrapped((simulated ? "Verdict (simulated): " : "Verdict: ") + sentence);
    if (recording.ending().failed())
        text += wrapped(recording.ending().message);
    if (recording.toldOtherwise && !recording.isAnswered())
        text += wrapped(describe(*recording.toldOtherwise));
    return text;
}

std::string findingsText(const std::vector<Finding>& findings, bool ofSeveralSegments) {
    std::string text;
    for (const Finding& finding : findings) {
        text += fmt::format("\nFinding {}: {} ({}at {:.3f} s)\n", finding.id, finding.title(),
                            ofSeveralSegments ? fmt::format("segment {}, ", finding.segment) : "",
                            toSeconds(std::max<Nanos>(finding.evidence.begin, 0ns)));
        if (!finding.place.empty())
            text += wrapped(finding.place, "  Place  ");
        text += wrapped(finding.cause, "  Cause  ");
        const Finding& first = *std::ranges::find(findings, finding.cure, &Finding::cure);
        if (!finding.cure.empty())
            text += wrapped(&first == &finding ? finding.cure : fmt::format("That of {}.", first.id), "  Cure   ");
    }
    return text;
}

std::string codeText(const std::vector<Finding>& findings, bool ofAll) {
    std::string text;
    std::set<std::string_view> shown;
    for (const Finding& finding : findings)
        if (!finding.fix.empty() && (ofAll || shown.empty()) && shown.insert(finding.fix).second)
            text += fmt::format("\nThe cure of {}, as code:\n\n{}", finding.id, indentedCode(finding.fix));
    return text;
}

std::string fewFiguresText(const Run& run, const Segment& segment) {
    const auto figure = [&](const char* key) { return metricNamed(key).format(segment); };
    std::string text = figureLine("Work", describeSegment(segment));
    if (segment.figures.launches == 0)
        return text;
    text += figureLine(
        "Launches", fmt::format("{}, and up to {} unfinished at once", figure("launches"), figure("max_queue_depth")));
    text +=
        figureLine("At work", fmt::format("{}, with the GPU busy for {}{}", formatDuration(segment.measured().length()),
                                          figure("gpu_busy_pct"),
                                          segment.figures.cpuPercent ? " and CPU at " + figure("cpu_core_pct") : ""));
    if (!segment.plan.coverage.settings && !segment.figures.kernels.empty()) {
        const KernelFigures& longest = segment.figures.kernels.front();
        text += figureLine("Longest launch", fmt::format("{}: {}, on {}", formatDuration(longest.time.longest.value),
                                                         kernelLabel(run, segment, longest.kernel),
                                                         shapeWords(longest.shapeOfLongest, longest.itemsInLongest)));
    }
    for (const auto& row : steeredKernelRows(run, segment))
        text += figureLine(row[0], row[1]);
    return text;
}

/// Of the setting that the verdict is about. A workload is run for its figures, so it gets them all.
std::string mainFiguresText(const Recording& recording) {
    const Run& run = recording.mainRun().run;
    const std::optional<std::size_t> index =
        recording.mainReport() != nullptr ? recording.mainSegment() : worstSegment(run);
    const bool isWorkload = recording.mainReport() == nullptr && index && run.segments[*index].plan.coverage.settings;
    std::string text =
        isWorkload ? segmentText(run, *index) : "\n" + (index ? fewFiguresText(run, run.segments[*index]) : "");
    if (run.segments.size() > 1 && recording.mainReport() == nullptr)
        text += figureLine("Settings", formatCount(run.segments.size()) + " were tried, and this is the worst");
    text += figureLine("Device", deviceTitle(run.machine)) + (recording.ending().failed() ? "" : outcomeText(run));
    return text + (recording.range ? rangeText(run, *recording.range) : "");
}

std::string originOf(const Run& run) {
    if (run.segments.empty() || run.segments.front().plan.coverage.wholeRun)
        return fmt::format("Recorded {} by QueueScope {}", run.started, run.programVersion);
    return run.started.empty() ? "Traced" : "Traced " + run.started;
}

std::string detailsText(const Recording& recording) {
    std::string text;
    for (const Report& report : recording.reports)
        if (&report != recording.mainReport())
            text += "\n" + reportText(report);
    for (const StoredRun& stored : recording.runs)
        text += "\n" + wrapped(originOf(stored.run) + " on this PC:") + factsText(stored.run.machine) +
                figuresText(stored.run) + "\n" + outcomeText(stored.run);
    return text;
}

} // namespace

std::string recordingText(const Recording& recording, bool details) {
    const Report* answer = recording.mainReport();
    const bool isExperiment = answer != nullptr && !recording.isAnswered();
    // The trials of Tune and of an experiment go wrong on purpose.
    const bool hasFindings = details || answer == nullptr || isCheck(recording);
    const std::vector<Finding> findings = hasFindings ? recording.findings() : std::vector<Finding>();

    std::string text = isExperiment && !details && !recording.ending().failed() ? "" : verdictText(recording);
    if (answer != nullptr && !isCheck(recording))
        text += (text.empty() ? "" : "\n") + reportText(*answer);
    text += findingsText(findings, recording.mainRun().run.segments.size() > 1);
    if (isCheck(recording))
        text += "\n" + notesText(*answer);
    text += mainFiguresText(recording) + codeText(findings, details);
    if (isCheck(recording) && answer->advice && codeText(findings, false).empty())
        text += "\n" + indentedCode(adviceCode(*answer->advice));
    return text + (details ? detailsText(recording)
                           : "\nAdd --details for the code of every cure, and all figures and kernels.\n");
}

} // namespace qs
