#pragma once

#include "core/model/judgement.hpp"
#include "core/model/settings/settings.hpp"
#include "core/model/settings/sync_kind.hpp"

#include <vector>

namespace qs {

/// Repeated measurements of one thing.
struct Spread {
    double median = 0;
    double low = 0;
    double high = 0;
};

enum class Unit { Micros, Percent, Count, PerSecond };
constexpr auto enumNames(Unit) {
    return std::to_array<std::string_view>({"us", "pct", "count", "per_s"});
}

struct ReportColumn {
    std::string key;
    std::string title;
    Unit unit = Unit::Count;
    bool charted = false;
    // Lines to draw into a chart of exposure, in microseconds.
    std::optional<double> limit{};
    std::optional<double> margin{};
};

struct ReportCell {
    std::optional<Spread> value;
    std::string remark{};
};

/// Charts have one bar or line for each series, and one group or point for each label.
struct ReportRow {
    std::string series;
    std::string label;
    std::vector<ReportCell> cells;
    std::string note{};
    std::optional<double> micros{};   ///< Its place on a line chart's axis of time. Without it the charts are bars.
    std::vector<std::string> facts{}; ///< One for each of Report::factTitles.
    std::optional<Verdict> verdict{};
    bool withCaveat = false;
    std::optional<std::size_t> segment{}; ///< In a comparison of one run's settings. It is never stored.
};

/// A setting to ship.
struct Advice {
    std::string work; ///< A workload or the user's kernel.
    bool builtIn = true;
    std::uint64_t items = 0;
    std::string itemName;
    Nanos chunk{};
    Nanos worstChunk{};
    SyncKind sync = SyncKind::Auto;
    std::uint64_t syncEvery = 1;
    std::uint32_t ahead = 0;
    Nanos exposure{};
    Nanos limit{};
    double cpuPercent = -1; ///< Negative if it is not known.
    double throughputCostPercent = 0;
    double predictedPerSecond = 0;
    double verifiedPerSecond = 0;
};

/// What a kernel is written in, and launched from.
enum class KernelLanguage { CudaCpp, CuPy, Numba, Triton };
constexpr auto enumNames(KernelLanguage) {
    return std::to_array<std::string_view>({"cuda", "cupy", "numba", "triton"});
}

/// How much of a kernel to launch at a time.
struct KernelAdvice {
    std::string kernel;
    std::uint64_t blocks = 0; ///< In one launch. 0 where the blocks themselves are too long.
    Nanos time{};
    std::uint64_t loopParts = 0; ///< If `blocks` is 0: how many launches to divide each thread's loop among.
    KernelLanguage language = KernelLanguage::CudaCpp;
};

/// Controls under which a program has run safely.
struct ProgramAdvice {
    Steering steering;
    std::vector<KernelAdvice> kernels{};
};

/// Which segment of a recording a report's verdict is about.
struct Focus {
    std::uint64_t run = 0;
    std::uint64_t segment = 0;
};

inline constexpr std::string_view kTuneReport = "tune";
inline constexpr std::string_view kCheckReport = "check";

/// The answer of an experiment, Tune, a check or a comparison.
struct Report {
    std::string id;
    std::string title;
    std::string sentence;
    bool simulated = false;
    std::vector<std::string> steps; ///< What a client can do now.
    std::vector<std::string> notes; ///< For the developer.
    std::string labelTitle;
    std::vector<std::string> factTitles; ///< Columns of words. Only comparisons have any, and those are never stored.
    std::vector<ReportColumn> columns;
    std::vector<ReportRow> rows;
    std::optional<Verdict> verdict; ///< What the sentence says.
    bool withCaveat = false;
    std::string obstacle; ///< Why a safe `focus` segment does not answer the whole question, or empty.
    std::optional<Advice> advice;
    std::optional<ProgramAdvice> programAdvice;
    std::optional<Focus> focus;

    /// An empty column gets no chart, and is left out of printed tables.
    [[nodiscard]] bool isFilled(std::size_t column) const {
        return std::ranges::any_of(rows, [&](const ReportRow& row) { return row.cells[column].value.has_value(); });
    }

    /// Whether a row of Tune's has the advised chunk. For a workload, its last cell is its count of items.
    [[nodiscard]] bool hasAdvisedChunk(const ReportRow& row) const {
        if (programAdvice)
            return row.micros == toMicros(programAdvice->steering.chunk.value_or(0ns));
        return advice && row.cells.back().value && row.cells.back().value->median == static_cast<double>(advice->items);
    }

    /// The steps, and then the notes, marked as the developer's where there are both.
    [[nodiscard]] std::vector<std::string> allNotes() const {
        std::vector<std::string> all = steps;
        for (const std::string& note : notes)
            all.push_back((steps.empty() ? "" : "For the developer: ") + note);
        return all;
    }
};

} // namespace qs
