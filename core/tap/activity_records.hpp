#pragma once

#include "core/tap/tap.hpp"

namespace qs::tap {

/// The kinds that workOf reads. Plain KERNEL would make the program's kernels run one at a time, and GRAPH_TRACE would
/// hide the kernels inside graphs.
inline constexpr std::array kActivityKinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                                           CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET};

/// True if the record has an end time, or is not GPU work. No pointer in the record is followed.
bool isFinished(const CUpti_Activity& activity);

/// The record as TapWork. Empty unless its kind is in kActivityKinds.
std::optional<TapWork> workOf(const CUpti_Activity& activity);

/// Null for anything but a kernel.
const char* symbolOf(const CUpti_Activity& activity);

} // namespace qs::tap
