#pragma once

// What a check says to someone who has never heard of CUDA.

#include "core/analysis/verdict.hpp"
#include "core/base/error.hpp"
#include "core/check/plan.hpp"

namespace qs {

struct CheckResult {
    Machine machine;
    std::optional<Judgement> judgement;
    std::optional<Advice> advice;
    std::optional<Focus> focus;
    bool watched = false;
    bool stopped = false; ///< By the person, before there was an answer.
    std::string obstacle; ///< Why there is no full answer, if there is none.
    std::optional<Error> problem;
};

/// Notes that start so are for the vendor; the others say what the person can do now.
inline constexpr std::string_view kForTheDeveloper = "For the developer: ";

Report checkReport(const CheckResult& result, const Plan& plan);
std::string watchWarning(const Plan& plan);

/// Never the error's own text where that could hold a path.
std::string problemInWords(const Error& problem);

} // namespace qs
