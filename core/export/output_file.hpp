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

Error cannotWrite(const QString& path, const QString& why);

/// Throws Error if a file cannot be made here, or one is here already and may not be replaced.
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

/// Writes a copy that needs no journal, in place of any file at `to`.
void copyRecording(const QString& from, const QString& to, const ExportProgress& progress);

} // namespace qs
