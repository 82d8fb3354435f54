#pragma once

#include "core/model/report.hpp"

class QWidget;

namespace qs::ui {

/// One charted column of a report: grouped bars, or a line over chunk time with the advised point marked.
QWidget* makeReportChart(const Report& report, std::size_t column, bool withLegend);

} // namespace qs::ui
