#include "core/store/format/stored_values.hpp"
#include "core/model/forms/fields.hpp"
#include "core/model/forms/text_form.hpp"

namespace qs {

void fields(StoredHeader& header, auto visit) {
    visit("started", header.started);
    visit("program_version", header.programVersion);
    visit("machine", header.machine);
}

void fields(RunEnding& ending, auto visit) {
    visit("outcome", ending.outcome);
    visit("cause", ending.cause);
    visit("message", ending.message);
    visit("gpu_may_have_reset", ending.gpuMayHaveReset);
}

void fields(Peak& peak, auto visit) {
    visit("ns", peak.value);
    visit("at_ns", peak.at);
}

void fields(Span& span, auto visit) {
    visit("begin_ns", span.begin);
    visit("end_ns", span.end);
}

void fields(Tally& tally, auto visit) {
    visit("count", tally.count);
    visit("total_ns", tally.total);
    visit("longest", tally.longest);
}

void fields(WatchedProgram& program, auto visit) {
    visit("name", program.name);
    visit("exit_code", program.exitCode);
}

void fields(SplitObstacle& obstacle, auto visit) {
    visit("kind", obstacle.kind);
    visit("what", obstacle.what);
}

void fields(SteeredKernel& kernel, auto visit) {
    visit("kernel", kernel.kernel);
    visit("obstacle", kernel.obstacle);
    visit("split_launches", kernel.splitLaunches);
    visit("parts", kernel.parts);
    visit("longest_whole_ns", kernel.longestWhole);
    visit("least_part_ns", kernel.leastPart);
    visit("in_order", kernel.inOrder);
    visit("pausable", kernel.isPausable);
    visit("long_blocks", kernel.hasLongBlocks);
    visit("unpausable", kernel.unpausable);
}

void fields(SteeringForecast& forecast, auto visit) {
    visit("kernel", forecast.kernel);
    visit("obstacle", forecast.obstacle);
}

void fields(SteeringLog& log, auto visit) {
    visit("kernels", log.kernels);
    visit("waits_given_up", log.waitsGivenUp);
}

void fields(Told& told, auto visit) {
    visit("verdict", told.verdict);
    visit("sentence", told.sentence);
}

void fields(ThreadTrack& thread, auto visit) {
    visit("process", thread.process);
}

void fields(StreamTrack& stream, auto visit) {
    visit("process", stream.process);
    visit("device", stream.device);
}

void fields(StackFrame& frame, auto visit) {
    visit("function", frame.function);
    visit("file", frame.file);
    visit("line", frame.line);
    visit("module", frame.module);
    visit("offset", frame.offset);
}

void fields(StoredState& stored, auto visit) {
    visit("now_ns", stored.state.now);
    visit("lost_records", stored.state.lostRecords);
    visit("attempt", stored.state.attempt);
    visit("ending", stored.state.ending);
    visit("program", stored.state.program);
    visit("steering", stored.state.steering);
    visit("forecasts", stored.state.forecasts);
    visit("framework", stored.state.framework);
    visit("launch_blocking", stored.state.launchBlocking);
    visit("gap", stored.state.gap);
    visit("notes", stored.state.notes);
    visit("told", stored.state.told);
    visit("names", stored.counts.names);
    visit("threads", stored.counts.threads);
    visit("streams", stored.counts.streams);
    visit("stacks", stored.counts.stacks);
    visit("segments", stored.counts.segments);
    visit("fixes", stored.counts.fixes);
    visit("counters", stored.counts.counters);
    visit("blocks", stored.counts.blocks);
    requireIntact(isHostTime(stored.state.now), "the run's length is out of range");
}

void fields(HostWaits& waits, auto visit) {
    visit("time", waits.time);
    visit("cpu_ns", waits.cpu);
}

void fields(Inherited& inherited, auto visit) {
    visit("work_ns", inherited.work);
    visit("until_ns", inherited.until);
}

/// Its fixes, blocks and figures are parts of their own.
void fields(SegmentOutline& segment, auto visit) {
    visit("plan", segment.plan);
    visit("close", segment.close);
    visit("end_ns", segment.end);
    visit("waits", segment.waits);
    visit("inherited", segment.inherited);
    requireIntact(isHostSpan({segment.plan.begin, segment.end}), "a segment ends before it begins");
}

void fields(Distribution& distribution, auto visit) {
    visit("p50_ns", distribution.p50);
    visit("p99_ns", distribution.p99);
    visit("max_ns", distribution.max);
}

void fields(Site& site, auto visit) {
    visit("kernel", site.kernel);
    visit("call", site.call);
    visit("stack", site.stack);
    visit("thread", site.thread);
    visit("range", site.range);
    visit("borrowed_stack", site.borrowedStack);
}

void fields(CallFigures& calls, auto visit) {
    visit("role", calls.role);
    visit("site", calls.site);
    visit("time", calls.time);
    visit("cpu_ns", calls.cpu);
    visit("queries", calls.queries);
    visit("error", calls.error);
    visit("thread_launches", calls.threadLaunches);
}

void fields(CopyFigures& copies, auto visit) {
    visit("kind", copies.kind);
    visit("direction", copies.direction);
    visit("pageable", copies.pageable);
    visit("time", copies.time);
    visit("bytes", copies.bytes);
    visit("longest_at", copies.longestAt);
}

void fields(SlowerPile& pile, auto visit) {
    visit("factor", pile.factor);
    visit("peak", pile.peak);
    visit("site", pile.site);
    requireIntact(pile.factor >= 1, "a factor is out of range");
}

void fields(ProgramFigures& program, auto visit) {
    visit("calls", program.calls);
    visit("copies", program.copies);
    visit("slower_piles", program.slowerPiles);
    visit("done_at_work", program.doneAtWork);
    visit("items_at_work", program.itemsAtWork);
    visit("only_copying_ns", program.onlyCopying);
    visit("nothing_queued_ns", program.nothingQueued);
    visit("graph_kernels", program.graphKernels);
    visit("host_functions", program.hostFunctions);
    visit("behind_host_functions", program.behindHostFunctions);
    visit("last_end_ns", program.lastEnd);
    visit("unseen_work", program.unseenWork);
    visit("held_by_steering", program.heldBySteering);
    visit("pile_unheld_ns", program.pileUnheld);
    visit("settled_pile_ns", program.settledPile);
    visit("host_function_at", program.hostFunctionAt);
    visit("held_at", program.heldAt);
    visit("pile_at", program.pileAt);
    visit("idle_at", program.idleAt);
}

void fields(LaunchShape& shape, auto visit) {
    visit("grid_x", shape.gridX);
    visit("grid_y", shape.gridY);
    visit("grid_z", shape.gridZ);
    visit("block_x", shape.blockX);
    visit("block_y", shape.blockY);
    visit("block_z", shape.blockZ);
    visit("registers", shape.registers);
    visit("shared_kib", shape.sharedKiB);
}

void fields(KernelFigures& kernel, auto visit) {
    visit("kernel", kernel.kernel);
    visit("time", kernel.time);
    visit("items", kernel.items);
    visit("items_in_longest", kernel.itemsInLongest);
    visit("usual_ns", kernel.usualTime);
    visit("fellows", kernel.fellows);
    visit("growth", kernel.growth);
    visit("longest_at", kernel.longestAt);
    visit("shape_of_longest", kernel.shapeOfLongest);
}

void fields(Figures& figures, auto visit) {
    visit("launches", figures.launches);
    visit("done", figures.done);
    visit("cut", figures.cut);
    visit("untimed", figures.untimed);
    visit("max_queue_depth", figures.maxQueueDepth);
    visit("most_unawaited", figures.mostUnawaited);
    visit("streams", figures.streams);
    visit("items_done", figures.itemsDone);
    visit("gpu_busy_ns", figures.gpuBusy);
    visit("cpu_core_pct", figures.cpuPercent);
    visit("longest_kernel", figures.longestKernel);
    visit("backlog", figures.backlog);
    visit("launch", figures.launch);
    visit("queue_wait", figures.queueWait);
    visit("gpu", figures.gpu);
    visit("wake", figures.wake);
    visit("waits", figures.waits);
    visit("guard_waits", figures.guardWaits);
    visit("held", figures.held);
    visit("stalls", figures.stalls);
    visit("launch_time_ns", figures.launchTime);
    visit("active", figures.active);
    visit("clock_error_ns", figures.clockError);
    visit("kernels", figures.kernels);
    visit("program", figures.program);
}

void fields(StoredFigures& stored, auto visit) {
    visit("analysis_version", stored.analysisVersion);
    fields(stored.figures, visit);
}

QS_DEFINE_TEXT_FORM(StoredHeader)
QS_DEFINE_TEXT_FORM(StoredState)
QS_DEFINE_TEXT_FORM(SegmentOutline)
QS_DEFINE_TEXT_FORM(StoredFigures)
QS_DEFINE_TEXT_FORM(ThreadTrack)
QS_DEFINE_TEXT_FORM(StreamTrack)
QS_DEFINE_TEXT_FORM(CallStack)
QS_DEFINE_TEXT_FORM(HostWaits)

} // namespace qs
