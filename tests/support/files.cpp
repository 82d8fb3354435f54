#include "tests/support/files.hpp"

#include "core/base/error.hpp"

#include <QCoreApplication>
#include <QDeadlineTimer>
#include <QTemporaryDir>
#include <QThread>

#include <gtest/gtest.h>

#include <optional>
#include <sstream>

namespace qs::test {
namespace {

std::optional<QTemporaryDir> scratchFolder;

class Isolation final : public testing::EmptyTestEventListener {
    void OnTestStart(const testing::TestInfo& /*test*/) override {
        qputenv("QUEUESCOPE_HOME", scratchFolder.emplace().filePath("home").toUtf8());
    }
    void OnTestEnd(const testing::TestInfo& /*test*/) override { scratchFolder.reset(); }
};

std::vector<std::string> split(const std::string& line, char separator) {
    std::vector<std::string> cells(1);
    for (const char letter : line) {
        if (letter == separator)
            cells.emplace_back();
        else if (letter != '\r')
            cells.back() += letter;
    }
    return cells;
}

} // namespace

void isolateEachTest() {
    testing::UnitTest::GetInstance()->listeners().Append(new Isolation);
}

QString scratch(const QString& name) {
    return scratchFolder->filePath(name);
}

QString besideTests(const QString& name) {
    return QCoreApplication::applicationDirPath() + "/" + name;
}

std::string readFile(const QString& path) {
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll().toStdString() : std::string();
}

QString writeFile(const QString& path, std::string_view bytes) {
    QFile file(path);
    EXPECT_TRUE(file.open(QIODevice::WriteOnly));
    file.write(bytes.data(), static_cast<qint64>(bytes.size()));
    return path;
}

std::string customDevice(const std::string& base, const std::string& fields) {
    return "sim:" + writeFile(scratch("pc.json"), R"({"based_on": ")" + base + "\", " + fields + "}").toStdString();
}

std::string kernelWith(const std::string& fields) {
    writeFile(scratch("k.ptx"), ".entry shade");
    return writeFile(
               scratch("kernel.json"),
               R"({"file": "k.ptx", "entry": "shade", "item_name": "rows", "total_items": 10000, "block": 128, "args": [
        {"buffer": "random", "type": "f32", "length": 100}, {"type": "i32", "value": -5},
        {"type": "u32", "value": "offset"}, {"type": "u32", "value": "count"}], )" +
                   fields + "}")
        .toStdString();
}

bool fileMentions(const QString& path, const QString& text) {
    const QByteArray bytes = QByteArray::fromStdString(readFile(path));
    return bytes.contains(text.toUtf8()) ||
           bytes.contains(QByteArrayView(reinterpret_cast<const char*>(text.utf16()), 2 * text.size()));
}

Csv::Csv(const QString& path, char separator) {
    std::istringstream lines(readFile(path));
    std::getline(lines, header);
    for (const std::string& name : split(header, separator))
        columns.emplace(name, columns.size());
    for (std::string line; std::getline(lines, line);)
        rows.push_back(split(line, separator));
}

std::string errorFrom(const std::function<void()>& action) {
    try {
        action();
        return {};
    } catch (const Error& error) {
        return error.what();
    }
}

bool eventually(const std::function<bool()>& condition) {
    for (const QDeadlineTimer deadline(120'000); !deadline.hasExpired(); QThread::msleep(2)) {
        QCoreApplication::processEvents();
        if (condition())
            return true;
    }
    return false;
}

} // namespace qs::test
