#include "core/report/text_layout.hpp"

#include "core/base/quantity.hpp"

#include <fmt/core.h>

#include <QRegularExpression>
#include <QString>

#include <algorithm>
#include <sstream>
#include <utility>

namespace qs {
namespace {

QString shown(std::string_view text) {
    return QString::fromStdString(printable(text));
}

/// The first column, and those from `first` up to `end`.
std::string columnsText(const TextRows& table, const std::vector<qsizetype>& widths, std::size_t first,
                        std::size_t end) {
    std::string text;
    for (const auto& row : table) {
        QString line = shown(row.front()).leftJustified(widths.front());
        for (std::size_t column = first; column < end; ++column)
            line += "  " + shown(row[column]).leftJustified(widths[column]);
        text += wrapped(line.toStdString(), "  ");
    }
    return text;
}

} // namespace

std::string wrapped(std::string_view text, std::string_view lead) {
    // A number stays with its unit.
    static const QRegularExpression breakable(R"( (?!(s|ms|µs)\b))");
    QString indent = shown(lead);
    const qsizetype room = std::max<qsizetype>(static_cast<qsizetype>(kTextColumns) - indent.size(), 1);
    QString rest = shown(text.substr(0, text.find_last_not_of(' ') + 1));
    std::string lines;
    do {
        const qsizetype space = rest.size() > room ? rest.lastIndexOf(breakable, room) : rest.size();
        const qsizetype length = space > 0 ? space : room;
        lines += (indent + rest.left(length)).toStdString() + "\n";
        rest = rest.mid(length).trimmed();
        indent.fill(' ');
    } while (!rest.isEmpty());
    return lines;
}

std::string figureLine(std::string_view label, std::string_view value) {
    return wrapped(value, fmt::format("  {:<20}", label));
}

std::string tableText(const TextRows& table) {
    std::vector<qsizetype> widths(table.front().size());
    for (const auto& row : table)
        for (std::size_t column = 0; column < row.size(); ++column)
            widths[column] = std::max(widths[column], shown(row[column]).size());
    std::string text;
    std::size_t end = 1;
    do {
        const std::size_t first = end;
        qsizetype width = 2 + widths.front();
        while (end < widths.size() && std::cmp_less_equal(width += 2 + widths[end], kTextColumns))
            ++end;
        end = std::min(std::max(end, first + 1), widths.size());
        text += (text.empty() ? "" : "\n") + columnsText(table, widths, first, end);
    } while (end < widths.size());
    return text;
}

std::string indentedCode(const std::string& code) {
    std::string text;
    std::istringstream lines(code);
    for (std::string line; std::getline(lines, line);)
        text += (line.empty() ? "" : "  ") + printable(line) + "\n";
    return text;
}

} // namespace qs
