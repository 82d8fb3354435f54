#include "core/jobs/tune/tune_table.hpp"

#include "core/analysis/figures/spread.hpp"
#include "core/base/quantity.hpp"

#include <fmt/core.h>

namespace qs {
namespace {

const char* noteOn(const Candidate& candidate, const std::optional<Advice>& advice) {
    const Settings& settings = candidate.settings;
    if (advice && advice->items == candidate.items && nameOf(advice->sync) == settings.sync &&
        advice->syncEvery == settings.syncEvery && advice->ahead == settings.ahead)
        return "advised";
    switch (candidate.standing) {
    case Standing::Advisable: return "";
    case Standing::NoRoom: return "no room for a clock drop";
    case Standing::Refused: return "too long for the guard to launch";
    case Standing::NotSafe: break;
    }
    return "not safe";
}

ReportRow rowFor(const Candidate& candidate, const std::optional<Advice>& advice) {
    const Settings& settings = candidate.settings;
    return {.series = "",
            .label = fmt::format("{}, {}, every {}, ahead {}", formatDuration(candidate.chunk), settings.sync,
                                 settings.syncEvery.value(), settings.ahead),
            .cells = {{spreadOf(candidate.throughputs)},
                      {spreadOf(candidate.cpuPercents)},
                      {spreadOf({toMicros(candidate.exposure)})},
                      {spreadOf({toMicros(candidate.chunk)})},
                      {spreadOf({static_cast<double>(candidate.items)})}},
            .note = noteOn(candidate, advice)};
}

} // namespace

void tabulate(Report& report, std::span<const Candidate> chunks, std::span<const Candidate> waits) {
    report.labelTitle = "Setting";
    report.columns = {{"throughput", "Throughput", Unit::PerSecond, true},
                      {"cpu", "CPU", Unit::Percent, true},
                      {"exposure", "Worst exposure", Unit::Micros, true},
                      {"chunk", "Mean chunk", Unit::Micros},
                      {"items", "Items", Unit::Count}};
    for (const Candidate& candidate : chunks)
        report.rows.emplace_back(rowFor(candidate, report.advice)).micros = toMicros(candidate.chunk);
    for (const Candidate& candidate : waits.subspan(waits.empty() ? 0 : 1))
        report.rows.push_back(rowFor(candidate, report.advice));
}

} // namespace qs
