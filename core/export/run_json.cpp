#include "core/export/run_json.hpp"

#include "core/analysis/metrics.hpp"
#include "core/analysis/verdict.hpp"
#include "core/model/json.hpp"
#include "core/settings/setting_table.hpp"
#include "core/sim/profile.hpp"

namespace qs {
namespace {

Json millis(std::optional<Nanos> time) {
    return time ? Json(toMillis(*time)) : Json();
}

void addSetting(Json& object, const SettingSpec& spec, const Settings& settings) {
    const std::string key(spec.key);
    const std::string text = spec.format(settings);
    if (spec.kind == SettingSpec::Kind::Switch)
        object[key] = text == "on";
    else if (spec.kind == SettingSpec::Kind::Duration)
        object[key + "_ms"] = text == "none" ? Json() : millis(parseDuration(text));
    else if (spec.kind == SettingSpec::Kind::Count && text != "never")
        object[key] = text == "none" ? Json() : Json(parseCount(text));
    else
        object[key] = text;
}

Json metricJson(const Metric& metric, const Segment& segment) {
    const auto inUnit = [&](Nanos time) { return metric.key.ends_with("_ms") ? toMillis(time) : toMicros(time); };
    const MetricValue value = metric.read(segment);
    if (const auto* count = std::get_if<std::uint64_t>(&value))
        return *count;
    if (const auto* number = std::get_if<double>(&value))
        return *number;
    if (const auto* time = std::get_if<Nanos>(&value))
        return inUnit(*time);
    if (const auto* spread = std::get_if<Distribution>(&value))
        return {{"p50", inUnit(spread->p50)}, {"p99", inUnit(spread->p99)}, {"max", inUnit(spread->max)}};
    return metric.isDistribution ? Json{{"p50", nullptr}, {"p99", nullptr}, {"max", nullptr}} : Json();
}

Json segmentJson(const Run& run, std::size_t index) {
    const Segment& segment = run.segments[index];
    Json settings = Json::object();
    for (const SettingSpec& spec : settingTable())
        addSetting(settings, spec, segment.plan.settings);
    Json object{{"segment", index},
                {"settings", settings},
                {"items", segment.plan.items},
                {"item_name", segment.plan.itemName},
                {"predicted_ms", toMillis(segment.plan.predicted)},
                {"begin_ms", toMillis(segment.plan.begin)},
                {"length_ms", toMillis(segment.span().length())},
                {"ending", segment.close ? toJson(segment.close->ending) : Json()},
                {"verdict", toJson(judgeSegment(run, index).verdict)},
                {"limit_ms", millis(segment.plan.watchdog.limit)},
                {"timed_by", segment.plan.timedByEvents ? "events" : "stamps"},
                {"checked_outputs", segment.close ? segment.close->checkedSamples : 0}};
    for (const Metric& metric : metrics())
        object[std::string(metric.key)] = metricJson(metric, segment);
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

} // namespace

std::string runJson(const Run& run) {
    const Judgement judgement = judgeRun(run);
    const RunEnding ending = run.state.ending.value_or(RunEnding{});
    Json object{{"schema_version", kJsonSchemaVersion},
                {"simulated", run.machine.simulated},
                {"started", run.started},
                {"outcome", toJson(ending.outcome)},
                {"cause", toJson(ending.cause)},
                {"message", ending.message.empty() ? Json() : Json(ending.message)},
                {"verdict", toJson(judgement.verdict)},
                {"verdict_text", judgement.sentence},
                {"launches", run.launches()},
                {"lost_records", run.state.lostRecords},
                {"findings", Json::array()},
                {"segments", Json::array()}};
    for (std::size_t index = 0; index < run.segments.size(); ++index)
        object["segments"].push_back(segmentJson(run, index));
    addMachine(object, run.machine);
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
