#include "core/report/settings_csv.hpp"

#include "core/analysis/figures/metrics.hpp"
#include "core/analysis/figures/trade_off.hpp"
#include "core/analysis/verdict/verdict.hpp"
#include "core/report/run_text.hpp"

namespace qs {

void writeWaiting(CsvWriter& csv, const SegmentPlan& plan) {
    const Settings& settings = plan.settings;
    if (plan.coverage.settings) {
        csv.text(settings.sync);
        csv.text(settings.syncEvery ? std::to_string(*settings.syncEvery) : "never");
        csv.count(settings.ahead);
    } else {
        csv.text(settings.steering ? nameOf(settings.steering->sync) : "");
        csv.text("");
        csv.text("");
    }
}

std::optional<Nanos> askedChunkOf(const SegmentPlan& plan) {
    return plan.coverage.settings || plan.settings.steering ? askedChunk(plan.settings) : std::nullopt;
}

std::string settingsCsv(const Run& run, CsvDialect dialect) {
    CsvWriter csv(dialect);
    for (const char* column : {"segment", "setting", "chunk_us", "items", "sync", "sync_every", "ahead", "queued_us",
                               "share_pct", "begin_us", "length_us", "verdict", "device", "simulated"})
        csv.text(column);
    for (const Metric& metric : metrics())
        csv.text(metric.key);
    csv.endRow();
    for (std::size_t index = 0; index < run.segments.size(); ++index) {
        const Segment& segment = run.segments[index];
        const SegmentPlan& plan = segment.plan;
        const std::optional<Nanos> queued = plan.settings.steering.value_or(Steering()).queued;
        csv.count(index);
        csv.text(describeSegment(segment));
        csv.micros(askedChunkOf(plan));
        csv.text(plan.coverage.settings ? std::to_string(plan.items) : "");
        writeWaiting(csv, plan);
        csv.micros(queued != Steering::kOff ? queued : std::nullopt);
        csv.text(plan.settings.steering ? std::to_string(plan.settings.steering->sharePercent) : "");
        csv.micros(plan.begin);
        csv.micros(segment.span().length());
        csv.text(nameOf(judgeSegment(run, index).verdict));
        csv.text(run.machine.device.id);
        csv.text(run.machine.simulated ? "true" : "false");
        for (const Metric& metric : metrics())
            csv.number(metric.number(segment));
        csv.endRow();
    }
    return std::move(csv.buffer());
}

} // namespace qs
