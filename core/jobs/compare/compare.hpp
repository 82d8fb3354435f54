#pragma once

#include "core/analysis/findings/finding.hpp"
#include "core/store/files/output_file.hpp"

#include <QStringList>

namespace qs {

struct Comparison {
    Report report;
    Judgement worst;
    // Of all that were compared.
    std::vector<Judgement> judgements;
    std::vector<Finding> findings;
};

/// Sets recordings or traces side by side, each against the first. A file stands for the setting that its verdict is
/// about; "FILE#2" picks a segment, and one file alone compares its segments. Throws Error.
Comparison compareRecordings(const QStringList& sources, const WhatIf& whatIf = {},
                             const ExportProgress& progress = {});

} // namespace qs
