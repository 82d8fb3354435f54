#pragma once

// The JSON fields of the values that both the record stream and the recording carry.

#include "core/model/forms/json.hpp"
#include "core/model/segment.hpp"
#include "core/model/settings/setting_table.hpp"

namespace qs {

inline Json customJson(const Chunk& chunk) {
    if (const auto* items = std::get_if<std::uint64_t>(&chunk))
        return {{"items", *items}};
    return {{std::holds_alternative<Adaptive>(chunk) ? "paced_ns" : "time_ns", toJson(targetTime(chunk))}};
}

inline void readCustomJson(const Json& json, Chunk& chunk) {
    if (json.contains("items"))
        fromJson(json["items"], chunk.emplace<std::uint64_t>());
    else if (json.contains("paced_ns"))
        fromJson(json["paced_ns"], chunk.emplace<Adaptive>().target);
    else if (json.contains("time_ns"))
        fromJson(json["time_ns"], chunk.emplace<Nanos>());
}

void fields(Steering& steering, auto visit) {
    visit("chunk_ns", steering.chunk);
    visit("sync", steering.sync);
    visit("queued_ns", steering.queued);
    visit("share_pct", steering.sharePercent);
}

/// Values are taken as they are, so that a recording outlives the ranges and names that the command line accepts.
void fields(Settings& settings, auto visit) {
    for (const SettingSpec& spec : settingTable())
        std::visit([&](auto member) { visit(spec.key, settings.*member); }, spec.member);
    visit("steering", settings.steering);
    requireIntact(settings.syncEvery != 0U && settings.streams > 0 && settings.pause >= 0ns, "a setting is impossible");
}

void fields(Coverage& coverage, auto visit) {
    visit("settings", coverage.settings);
    visit("whole_waits", coverage.wholeWaits);
    visit("wait_cpu", coverage.waitCpu);
    visit("clock_error", coverage.clockError);
    visit("live_starts", coverage.liveStarts);
    visit("whole_run", coverage.wholeRun);
    visit("dependencies", coverage.dependencies);
    visit("punctual_cpu", coverage.punctualCpu);
}

void fields(Fact& fact, auto visit) {
    visit("id", fact.id);
    visit("label", fact.label);
    visit("value", fact.value);
    visit("source", fact.source);
}

void fields(Watchdog& watchdog, auto visit) {
    visit("limit_ns", watchdog.limit);
    visit("configured_ns", watchdog.configured);
    visit("batched", watchdog.batched);
    visit("battery", watchdog.battery);
    visit("preemption", watchdog.preemption);
    visit("cards", watchdog.cards);
    requireIntact(watchdog.limit.value_or(1s) > 0ns, "a limit is not positive");
}

void fields(DeviceEntry& device, auto visit) {
    visit("id", device.id);
    visit("name", device.name);
}

void fields(Conditions& conditions, auto visit) {
    visit("on_battery", conditions.onBattery);
    visit("other_cuda_programs", conditions.otherCudaPrograms);
    visit("past_resets", conditions.pastResets);
    visit("top_clock_mhz", conditions.topClockMegahertz);
    visit("architecture", conditions.architecture);
    visit("multiprocessors", conditions.multiprocessors);
    visit("queue_launches", conditions.queueLaunches);
    visit("timeout_may_crash", conditions.timeoutMayCrash);
    visit("launch_blocking", conditions.launchBlocking);
}

void fields(Machine& machine, auto visit) {
    visit("device", machine.device);
    visit("simulated", machine.simulated);
    visit("cores", machine.cores);
    visit("watchdog", machine.watchdog);
    visit("gpus", machine.gpus);
    visit("conditions", machine.conditions);
    visit("facts", machine.facts);
}

void fields(Attempt& attempt, auto visit) {
    visit("workload", attempt.workload);
    visit("items", attempt.items);
    visit("predicted_ns", attempt.predicted);
    visit("time_ns", attempt.time);
    requireIntact(isHostTime(attempt.time), "an attempt's time is out of range");
}

void fields(Estimate& estimate, auto visit) {
    visit("low_ns", estimate.low);
    visit("expected_ns", estimate.expected);
    visit("high_ns", estimate.high);
}

void fields(Prediction& prediction, auto visit) {
    visit("chunk", prediction.chunk);
    visit("pile", prediction.pile);
    visit("in_flight", prediction.inFlight);
    visit("one_item_ns", prediction.oneItem);
    visit("even_cost", prediction.evenCost);
    visit("timed_share", prediction.timedShare);
    visit("widest_gap", prediction.widestGap);
    visit("clock_drop", prediction.clockDrop);
}

void fields(SegmentPlan& plan, auto visit) {
    visit("settings", plan.settings);
    visit("watchdog", plan.watchdog);
    visit("work", plan.work);
    visit("item_name", plan.itemName);
    visit("total_items", plan.totalItems);
    visit("items", plan.items);
    visit("predicted_ns", plan.predicted);
    visit("predicted_worst_ns", plan.predictedWorst);
    visit("prediction", plan.prediction);
    visit("begin_ns", plan.begin);
    visit("launches_per_call", plan.launchesPerCall);
    visit("timing", plan.timing);
    visit("coverage", plan.coverage);
    visit("slower", plan.slower);
    visit("queue_launches", plan.queueLaunches);
    requireIntact(isHostTime(plan.begin) && plan.predicted >= 0ns && plan.slower >= 1,
                  "a segment's times are out of range");
}

void fields(SegmentClose& close, auto visit) {
    visit("ending", close.ending);
    visit("end_ns", close.end);
    visit("cpu_ns", close.cpuTime);
    visit("checked_samples", close.checkedSamples);
    visit("work_done", close.workDone);
    visit("competing_rounds", close.competingRounds);
    visit("clock_drop", close.clockDrop);
    visit("above_lowest_clock", close.aboveLowestClock);
    visit("slowest_pace", close.slowestPace);
    requireIntact(isHostTime(close.end), "a segment's end is out of range");
}

void fields(Failure& failure, auto visit) {
    visit("kind", failure.kind);
    visit("message", failure.message);
    visit("cuda_error", failure.cudaError);
    visit("time_ns", failure.time);
    visit("reset_logged", failure.resetLogged);
    requireIntact(isHostTime(failure.time), "a failure's time is out of range");
}

} // namespace qs
