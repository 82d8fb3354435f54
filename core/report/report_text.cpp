#include "core/report/report_text.hpp"

#include "core/analysis/figures/spread.hpp"
#include "core/analysis/findings/advice_text.hpp"
#include "core/analysis/verdict/verdict_words.hpp"
#include "core/base/named_enum.hpp"
#include "core/base/quantity.hpp"
#include "core/report/program_text.hpp"
#include "core/report/run_text.hpp"
#include "core/report/text_layout.hpp"

#include <fmt/core.h>

namespace qs {

std::vector<std::vector<std::string>> reportTable(const Report& report) {
    const auto anyRow = [&](auto has) { return std::ranges::any_of(report.rows, has); };
    const bool judged = anyRow([](const ReportRow& row) { return row.verdict.has_value(); });
    std::vector<std::vector<std::string>> table(report.rows.size() + 1);
    const auto addColumn = [&](const std::string& title, const std::function<std::string(const ReportRow&)>& cellOf) {
        if (!table[0].empty() && !anyRow([&](const ReportRow& row) { return !cellOf(row).empty(); }))
            return;
        table[0].push_back(title);
        for (std::size_t row = 0; row < report.rows.size(); ++row)
            table[row + 1].push_back(cellOf(report.rows[row]));
    };
    addColumn(report.labelTitle,
              [](const ReportRow& row) { return row.series.empty() ? row.label : row.label + ": " + row.series; });
    if (judged)
        addColumn("Verdict",
                  [](const ReportRow& row) { return std::string(headingOf(row.verdict.value(), row.withCaveat)); });
    for (std::size_t fact = 0; fact < report.factTitles.size(); ++fact)
        addColumn(report.factTitles[fact], [&](const ReportRow& row) { return row.facts[fact]; });
    for (std::size_t column = 0; column < report.columns.size(); ++column)
        if (report.isFilled(column))
            addColumn(report.columns[column].title, [&](const ReportRow& row) {
                return row.cells[column].value ? formatCell(row.cells[column], report.columns[column].unit) : "\u2013";
            });
    if (!judged)
        addColumn("Note", [](const ReportRow& row) { return row.note; });
    return table;
}

std::string notesText(const Report& report) {
    std::string text;
    for (const std::string& note : report.allNotes())
        text += wrapped(note, "- ");
    return text;
}

std::string reportText(const Report& report) {
    std::string text =
        wrapped(report.title + (report.simulated ? " (SIMULATED)" : "")) + "\n" + wrapped(report.sentence);
    if (!report.rows.empty())
        text += "\n" + tableText(reportTable(report));
    if (const std::string notes = notesText(report); !notes.empty())
        text += "\n" + notes;
    const std::string code = adviceCode(report);
    return text + (code.empty() ? "" : "\n" + indentedCode(code));
}

std::string reportsCsv(const std::vector<Report>& reports, CsvDialect dialect) {
    CsvWriter csv(dialect);
    for (const char* column :
         {"report", "case", "series", "figure", "unit", "median", "low", "high", "note", "simulated"})
        csv.text(column);
    csv.endRow();
    for (const Report& report : reports) {
        for (const ReportRow& row : report.rows) {
            for (std::size_t column = 0; column < row.cells.size(); ++column) {
                const ReportCell& cell = row.cells[column];
                for (const std::string_view text : std::initializer_list<std::string_view>{
                         report.id, row.label, row.series, report.columns[column].key,
                         nameOf(report.columns[column].unit)})
                    csv.text(text);
                for (const auto which : {&Spread::median, &Spread::low, &Spread::high})
                    csv.number(cell.value ? std::optional(*cell.value.*which) : std::nullopt);
                csv.text(cell.remark.empty() ? row.note : cell.remark);
                csv.text(report.simulated ? "true" : "false");
                csv.endRow();
            }
        }
    }
    return std::move(csv.buffer());
}

} // namespace qs
