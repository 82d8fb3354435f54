#include "core/report/source_lines.hpp"

#include <QDir>
#include <QRegularExpression>

#include <algorithm>
#include <utility>

namespace qs {
namespace {

std::optional<SourceLines> readAround(const QString& path, int line, const QString& function) {
    constexpr int kEachSide = 2;
    constexpr qint64 kLargest = 4 << 20;
    QFile file(path);
    if (!QFileInfo(path).isFile() || !file.open(QIODevice::ReadOnly | QIODevice::Text))
        return std::nullopt;
    const QString text = QString::fromUtf8(file.read(kLargest)).replace('\t', "    ");
    const QStringList all = text.split('\n');
    // Python's "<module>" and a C++ lambda have no name in the source.
    static const QRegularExpression plainName(R"((?:^|::)(?!operator$)(\w+)$)");
    if (line < 1 || line > all.size() || !text.contains(plainName.match(function).captured(1)))
        return std::nullopt;
    SourceLines around{path, std::max(line - kEachSide, 1), {}};
    around.lines = all.mid(around.firstLine - 1, line + kEachSide - around.firstLine + 1);
    static const QRegularExpression visible(R"(\S)");
    qsizetype indent = text.size();
    for (const QString& each : around.lines)
        if (const qsizetype first = each.indexOf(visible); first >= 0)
            indent = std::min(indent, first);
    for (QString& each : around.lines)
        each.remove(0, indent);
    return around;
}

/// Those that lie least deep under the folder.
QStringList nearestNamed(const QString& name, const QString& folder) {
    // The window waits for this.
    constexpr qsizetype kMostFolders = 200;
    qsizetype looked = 0;
    for (QStringList level{folder}; !level.isEmpty();) {
        QStringList files;
        QStringList below;
        for (const QDir each : level) {
            if (++looked > kMostFolders)
                return {};
            if (each.exists(name))
                files << each.filePath(name);
            for (const QString& inner : each.entryList(QDir::Dirs | QDir::NoDotAndDotDot | QDir::NoSymLinks))
                below << each.filePath(inner);
        }
        if (!files.isEmpty())
            return files;
        level = below;
    }
    return {};
}

} // namespace

void SourceFinder::lookIn(const QStringList& places) {
    if (std::exchange(places_, places) != places)
        found_.clear();
}

std::optional<SourceLines> SourceFinder::linesAround(const QString& name, int line, const QString& function) {
    const auto [entry, isNew] = found_.try_emplace({name, line});
    // A name from a file must not lead out of those places.
    if (isNew && QFileInfo(name).fileName() == name)
        entry->second = search(name, line, function);
    return entry->second;
}

std::optional<SourceLines> SourceFinder::search(const QString& name, int line, const QString& function) const {
    for (const QString& place : places_) {
        const QFileInfo given(place);
        const QStringList asGiven = given.fileName() == name ? QStringList{place} : QStringList();
        std::vector<SourceLines> fitting;
        for (const QString& path : given.isDir() ? nearestNamed(name, place) : asGiven)
            if (std::optional<SourceLines> around = readAround(path, line, function))
                fitting.push_back(std::move(*around));
        if (fitting.size() == 1)
            return fitting.front();
    }
    return std::nullopt;
}

} // namespace qs
