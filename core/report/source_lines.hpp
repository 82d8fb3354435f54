#pragma once

#include <QStringList>

#include <map>
#include <optional>

namespace qs {

/// Some lines of a source file, with their common indentation taken off.
struct SourceLines {
    QString path;
    int firstLine = 1;
    QStringList lines;
};

/// Finds the source of a call site. A recording holds only the file's base name.
class SourceFinder {
public:
    /// Files that are tried first, and then folders that are searched a few levels deep.
    void lookIn(const QStringList& places);
    /// The lines around `line`. Empty unless exactly one of the nearest files of that name has the line and names the
    /// function.
    std::optional<SourceLines> linesAround(const QString& name, int line, const QString& function);

private:
    std::optional<SourceLines> search(const QString& name, int line, const QString& function) const;

    QStringList places_;
    std::map<std::pair<QString, int>, std::optional<SourceLines>> found_;
};

} // namespace qs
