#include "core/model/forms/fields.hpp"
#include "core/model/forms/text_form.hpp"
#include "core/model/report.hpp"

namespace qs {

void fields(Spread& spread, auto visit) {
    visit("median", spread.median);
    visit("low", spread.low);
    visit("high", spread.high);
}

void fields(ReportColumn& column, auto visit) {
    visit("key", column.key);
    visit("title", column.title);
    visit("unit", column.unit);
    visit("charted", column.charted);
}

void fields(ReportCell& cell, auto visit) {
    visit("value", cell.value);
    visit("remark", cell.remark);
}

void fields(ReportRow& row, auto visit) {
    visit("series", row.series);
    visit("label", row.label);
    visit("cells", row.cells);
    visit("note", row.note);
    visit("micros", row.micros);
}

void fields(Advice& advice, auto visit) {
    visit("work", advice.work);
    visit("built_in", advice.builtIn);
    visit("items", advice.items);
    visit("item_name", advice.itemName);
    visit("chunk_ns", advice.chunk);
    visit("worst_chunk_ns", advice.worstChunk);
    visit("sync", advice.sync);
    visit("sync_every", advice.syncEvery);
    visit("ahead", advice.ahead);
    visit("exposure_ns", advice.exposure);
    visit("limit_ns", advice.limit);
    visit("cpu_percent", advice.cpuPercent);
    visit("throughput_cost_percent", advice.throughputCostPercent);
    visit("predicted_per_second", advice.predictedPerSecond);
    visit("verified_per_second", advice.verifiedPerSecond);
}

void fields(KernelAdvice& advice, auto visit) {
    visit("kernel", advice.kernel);
    visit("blocks", advice.blocks);
    visit("time_ns", advice.time);
    visit("loop_parts", advice.loopParts);
    visit("language", advice.language);
}

void fields(ProgramAdvice& advice, auto visit) {
    visit("steering", advice.steering);
    visit("kernels", advice.kernels);
}

void fields(Focus& focus, auto visit) {
    visit("run", focus.run);
    visit("segment", focus.segment);
}

void fields(Report& report, auto visit) {
    visit("id", report.id);
    visit("title", report.title);
    visit("sentence", report.sentence);
    visit("simulated", report.simulated);
    visit("steps", report.steps);
    visit("notes", report.notes);
    visit("label_title", report.labelTitle);
    visit("columns", report.columns);
    visit("rows", report.rows);
    visit("verdict", report.verdict);
    visit("with_caveat", report.withCaveat);
    visit("obstacle", report.obstacle);
    visit("advice", report.advice);
    visit("program_advice", report.programAdvice);
    visit("focus", report.focus);
    for (const ReportRow& row : report.rows)
        requireIntact(row.cells.size() == report.columns.size(), "a table is ragged");
}

QS_DEFINE_TEXT_FORM(Report)

} // namespace qs
