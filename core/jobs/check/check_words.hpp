#pragma once

// What a check says to someone who has never heard of CUDA.

#include "core/analysis/verdict/verdict.hpp"
#include "core/base/error.hpp"
#include "core/jobs/check/plan.hpp"

#include <QUrl>

namespace qs {

struct CheckResult {
    Machine machine;
    std::optional<Advice> advice;
    std::optional<Focus> focus;
    bool watched = false;
    bool stopped = false; ///< By the person, before there was an answer.
    std::string obstacle; ///< Why there is no full answer, if there is none.
    std::string failure;  ///< What is known of a failure of the GPU.
    std::optional<Error> problem;
};

inline constexpr const char* kStopped = "the check was stopped";

Report checkReport(const CheckResult& result, const Plan& plan, const Run& run);
/// A mailto link for the report. Such a link cannot carry an attachment, so its text asks the user to attach the file.
QUrl mailDraft(const Report& report, const Plan& plan, const QString& savedFile);
std::string watchWarning(const Plan& plan);

/// The cause, with no folder's name in it, and no full stop.
std::string problemInWords(const Error& problem, const Plan& plan);

} // namespace qs
