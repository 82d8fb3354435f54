#pragma once

#include "core/model/run.hpp"

namespace qs {

/// Fills in what an earlier release of format 2 did not store, and mends what it stored wrongly.
void bringUpToDate(Run& run);

} // namespace qs
