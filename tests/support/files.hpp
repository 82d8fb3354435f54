#pragma once

#include <QStringList>

#include <functional>
#include <map>
#include <string>
#include <vector>

namespace qs::test {

/// Gives each test an empty scratch folder, and a QUEUESCOPE_HOME inside it.
void isolateEachTest();

QString scratch(const QString& name = {});
QString besideTests(const QString& name);

std::string readFile(const QString& path);
/// Returns the path.
QString writeFile(const QString& path, std::string_view bytes);

/// A simulated device that differs from a built-in one by these JSON fields.
std::string customDevice(const std::string& base, const std::string& fields);

/// Writes a description of 10,000 rows with these extra fields, and a file for it to name. Returns its path.
std::string kernelWith(const std::string& fields);

/// Whether the file's bytes hold the text, in UTF-8 or UTF-16.
bool fileMentions(const QString& path, const QString& text);

/// For files with no quoted cells.
struct Csv {
    explicit Csv(const QString& path, char separator = ',');

    [[nodiscard]] double number(std::size_t row, const std::string& column) const {
        return std::stod(text(row, column));
    }
    [[nodiscard]] const std::string& text(std::size_t row, const std::string& column) const {
        return rows.at(row).at(columns.at(column));
    }

    std::string header;
    std::map<std::string, std::size_t> columns;
    std::vector<std::vector<std::string>> rows;
};

/// The message of the Error that `action` throws, or an empty string.
std::string errorFrom(const std::function<void()>& action);

/// Waits far longer than any machine needs, so a false result means that it never happens.
bool eventually(const std::function<bool()>& condition);

} // namespace qs::test
