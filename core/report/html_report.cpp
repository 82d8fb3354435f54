#include "core/report/html_report.hpp"

#include "core/analysis/figures/metrics.hpp"
#include "core/analysis/findings/advice_text.hpp"
#include "core/analysis/findings/finding.hpp"
#include "core/analysis/verdict/verdict_words.hpp"
#include "core/base/named_enum.hpp"
#include "core/base/resource.hpp"
#include "core/report/program_text.hpp"
#include "core/report/report_text.hpp"
#include "core/report/run_text.hpp"
#include "core/report/svg_chart.hpp"

#include <fmt/core.h>

#include <set>

namespace qs {
namespace {

std::string element(std::string_view tag, std::string_view text, std::string_view style = "") {
    return fmt::format("<{0}{1}>{2}</{0}>\n", tag, style.empty() ? "" : fmt::format(" class=\"{}\"", style),
                       escapedHtml(text));
}

std::string list(const std::vector<std::string>& entries) {
    std::string html;
    for (const std::string& entry : entries)
        html += element("li", entry);
    return html.empty() ? html : "<ul>" + html + "</ul>\n";
}

std::string table(const std::vector<std::vector<std::string>>& rows) {
    std::string html = "<table><thead>";
    for (const auto& row : rows) {
        html += "<tr>";
        for (const std::string& cell : row)
            html += element(&row == &rows.front() ? "th" : "td", cell);
        html += &row == &rows.front() ? "</tr></thead>" : "</tr>";
    }
    return html + "</table>\n";
}

std::string figure(std::string_view title, std::string_view meaning, const std::string& svg) {
    return fmt::format("<figure><figcaption><b>{}</b> {}</figcaption>{}</figure>\n", escapedHtml(title),
                       escapedHtml(meaning), svg);
}

std::string verdictSection(const Recording& recording) {
    const Judgement judgement = recording.judgement();
    const Run& run = recording.mainRun().run;
    const Report* answer = recording.mainReport();
    const std::string sentence = recording.sentence();
    const std::string technical = sentenceOf(judgement);
    std::string html = run.machine.simulated
                           ? element("p", "Simulated: no figure on this page comes from real hardware.", "simulated")
                           : "";
    html += fmt::format("<section class=\"verdict {}\">{}{}{}</section>\n",
                        judgement.caveat ? "caveat" : nameOf(judgement.verdict),
                        element("h1", headingOf(judgement.verdict, judgement.caveat.has_value())),
                        element("p", sentence) + (technical == sentence ? "" : element("p", technical, "quiet")),
                        recording.ending().message.empty() || (answer != nullptr && !recording.ending().failed())
                            ? ""
                            : element("p", recording.ending().message));
    html += element("p",
                    fmt::format("{}, recorded {}",
                                run.machine.device.name.empty() ? "No usable graphics card" : run.machine.device.name,
                                run.started.substr(0, 10)),
                    "quiet");
    if (answer != nullptr && answer->id == kCheckReport)
        html += element("h2", "What to do now") + list(answer->allNotes());
    else if (recording.toldOtherwise)
        html += element("p", describe(*recording.toldOtherwise));
    return html + std::string(resource("report/explanation.html"));
}

std::string findingsSection(const Recording& recording) {
    const Run& run = recording.mainRun().run;
    if (run.segments.empty())
        return "";
    std::string html = element("h2", "What was found");
    const std::vector<Finding> findings = recording.findings();
    std::set<std::string_view> fixesShown;
    for (const Finding& finding : findings)
        html += "<div class=\"keep\">" + element("h3", finding.title()) +
                (finding.place.empty() ? "" : element("p", finding.place, "quiet")) + element("p", finding.text()) +
                (!finding.fix.empty() && fixesShown.insert(finding.fix).second ? element("pre", finding.fix) : "") +
                "</div>";
    return html + (findings.empty() ? element("p", "Nothing that needs attention.") : "");
}

std::string adviceSection(const Recording& recording) {
    const Report* answer = recording.mainReport();
    if (answer != nullptr && answer->programAdvice && !answer->programAdvice->kernels.empty())
        return element("h2", "Advice for the developer") + list(answer->notes) + element("pre", adviceCode(*answer));
    if (answer == nullptr || !answer->advice)
        return "";
    return element("h2", "Advice for the developer") + element("p", adviceSentence(*answer->advice)) +
           list(answer->id == kCheckReport ? adviceNotes(*answer->advice) : answer->notes) +
           element("pre", adviceCode(*answer->advice));
}

std::string runSection(const Recording& recording) {
    const StoredRun& stored = recording.mainRun();
    const Run& run = stored.run;
    if (run.segments.empty() || (recording.mainReport() != nullptr && !recording.mainSegment()))
        return "";
    const std::size_t first = recording.mainSegment().value_or(0);
    const std::size_t last = recording.mainSegment().value_or(run.segments.size() - 1);
    const Span view{run.segments[first].plan.begin, run.segments[last].end};
    std::string html = element("h2", "The run");
    if (view.length() > 0ns) {
        const ChartData data = chartData(stored, view, 670, true);
        html += figure(
            "Time of each piece of work.", "It must stay well below the limit.",
            timelineSvg(data.of(Trace::GpuTime), view, Unit::Micros, false, run.segments[last].plan.watchdog.limit));
        html += figure("Pieces waiting their turn.", "Windows may count all of them as one.",
                       timelineSvg(data.of(Trace::QueueDepth), view, Unit::Count, true));
        html += figure("Time to hand a piece over.", "It jumps when the queue is full.",
                       timelineSvg(data.of(Trace::LaunchTime), view, Unit::Micros, false));
        if (!data.of(CounterKind::CpuPercent).empty())
            html += figure("Processor use.", "100% is one whole core.",
                           timelineSvg(data.of(CounterKind::CpuPercent), view, Unit::Percent, true));
    }
    for (std::size_t index = first; index <= last; ++index) {
        std::vector<std::vector<std::string>> rows{
            {describeSegment(run.segments[index]), std::string(nameOf(judgeSegment(run, index).verdict))}};
        for (const Metric& metric : metrics())
            if (!std::holds_alternative<std::monostate>(metric.read(run.segments[index])))
                rows.push_back({std::string(metric.label), metric.format(run.segments[index])});
        const bool ofProgram = !run.segments[index].plan.coverage.settings;
        if (ofProgram)
            std::ranges::copy(programRows(run, run.segments[index]), std::back_inserter(rows));
        html += table(rows);
        if (ofProgram)
            html += table(kernelTable(run, run.segments[index].figures.kernels));
    }
    return html + (run.state.notes.empty() ? "" : list(run.state.notes));
}

std::string reportSection(const Report& report) {
    if (report.rows.empty())
        return "";
    std::string html =
        element("h2", report.title) + element("p", report.sentence) + (report.advice ? "" : list(report.notes));
    for (std::size_t column = 0; column < report.columns.size(); ++column)
        if (report.columns[column].charted)
            html += figure(report.columns[column].title, "", reportSvg(report, column));
    return html + table(reportTable(report));
}

std::string machineSection(const Machine& machine) {
    std::vector<std::vector<std::string>> rows{{"Fact", "Value", "Source"}};
    for (const Fact& fact : machine.facts)
        rows.push_back({fact.label, fact.source == FactSource::Unknown ? "unknown" : fact.value,
                        std::string(nameOf(fact.source))});
    return element("h2", "The PC") + table(rows);
}

} // namespace

std::string htmlReport(const Recording& recording) {
    std::string body =
        verdictSection(recording) + findingsSection(recording) + adviceSection(recording) + runSection(recording);
    for (const Report& report : recording.reports)
        body += reportSection(report);
    body += machineSection(recording.mainRun().run.machine);

    constexpr std::string_view kPlace = "<!-- body -->";
    std::string page(resource("report/page.html"));
    return page.replace(page.find(kPlace), kPlace.size(), body);
}

} // namespace qs
