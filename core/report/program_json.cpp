#include "core/report/program_json.hpp"

#include "core/analysis/findings/site_words.hpp"
#include "core/model/forms/json.hpp"
#include "core/model/kernel/kernel_labels.hpp"

namespace qs {
namespace {

Json nameJson(const Run& run, std::uint32_t name) {
    return name == kNone ? Json() : Json(run.name(name));
}

Json callsJson(const Run& run, const CallFigures& calls) {
    return {{"role", toJson(calls.role)},
            {"count", calls.time.count},
            {"total_ms", toMillis(calls.time.total)},
            {"longest_ms", toMillis(calls.time.longest.value)},
            {"cpu_ms", calls.cpu ? Json(toMillis(*calls.cpu)) : Json()},
            {"queries", calls.role == CallRole::Poll ? Json(calls.queries) : Json()},
            {"error", calls.role == CallRole::Failed ? Json(calls.error) : Json()},
            {"where", siteJson(run, calls.site)}};
}

Json copiesJson(const Run& run, const CopyFigures& copies) {
    const bool isCopy = copies.kind == OperationKind::Copy;
    const bool withHost = copies.direction == Direction::ToDevice || copies.direction == Direction::ToHost;
    return {{"kind", toJson(copies.kind)},
            {"direction", isCopy ? toJson(copies.direction) : Json()},
            {"pinned", withHost ? Json(!copies.pageable) : Json()},
            {"count", copies.time.count},
            {"bytes", copies.bytes},
            {"total_us", toMicros(copies.time.total)},
            {"where", siteJson(run, copies.longestAt)}};
}

} // namespace

Json siteJson(const Run& run, const Site& site) {
    if (site.call == kNone && site.kernel == kNone)
        return {};
    const StackFrame* own = callSiteOf(run, site.stack);
    const StackFrame frame = own != nullptr ? *own : StackFrame{};
    Json stack = Json::array();
    if (own != nullptr)
        for (const StackFrame& each : run.tables.stacks[site.stack])
            stack.push_back(frameWords(run, each));
    return {{"kernel", nameJson(run, site.kernel)},
            {"call", nameJson(run, site.call)},
            {"thread", site.thread == kNone ? Json() : Json(site.thread)},
            {"range", nameJson(run, site.range)},
            {"function", nameJson(run, frame.function)},
            {"file", nameJson(run, frame.file)},
            {"line", frame.file == kNone ? Json() : Json(frame.line)},
            {"module", nameJson(run, frame.module)},
            {"offset", frame.module == kNone ? Json() : Json(frame.offset)},
            {"of_earlier_launch", own != nullptr && site.borrowedStack},
            {"stack", stack}};
}

Json kernelsJson(const Run& run, const Segment& segment, const std::vector<KernelFigures>& kernels) {
    std::map<std::uint32_t, std::string> labels = kernelLabels(run, kernels);
    Json list = Json::array();
    for (const KernelFigures& kernel : kernels)
        list.push_back(
            {{"name", run.name(kernel.kernel)},
             {"label", labels[kernel.kernel]},
             {"launches", kernel.time.count},
             {"worst_us", toMicros(kernel.time.longest.value)},
             {"total_us", toMicros(kernel.time.total)},
             {"grid", kernel.shapeOfLongest.blocks() > 0 ? Json(kernel.shapeOfLongest.grid()) : Json()},
             {"block", kernel.shapeOfLongest.threadsInBlock() > 0 ? Json(kernel.shapeOfLongest.block()) : Json()},
             {"where", segment.plan.coverage.settings ? Json() : siteJson(run, kernel.longestAt)}});
    return list;
}

Json programJson(const Run& run, const Segment& segment) {
    if (!segment.figures.program)
        return {};
    const ProgramFigures& program = *segment.figures.program;
    Json object{{"at_work_begin_ms", toMillis(segment.figures.active.begin)},
                {"at_work_ms", toMillis(segment.figures.active.length())},
                {"only_copying_ms", toMillis(program.onlyCopying)},
                {"graph_kernels", program.graphKernels},
                {"host_functions", program.hostFunctions},
                {"behind_host_functions_ms", toMillis(program.behindHostFunctions.total)},
                {"held_by_steering_ms", toMillis(program.heldBySteering.total)},
                {"calls", Json::array()},
                {"copies", Json::array()}};
    for (const CallFigures& calls : program.calls)
        object["calls"].push_back(callsJson(run, calls));
    for (const CopyFigures& copies : program.copies)
        object["copies"].push_back(copiesJson(run, copies));
    return object;
}

Json rangeJson(const Run& run, const RangeFigures& range) {
    return {{"name", range.name},
            {"instances", range.instances},
            {"length_ms", toMillis(range.time)},
            {"launches", range.launches},
            {"gpu_busy_pct", range.perSecond(100 * toSeconds(range.gpuBusy))},
            {"cpu_core_pct", toJson(range.cpuPercent)},
            {"launches_per_s", range.perSecond(static_cast<double>(range.launches))},
            {"wait_ms", toMillis(range.waiting)},
            {"copies", range.copies},
            {"bytes", range.bytes},
            {"kernels", kernelsJson(run, run.segments.back(), range.kernels)}};
}

} // namespace qs
