#pragma once

// What is said of a watched program besides the figures that every run has.

#include "core/report/text_layout.hpp"
#include "core/store/replay/range_figures.hpp"

namespace qs {

/// A table with one row for each kernel.
TextRows kernelTable(const Run& run, const std::vector<KernelFigures>& kernels);

/// Labels and values, with no header: its copies, host functions, and the calls that held its threads or failed.
TextRows programRows(const Run& run, const Segment& segment);

/// The rows of programRows() that say which long kernels were split, and which were not.
TextRows steeredKernelRows(const Run& run, const Segment& segment);
/// The rows as lines, and the kernels.
std::string programText(const Run& run, const Segment& segment);

TextRows rangeRows(const RangeFigures& range);
std::string rangeText(const Run& run, const RangeFigures& range);

} // namespace qs
