#include "core/report/run_json.hpp"

#include "core/analysis/figures/metrics.hpp"
#include "core/analysis/findings/advice_text.hpp"
#include "core/analysis/findings/finding.hpp"
#include "core/analysis/verdict/verdict.hpp"
#include "core/analysis/verdict/verdict_words.hpp"
#include "core/model/device/profile.hpp"
#include "core/model/forms/json.hpp"
#include "core/model/settings/setting_table.hpp"
#include "core/report/program_json.hpp"
#include "core/report/steering_json.hpp"

namespace qs {
namespace {

Json millis(std::optional<Nanos> time) {
    return time ? Json(toMillis(*time)) : Json();
}

void addSetting(Json& object, const SettingSpec& spec, const Settings& settings) {
    const std::string key(spec.key);
    std::visit(
        [&](auto member) {
            const auto& value = settings.*member;
            if constexpr (std::is_convertible_v<decltype(value), std::optional<Nanos>>)
                object[key + "_ms"] = millis(value);
            else if constexpr (std::is_same_v<decltype(value), const Chunk&>)
                object[key] = spec.format(settings);
            else
                object[key] = spec.format(settings).empty() ? Json() : toJson(value);
        },
        spec.member);
    if (spec.format(settings) == "never")
        object[key] = "never";
}

Json metricJson(const Metric& metric, const Segment& segment) {
    const MetricValue value = metric.read(segment);
    if (const auto* count = std::get_if<std::uint64_t>(&value))
        return *count;
    if (const auto* spread = std::get_if<Distribution>(&value))
        return {{"p50", metric.inUnit(spread->p50)},
                {"p99", metric.inUnit(spread->p99)},
                {"max", metric.inUnit(spread->max)}};
    if (const std::optional<double> number = metric.number(segment))
        return *number;
    return metric.isDistribution ? Json{{"p50", nullptr}, {"p99", nullptr}, {"max", nullptr}} : Json();
}

Json assessmentJson(const Assessment& assessment) {
    const Estimate& time = assessment.exposure.time;
    const auto ifKnown = [&](Nanos bound) {
        return time.expected > 0ns && bound < kUnbounded ? millis(bound) : Json();
    };
    const Watchdog& watchdog = assessment.watchdog;
    return {{"verdict", toJson(assessment.verdict)},
            {"reason", toJson(assessment.reason)},
            {"exposure_ms", ifKnown(time.expected)},
            {"exposure_low_ms", ifKnown(time.low)},
            {"exposure_high_ms", ifKnown(time.high)},
            {"limit_ms", millis(watchdog.limit)},
            {"margin_ms", watchdog.limit ? millis(watchdog.margin()) : Json()},
            {"counts", watchdog.countsPiles() ? "queued-work" : "longest-launch"},
            {"cards", toJson(assessment.cards)},
            {"basis", toJson(assessment.exposure.basis)}};
}

Json judgementJson(const Judgement& judgement) {
    const std::optional<double>& seen = judgement.work.seenShare;
    Json object = assessmentJson(judgement);
    object["seen_pct"] = seen ? Json(100 * *seen) : Json();
    object["widest_unseen_items"] = seen && !judgement.work.builtIn ? Json(judgement.work.widestGap) : Json();
    object["traced_ms"] = millis(judgement.work.stretch);
    object["slower"] = judgement.work.slower;
    object["safe_slowdown"] = toJson(judgement.work.safeSlowdown);
    object["survives_slowdown"] = toJson(judgement.work.survivedSlowdown);
    object["caveat"] = toJson(judgement.caveat);
    object["under_windows"] = judgement.underWindows ? assessmentJson(*judgement.underWindows) : Json();
    object["unsteered"] = judgement.unsteered ? assessmentJson(*judgement.unsteered) : Json();
    object["text"] = sentenceOf(judgement);
    return object;
}

Json segmentJson(const Run& run, std::size_t index) {
    const Segment& segment = run.segments[index];
    const bool ours = segment.plan.coverage.settings;
    Json settings = Json::object();
    for (const SettingSpec& spec : settingTable())
        if (ours ? !spec.internal || spec.format(segment.plan.settings) != spec.format({})
                 : spec.key == "limit" || spec.key == "assume_preemption")
            addSetting(settings, spec, segment.plan.settings);
    if (!segment.plan.settings.kernel.empty())
        settings["workload"] = nullptr;
    const Judgement judgement = judgeSegment(run, index);
    Json object{{"segment", index},
                {"settings", settings},
                {"steering", steeringJson(segment.plan.settings.steering)},
                {"work", segment.plan.work},
                {"items", ours ? Json(segment.plan.items) : Json()},
                {"item_name", segment.plan.itemName},
                {"predicted_ms", ours ? Json(toMillis(segment.plan.predicted)) : Json()},
                {"begin_ms", toMillis(segment.plan.begin)},
                {"length_ms", toMillis(segment.span().length())},
                {"ending", segment.close ? toJson(segment.close->ending) : Json()},
                {"verdict", toJson(judgement.verdict)},
                {"judgement", judgementJson(judgement)},
                {"limit_ms", millis(segment.plan.watchdog.limit)},
                {"timed_by", toJson(segment.plan.timing)},
                {"checked_outputs", segment.close ? segment.close->checkedSamples : 0}};
    for (const Metric& metric : metrics())
        object[std::string(metric.key)] = metricJson(metric, segment);
    object["kernels"] = kernelsJson(run, segment, segment.figures.kernels);
    object["program"] = programJson(run, segment);
    return object;
}

Json deviceList(const std::vector<DeviceEntry>& devices) {
    Json list = Json::array();
    for (const DeviceEntry& device : devices)
        list.push_back({{"id", device.id}, {"name", device.name}});
    return list;
}

void addMachine(Json& object, const Machine& machine) {
    const auto unlessEmpty = [](const std::string& text) { return text.empty() ? Json() : Json(text); };
    object["device"] = unlessEmpty(machine.device.id);
    object["gpu"] = unlessEmpty(machine.device.name);
    object["limit_ms"] = millis(machine.watchdog.limit);
    object["configured_limit_ms"] = millis(machine.watchdog.configured);
    object["facts"] = Json::object();
    for (const Fact& fact : machine.facts)
        object["facts"][fact.id] = {
            {"label", fact.label}, {"value", unlessEmpty(fact.value)}, {"source", toJson(fact.source)}};
}

Json adviceJson(const std::optional<Advice>& given) {
    if (!given)
        return {};
    const Advice& advice = *given;
    const auto ifPositive = [](double value) { return value > 0 ? Json(value) : Json(); };
    return {{"work", advice.work},
            {"built_in", advice.builtIn},
            {"items", advice.items},
            {"item_name", advice.itemName},
            {"chunk_ms", toMillis(advice.chunk)},
            {"worst_chunk_ms", toMillis(advice.worstChunk)},
            {"sync", nameOf(advice.sync)},
            {"sync_every", advice.syncEvery},
            {"ahead", advice.ahead},
            {"exposure_ms", toMillis(advice.exposure)},
            {"limit_ms", toMillis(advice.limit)},
            {"survives_slowdown", ratio(advice.limit, advice.exposure)},
            {"cpu_core_pct", advice.cpuPercent < 0 ? Json() : Json(advice.cpuPercent)},
            {"throughput_cost_pct", advice.predictedPerSecond > 0 ? Json(advice.throughputCostPercent) : Json()},
            {"predicted_items_per_s", ifPositive(advice.predictedPerSecond)},
            {"verified_items_per_s", ifPositive(advice.verifiedPerSecond)},
            {"code", adviceCode(advice)}};
}

Json reportObject(const Report& report) {
    Json rows = Json::array();
    for (const ReportRow& row : report.rows) {
        Json object{{"case", row.label}, {"series", row.series}, {"note", row.note}};
        if (row.verdict)
            object["verdict"] = toJson(row.verdict);
        for (std::size_t fact = 0; fact < report.factTitles.size(); ++fact)
            object["facts"][report.factTitles[fact]] = row.facts[fact].empty() ? Json() : Json(row.facts[fact]);
        for (std::size_t column = 0; column < row.cells.size(); ++column) {
            const ReportCell& cell = row.cells[column];
            Json& entry = object[report.columns[column].key];
            if (cell.value)
                entry = {{"median", cell.value->median},
                         {"low", cell.value->low},
                         {"high", cell.value->high},
                         {"unit", toJson(report.columns[column].unit)}};
            if (!cell.remark.empty())
                entry["against_first"] = cell.remark;
        }
        rows.push_back(std::move(object));
    }
    return {{"id", report.id},
            {"title", report.title},
            {"simulated", report.simulated},
            {"sentence", report.sentence},
            {"verdict", toJson(report.verdict)},
            {"notes", report.allNotes()},
            {"program_advice", programAdviceJson(report)},
            {"rows", rows}};
}

Json watchJson(const Run& run) {
    if (!run.state.program)
        return {};
    std::uint64_t waits = 0;
    double waitMillis = 0;
    std::optional<double> cpuMillis;
    for (const Segment& segment : run.segments) {
        waits += segment.waits.time.count;
        waitMillis += toMillis(segment.waits.time.total);
        if (segment.waits.cpu)
            cpuMillis = cpuMillis.value_or(0) + toMillis(*segment.waits.cpuInside());
    }
    return {{"program", run.state.program->name},
            {"exit_code", toJson(run.state.program->exitCode)},
            {"framework", toJson(run.state.framework)},
            {"waits", waits},
            {"wait_ms", waitMillis},
            {"wait_cpu_ms", toJson(cpuMillis)},
            {"steered", steeredJson(run)},
            {"if_steered", forecastsJson(run)},
            {"notes", run.state.notes}};
}

Json toldJson(const std::optional<Told>& told) {
    return told ? Json{{"verdict", toJson(told->verdict)}, {"verdict_text", told->sentence}} : Json();
}

} // namespace

std::string recordingJson(const Recording& recording) {
    const Run& run = recording.mainRun().run;
    const Judgement judgement = recording.judgement();
    const RunEnding& ending = recording.ending();
    Json object{{"schema_version", kJsonSchemaVersion},
                {"simulated", run.machine.simulated},
                {"started", run.started},
                {"outcome", toJson(ending.outcome)},
                {"cause", toJson(ending.cause)},
                {"message", ending.message.empty() ? Json() : Json(ending.message)},
                {"verdict", toJson(judgement.verdict)},
                {"verdict_text", recording.sentence()},
                {"judgement", judgementJson(judgement)},
                {"told", toldJson(recording.toldOtherwise)},
                {"launches", run.launches()},
                {"lost_records", run.state.lostRecords},
                {"advice", adviceJson(recording.advice())},
                {"watch", watchJson(run)},
                {"range", recording.range ? rangeJson(run, *recording.range) : Json()},
                {"findings", Json::array()},
                {"reports", Json::array()},
                {"segments", Json::array()}};
    for (const Finding& finding : recording.findings())
        object["findings"].push_back({{"id", finding.id},
                                      {"title", finding.title()},
                                      {"text", finding.text()},
                                      {"cause", finding.cause},
                                      {"cure", finding.cure},
                                      {"segment", finding.segment},
                                      {"begin_ms", toMillis(finding.evidence.begin)},
                                      {"end_ms", toMillis(finding.evidence.end)},
                                      {"where", finding.place.empty() ? Json() : siteJson(run, finding.site)},
                                      {"fix", finding.fix}});
    for (const Report& report : recording.reports)
        object["reports"].push_back(reportObject(report));
    for (std::size_t index = 0; index < run.segments.size(); ++index)
        object["segments"].push_back(segmentJson(run, index));
    addMachine(object, run.machine);
    return dumpJson(object, 2) + "\n";
}

std::string comparisonJson(const Report& report, const Judgement& worst) {
    Json object{{"schema_version", kJsonSchemaVersion}};
    object.update(reportObject(report));
    object["judgement"] = judgementJson(worst);
    object["advice"] = adviceJson(report.advice);
    return dumpJson(object, 2) + "\n";
}

std::string infoJson(const Machine& machine, const std::optional<std::string>& problem) {
    Json object{{"schema_version", kJsonSchemaVersion},
                {"simulated", machine.simulated},
                {"problem", toJson(problem)},
                {"gpus", deviceList(machine.gpus)},
                {"simulated_devices", deviceList(simulatedDevices())}};
    addMachine(object, machine);
    return dumpJson(object, 2) + "\n";
}

} // namespace qs
