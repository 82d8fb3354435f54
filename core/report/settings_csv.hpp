#pragma once

#include "core/model/run.hpp"
#include "core/report/csv_writer.hpp"

namespace qs {

/// One row for each setting that a run tried.
std::string settingsCsv(const Run& run, CsvDialect dialect);

/// The cells `sync`, `sync_every` and `ahead`.
void writeWaiting(CsvWriter& csv, const SegmentPlan& plan);
/// Empty where no time was set.
std::optional<Nanos> askedChunkOf(const SegmentPlan& plan);

} // namespace qs
