#pragma once

#include "core/base/error.hpp"

#include <QSaveFile>

#include <functional>
#include <string_view>

namespace qs {

/// Told the share done so far. Returning false cancels the export.
using ExportProgress = std::function<bool(double share)>;

/// Throws Error if the export is cancelled.
void reportProgress(const ExportProgress& progress, double share);

/// For one of several equal parts of the job.
ExportProgress partOf(const ExportProgress& whole, std::size_t part, std::size_t parts);

/// The path as it is shown in a message.
std::string shownPath(const QString& path);

Error cannotWrite(const QString& path, const QString& why);

Error beingWritten(const QString& path);

/// Throws Error if the file's name, with this many more letters, is longer than a file system takes.
void checkNameLength(const QString& path, qsizetype suffixLength);

/// Throws Error if something is here already that may not be replaced.
void checkNothingIsLost(const QString& path, bool overwrite);

/// Like checkNothingIsLost(), but also throws if a recording is being written here, or no file can be made.
void checkOutputPath(const QString& path, bool overwrite);

bool isSameFile(const QString& first, const QString& second);

/// A file that appears whole or not at all. Every method throws Error.
class OutputFile {
public:
    OutputFile(const QString& path, bool overwrite);

    void write(std::string_view bytes);
    void commit();

private:
    QSaveFile file_;
};

void writeWholeFile(const QString& path, std::string_view bytes, bool overwrite);

} // namespace qs
