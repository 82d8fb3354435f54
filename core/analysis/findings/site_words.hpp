#pragma once

#include "core/model/run.hpp"

namespace qs {

/// "app.cu:12 in main", "main (app+0x1a2b)" or "app+0x1a2b".
std::string frameWords(const Run& run, const StackFrame& frame);

/// Null where no stack was taken.
const StackFrame* callSiteOf(const Run& run, std::uint32_t stack);

/// The driver's name for a call, after the runtime's where that has one: "cudaMemcpy (cuMemcpyHtoD)".
std::string callWords(std::string_view driverCall);

/// All that is known of a site, or nothing.
std::string siteWords(const Run& run, const Segment& segment, const Site& site);

/// "32x768 blocks of 1,024 threads". `blocks` stands in where the shape is not known.
std::string shapeWords(const LaunchShape& shape, std::uint64_t blocks);

/// "100 host-to-device copies with pageable memory"
std::string copyWords(const CopyFigures& copies);

/// "26.8 GB"
std::string formatBytes(double bytes);

} // namespace qs
