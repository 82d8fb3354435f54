#pragma once

#include "core/model/run.hpp"

namespace qs {

struct Finding {
    std::string_view id;
    std::string text; ///< What was seen, with its figures, and what to do.
    Span evidence;
    std::string_view fix; ///< CUDA code.
    std::size_t segment = 0;
};

/// The findings of one segment, or with none given, each kind's first in the whole run. A healthy run has none.
std::vector<Finding> findingsOf(const Run& run, std::optional<std::size_t> onlySegment = {});

} // namespace qs
