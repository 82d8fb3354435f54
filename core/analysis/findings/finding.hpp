#pragma once

#include "core/model/report.hpp"
#include "core/model/run.hpp"

namespace qs {

struct Finding {
    std::string_view id;
    std::string cause; ///< What was seen, with its figures.
    std::string cure;  ///< What to do, or nothing.
    Span evidence;
    std::string fix; ///< The cure as code, in the program's language.
    std::size_t segment = 0;
    Site site{};
    std::string place{}; ///< The site in words, its line first. Empty if it is not known.

    [[nodiscard]] std::string_view title() const;
    [[nodiscard]] std::string text() const { return cure.empty() ? cause : cause + " " + cure; }
};

/// The findings of one segment, or with none given, each kind's first in the whole run. A healthy run has none. Those
/// that another size or way of waiting would cure give the `advice`, where there is some.
std::vector<Finding> findingsOf(const Run& run, std::optional<std::size_t> onlySegment = {},
                                const std::optional<Advice>& advice = {});

std::vector<std::string_view> findingIds();

} // namespace qs
