#pragma once

#include "core/analysis/findings/finding.hpp"

#include <set>

namespace qs::cli {

/// The verdicts and findings that --fail-on names.
class FailOn {
public:
    /// Each entry is a list with commas. Throws Error.
    explicit FailOn(const std::vector<std::string>& typed);

    /// Says on standard error which of them were met. Work is judged for Windows too, whatever PC it ran on.
    [[nodiscard]] bool isMetBy(const std::vector<Judgement>& judgements, const std::vector<Finding>& findings) const;

private:
    std::set<std::string, std::less<>> names_;
};

} // namespace qs::cli
