#pragma once

#include "core/analysis/stored_run.hpp"
#include "core/export/output_file.hpp"

namespace qs {

/// Writes Chrome trace JSON, which Perfetto opens: a host lane, a GPU lane for each stream, and the counters.
/// A failed or cancelled export throws Error and leaves no file.
void exportTrace(const StoredRun& stored, const QString& path, bool overwrite, const ExportProgress& progress = {});

} // namespace qs
