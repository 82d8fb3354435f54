#pragma once

#include "core/analysis/stored_run.hpp"
#include "core/export/csv_writer.hpp"
#include "core/export/output_file.hpp"

namespace qs {

/// Writes one row for each measured launch. A failed or cancelled export throws Error and leaves no file.
void exportLaunchCsv(const StoredRun& stored, const QString& path, bool overwrite, CsvDialect dialect = {},
                     const ExportProgress& progress = {});

} // namespace qs
