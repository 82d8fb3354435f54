#include "core/report/program_text.hpp"

#include "core/analysis/figures/metrics.hpp"
#include "core/analysis/findings/site_words.hpp"
#include "core/analysis/findings/steering_words.hpp"
#include "core/base/quantity.hpp"
#include "core/model/kernel/kernel_labels.hpp"

#include <fmt/core.h>

namespace qs {
namespace {

std::string kernelsText(const TextRows& table) {
    constexpr std::size_t kMostListed = 15;
    std::string text = "\n";
    for (const auto& row : std::span(table).first(std::min(table.size(), kMostListed + 1)))
        text += wrapped(row[0] + (row[5].empty() || &row == table.data() ? "" : ", on " + row[5]),
                        fmt::format("  {:>9}  {:>9}  {:>9}  {:>10}  ", row[1], row[2], row[3], row[4]));
    return text;
}

std::vector<std::string> rowOf(const Run& run, const Segment& segment, const CallFigures& calls) {
    const std::string count = formatCount(calls.time.count);
    const std::string where = siteWords(run, segment, calls.site);
    if (calls.role == CallRole::Failed)
        return {"Failed calls", fmt::format("{} with error {}: {}", count, calls.error, where)};
    constexpr std::array kLabels{"Waits", "Hidden waits", "Polling loops", "Other waits", "Slow launches"};
    return {kLabels.at(static_cast<std::size_t>(calls.role)),
            fmt::format("{}, {} in all{}: {}", count, formatDuration(calls.time.total),
                        calls.cpu ? ", using " + formatDuration(*calls.cpu) + " of CPU" : "", where)};
}

void addSteeringRows(const Run& run, const Segment& segment, TextRows& rows) {
    const Tally& held = segment.figures.program->heldBySteering;
    rows.push_back(
        {"Held by steering", fmt::format("{}, {} in all", held.count == 1 ? "once" : formatCount(held.count) + " times",
                                         formatDuration(held.total))});
    if (run.state.steering && run.state.steering->waitsGivenUp > 0)
        rows.push_back(
            {"Holds given up", formatCount(run.state.steering->waitsGivenUp) +
                                   " in the whole run, behind work that may have been waiting for the program"});
    std::ranges::move(steeredKernelRows(run, segment), std::back_inserter(rows));
}

} // namespace

TextRows kernelTable(const Run& run, const std::vector<KernelFigures>& kernels) {
    std::map<std::uint32_t, std::string> labels = kernelLabels(run, kernels);
    TextRows table{{"Kernel", "Worst", "Mean", "Total", "Launches", "Size of the worst"}};
    for (const KernelFigures& kernel : kernels)
        table.push_back(
            {labels[kernel.kernel], formatDuration(kernel.time.longest.value),
             formatDuration(scaled(kernel.time.total, 1 / std::max(1.0, static_cast<double>(kernel.time.count)))),
             formatDuration(kernel.time.total), formatCount(kernel.time.count),
             run.state.program && kernel.itemsInLongest + kernel.shapeOfLongest.blocks() > 0
                 ? shapeWords(kernel.shapeOfLongest, kernel.itemsInLongest)
                 : ""});
    return table;
}

// A kernel that is short whole is of no interest here.
TextRows steeredKernelRows(const Run& run, const Segment& segment) {
    constexpr std::size_t kMostRows = 10;
    const Nanos chunk = segment.plan.settings.steering.value_or(Steering()).chunk.value_or(Steering::kOff);
    TextRows rows;
    for (const KernelFigures& kernel : segment.figures.kernels) {
        const bool isLong =
            scaled(kernel.time.longest.value, segment.plan.slower) > Steering().on(segment.plan.watchdog).chunk;
        if (const std::string forecast = forecastWords(run, kernel.kernel);
            isLong && !forecast.empty() && rows.size() < kMostRows)
            rows.push_back({"If steered", kernelLabel(run, segment, kernel.kernel) + ": " + forecast});
        const SteeredKernel* steered = steeredKernel(run, kernel.kernel);
        if (steered == nullptr || chunk == Steering::kOff || rows.size() >= kMostRows ||
            std::max(steered->longestWhole, kernel.time.longest.value) <= chunk)
            continue;
        const std::string label = kernelLabel(run, segment, kernel.kernel);
        if (steered->splitLaunches > 0)
            rows.push_back(
                {"Split", fmt::format("{}: {} of up to {} into {} parts", label,
                                      steered->splitLaunches == 1 ? "one launch"
                                                                  : formatCount(steered->splitLaunches) + " launches",
                                      formatDuration(steered->longestWhole), formatCount(steered->parts))});
        if (const ObstacleWords why = whyLong(run, steered); steered->obstacle)
            rows.push_back({"Left whole", fmt::format("{}: {}. {}", label, why.reason, why.remedy)});
    }
    return rows;
}

TextRows programRows(const Run& run, const Segment& segment) {
    constexpr std::size_t kMostCalls = 5;
    const HostWaits& waits = segment.waits;
    TextRows rows;
    if (waits.time.count > 0)
        rows.push_back(
            {"All waits", fmt::format("{}, {} in all, using {} of CPU", formatCount(waits.time.count),
                                      formatDuration(waits.time.total),
                                      waits.cpu ? formatDuration(*waits.cpuInside()) : "an unknown amount")});
    if (!segment.figures.program)
        return rows;
    const ProgramFigures& program = *segment.figures.program;
    const Span atWork = segment.figures.active;
    rows.insert(rows.begin(), {"At work", fmt::format("{}, from {:.3f} s. Busy, CPU and rates are for this time",
                                                      formatDuration(atWork.length()), toSeconds(atWork.begin))});
    std::size_t slow = 0;
    std::size_t failed = 0;
    for (const CallFigures& calls : program.calls) {
        const bool listed =
            calls.role == CallRole::Failed
                ? failed++ < kMostCalls
                : calls.site.call != kNone && calls.time.total * 50 >= atWork.length() && slow++ < kMostCalls;
        if (listed)
            rows.push_back(rowOf(run, segment, calls));
    }
    for (const CopyFigures& copies : program.copies)
        rows.push_back({"Data moved", fmt::format("{}: {} in {}", copyWords(copies), formatBytes(copies.bytes),
                                                  formatDuration(copies.time.total))});
    if (program.graphKernels > 0)
        rows.push_back({"Kernels in graphs", formatCount(program.graphKernels)});
    if (program.hostFunctions > 0)
        rows.push_back(
            {"Host functions", fmt::format("{}, behind which the GPU idled for {}", formatCount(program.hostFunctions),
                                           formatDuration(program.behindHostFunctions.total))});
    if (segment.plan.settings.steering)
        addSteeringRows(run, segment, rows);
    return rows;
}

std::string programText(const Run& run, const Segment& segment) {
    std::string text;
    for (const auto& row : programRows(run, segment))
        text += figureLine(row[0], row[1]);
    return text + kernelsText(kernelTable(run, segment.figures.kernels));
}

TextRows rangeRows(const RangeFigures& range) {
    return {{"Launches", formatCount(range.launches)},
            {"GPU busy", fmt::format("{:.1f}%, for {}", range.perSecond(100 * toSeconds(range.gpuBusy)),
                                     formatDuration(range.gpuBusy))},
            {"CPU", range.cpuPercent ? fmt::format("{:.1f}%", *range.cpuPercent) : "unknown"},
            {"Launches a second", formatRate(range.perSecond(static_cast<double>(range.launches)))},
            {"Waiting", formatDuration(range.waiting)},
            {"Data moved",
             fmt::format("{} in {} copies and memsets", formatBytes(range.bytes), formatCount(range.copies))}};
}

std::string rangeText(const Run& run, const RangeFigures& range) {
    std::string text = "\n" + wrapped('"' + range.name + '"', "Range ") +
                       figureLine("Length", fmt::format("{}, in {} instances", formatDuration(range.time),
                                                        formatCount(range.instances)));
    for (const auto& row : rangeRows(range))
        text += figureLine(row[0], row[1]);
    return text + kernelsText(kernelTable(run, range.kernels));
}

} // namespace qs
