#include "core/export/csv_writer.hpp"

#include <algorithm>
#include <array>
#include <charconv>

namespace qs {

CsvDialect CsvDialect::forSpreadsheet(const QLocale& locale) {
    return locale.decimalPoint() == "," ? CsvDialect{';', ',', true} : CsvDialect{',', '.', true};
}

CsvWriter::CsvWriter(CsvDialect dialect) : dialect_(dialect), buffer_(dialect.byteOrderMark ? "\xEF\xBB\xBF" : "") {}

void CsvWriter::text(std::string_view value) {
    const auto firstVisible = value.find_first_not_of(" \t\r\n");
    const bool formula = firstVisible != std::string_view::npos &&
                         std::string_view("=+-@").find(value[firstVisible]) != std::string_view::npos;
    const bool quoted = formula || std::any_of(value.begin(), value.end(), [](char c) {
                            return c == ',' || c == ';' || c == '"' || (c >= 0 && c < ' ');
                        });
    if (!quoted) {
        buffer_ += value;
    } else {
        buffer_ += formula ? "\"'" : "\"";
        for (const char letter : value)
            buffer_.append(letter == '"' ? 2 : 1, letter);
        buffer_ += '"';
    }
    buffer_ += dialect_.separator;
}

void CsvWriter::digits(std::uint64_t value) {
    std::array<char, 20> place{};
    buffer_.append(
        place.data(),
        static_cast<std::size_t>(std::to_chars(place.data(), place.data() + place.size(), value).ptr - place.data()));
}

void CsvWriter::count(std::uint64_t value) {
    digits(value);
    buffer_ += dialect_.separator;
}

void CsvWriter::micros(std::optional<Nanos> time) {
    if (time) {
        const auto nanos = static_cast<std::uint64_t>(std::chrono::abs(*time).count());
        if (*time < 0ns)
            buffer_ += '-';
        digits(nanos / 1000);
        // The leading 1 keeps the zeros, and its place goes to the mark.
        digits(1000 + nanos % 1000);
        buffer_[buffer_.size() - 4] = dialect_.decimalMark;
    }
    buffer_ += dialect_.separator;
}

void CsvWriter::number(std::optional<double> value) {
    // Thousandths of any unit print as nanoseconds of a microsecond do.
    micros(value && std::fabs(*value) < 9e15 ? std::optional(Nanos(std::llround(*value * 1000))) : std::nullopt);
}

void CsvWriter::endRow() {
    buffer_.back() = '\r';
    buffer_ += '\n';
}

} // namespace qs
