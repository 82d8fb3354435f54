#include "core/export/output_file.hpp"

#include "core/base/quantity.hpp"
#include "core/recording/recording_file.hpp"

#include <QDir>
#include <QFileInfo>
#include <QTemporaryDir>
#include <QTemporaryFile>

namespace qs {
namespace {

std::string shown(const QString& path) {
    return printable(QDir::toNativeSeparators(path).toStdString());
}

} // namespace

void reportProgress(const ExportProgress& progress, double share) {
    if (progress && !progress(share))
        throw Error("Cancelled: no file was written.", ExitCode::Interrupted);
}

Error cannotWrite(const QString& path, const QString& why) {
    return Error(shown(path) + " cannot be written: " + why.toStdString() + ".");
}

void checkOutputPath(const QString& path, bool overwrite) {
    const QFileInfo info(path);
    if (path.isEmpty())
        throw Error("The name of an output file is empty.");
    if (info.exists() && !info.isFile())
        throw cannotWrite(path, info.isDir() ? "it is a folder" : "it is not an ordinary file");
    if ((info.exists() || info.isSymLink()) && !overwrite)
        throw Error(shown(path) + " exists already. Choose another name, or add --force to replace it.");
    if (!info.absoluteDir().exists())
        throw cannotWrite(path, "its folder does not exist");
    QTemporaryFile probe(info.absoluteDir().filePath("queuescope-XXXXXX"));
    if (!probe.open())
        throw cannotWrite(path, probe.errorString());
}

bool isSameFile(const QString& first, const QString& second) {
    const auto resolved = [](const QFileInfo& info) {
        return info.exists() ? info.canonicalFilePath() : info.absoluteDir().canonicalPath() + "/" + info.fileName();
    };
    return !first.isEmpty() && !second.isEmpty() && resolved(QFileInfo(first)) == resolved(QFileInfo(second));
}

OutputFile::OutputFile(const QString& path, bool overwrite) : file_(path) {
    checkOutputPath(path, overwrite);
    if (!file_.open(QIODevice::WriteOnly))
        throw cannotWrite(path, file_.errorString());
}

void OutputFile::write(std::string_view bytes) {
    const auto size = static_cast<qint64>(bytes.size());
    if (file_.write(bytes.data(), size) != size)
        throw cannotWrite(file_.fileName(), file_.errorString());
}

void OutputFile::commit() {
    // Qt 6.4's commit does not notice a failure to write its own buffer.
    if (!file_.flush() || !file_.commit())
        throw cannotWrite(file_.fileName(), file_.errorString());
}

void writeWholeFile(const QString& path, std::string_view bytes, bool overwrite) {
    OutputFile file(path, overwrite);
    file.write(bytes);
    file.commit();
}

void copyRecording(const QString& from, const QString& to, const ExportProgress& progress) {
    OutputFile copy(to, true);
    // The source may be someone's evidence, so its journal is folded into a scratch copy and not into it.
    const QTemporaryDir scratch(hasJournal(from) ? QFileInfo(to).absoluteDir().filePath("queuescope-XXXXXX")
                                                 : QString());
    QFile source(hasJournal(from) ? scratch.filePath("folded") : from);
    if (hasJournal(from)) {
        for (const char* suffix : {"", "-wal"})
            if (!QFile::copy(from + suffix, source.fileName() + suffix) ||
                !QFile::setPermissions(source.fileName() + suffix, QFile::ReadOwner | QFile::WriteOwner))
                throw cannotWrite(to, "the recording could not be copied there");
        RecordingFile(source.fileName(), RecordingFile::Mode::Resume).seal();
    }
    if (!source.open(QIODevice::ReadOnly))
        throw Error(shown(from) + " cannot be read: " + source.errorString().toStdString() + ".");
    while (!source.atEnd()) {
        const QByteArray bytes = source.read(4 << 20);
        if (bytes.isEmpty())
            throw Error(shown(from) + " cannot be read: " + source.errorString().toStdString() + ".");
        copy.write({bytes.data(), static_cast<std::size_t>(bytes.size())});
        reportProgress(progress, static_cast<double>(source.pos()) / static_cast<double>(source.size()));
    }
    removeJournal(to);
    copy.commit();
}

} // namespace qs
