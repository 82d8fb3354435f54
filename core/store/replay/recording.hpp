#pragma once

#include "core/analysis/findings/finding.hpp"
#include "core/analysis/verdict/verdict.hpp"
#include "core/store/replay/range_figures.hpp"

namespace qs {

/// All that a file holds, with every verdict as this release judges it.
struct Recording {
    /// Never changes the file. Throws Error.
    explicit Recording(const QString& path, const WhatIf& whatIf = {});

    /// The report that answers for the whole file: a check's, else the last.
    [[nodiscard]] const Report* mainReport() const;
    /// Whether that report gives the verdict, as Tune's and a check's do.
    [[nodiscard]] bool isAnswered() const { return mainReport() != nullptr && mainReport()->verdict; }
    /// The run that its verdict is about: where that report points, else the worst.
    [[nodiscard]] const StoredRun& mainRun() const;
    /// The one setting that the verdict is about, if the report names one.
    [[nodiscard]] std::optional<std::size_t> mainSegment() const;
    [[nodiscard]] Judgement judgement() const;
    /// The main report's sentence, else the judgement's.
    [[nodiscard]] std::string sentence() const;
    [[nodiscard]] std::optional<Advice> advice() const;
    [[nodiscard]] std::vector<Finding> findings() const;
    /// How the last run ended.
    [[nodiscard]] const RunEnding& ending() const { return runs.back().run.state.ending.value(); }

    std::vector<StoredRun> runs;
    std::vector<Report> reports;
    /// What was said when it was recorded, if that verdict no longer stands. A corrected report has it as a note too.
    std::optional<Told> toldOtherwise;
    /// The figures of one NVTX range. The caller fills them in if the user asked about a range.
    std::optional<RangeFigures> range;

private:
    void correctReports();
    void ask(const WhatIf& whatIf, const RecordingFile& file);
    [[nodiscard]] Judgement judgeAgain(const Report& report) const;
};

} // namespace qs
