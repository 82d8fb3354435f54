#pragma once

// The File menu's ways of writing a finished run out. Each asks where.

#include "core/capture/recorder/shared_run.hpp"
#include "ui/file_dialogs.hpp"

#include <QImage>

namespace qs::ui {

inline constexpr FileKind kRecordings{"QueueScope recordings", "qscope"};
inline constexpr FileKind kRecordingsAndTraces{"Recordings and traces", "qscope", "sqlite nsys-rep json gz"};

/// The run then reads its launches from the new file.
void saveRecording(FileDialogs& files, const std::shared_ptr<SharedRun>& run, const std::function<void()>& saved);
void exportCsv(FileDialogs& files, const std::shared_ptr<SharedRun>& run, CsvDialect dialect);
void exportSettings(FileDialogs& files, const std::shared_ptr<SharedRun>& run);
void exportHtml(FileDialogs& files, const std::shared_ptr<SharedRun>& run, const WhatIf& whatIf);
void exportTraceFile(FileDialogs& files, const std::shared_ptr<SharedRun>& run);
void savePicture(FileDialogs& files, const QImage& picture);

} // namespace qs::ui
