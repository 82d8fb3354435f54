#pragma once

#include "core/store/files/sqlite.hpp"
#include "core/store/format/part.hpp"

#include <QString>

#include <functional>
#include <span>

namespace qs {

inline constexpr int kRecordingVersion = 2;

/// A recording as a checked store of parts. Failures are thrown as an Error that names the file and the cause, but
/// for DamagedData, which explainDamage words.
class RecordingFile {
public:
    enum class Mode {
        Read,   ///< Never changes the file.
        Create, ///< The file exists and is empty.
        Resume, ///< One of ours, sealed or left by a writer that died.
    };

    RecordingFile(QString path, Mode mode);

    [[nodiscard]] const QString& path() const { return path_; }
    /// The file's format version. Parts are converted to the current format on reading, and only that can be written.
    [[nodiscard]] std::int64_t format() const { return format_; }

    /// All or nothing, and on disk when it returns. A part replaces any with the same key.
    void put(std::span<const Part> parts);
    /// Folds the journal in, leaving one file that can be sent. No other connection may be open.
    void seal();
    /// Gives the room of replaced parts back.
    void compact();

    [[nodiscard]] std::string read(PartKey key) const;
    /// Visits one run's parts of one kind, in order. Events come without their data, which is large.
    void scan(PartKind kind, std::size_t run, const std::function<void(const Part&)>& visit) const;
    [[nodiscard]] std::size_t runCount() const;

    [[noreturn]] void explainDamage(const char* detail) const;

private:
    template <class Action>
    auto explained(Action action) const;
    void checkFormat();
    [[nodiscard]] std::string_view storedName(PartKind kind) const;
    void verify(std::string_view bytes, std::int64_t check) const;
    [[nodiscard]] std::string unpack(PartKind kind, std::string_view stored, std::int64_t check) const;

    QString path_;
    bool writable_;
    Database database_;
    std::int64_t format_ = 0;
};

bool hasJournal(const QString& path);
/// A journal that outlived its recording would be replayed into the next file of that name.
void removeJournal(const QString& path);
bool removeRecording(const QString& path);

/// For an immutable file no lock or journal is made beside it, so it may be in a read-only place.
std::string sqliteUri(const QString& path, bool immutable);

} // namespace qs
