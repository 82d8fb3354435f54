#pragma once

#include "core/report/csv_writer.hpp"
#include "core/store/replay/recording.hpp"

namespace qs {

/// A report's table as cells of text, with its header row first.
std::vector<std::vector<std::string>> reportTable(const Report& report);

std::string notesText(const Report& report);
std::string reportText(const Report& report);

/// One row for each figure, so that any reports fit one file.
std::string reportsCsv(const std::vector<Report>& reports, CsvDialect dialect);

} // namespace qs
