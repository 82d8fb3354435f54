#pragma once

#include "core/base/time.hpp"
#include "core/recording/sqlite.hpp"

#include <QString>

#include <array>
#include <functional>
#include <span>

namespace qs {

inline constexpr int kRecordingVersion = 1;

enum class PartKind { Run, State, Kernel, Segment, Fixes, Counters, Launches, Figures, Series, Report };
constexpr auto enumNames(PartKind) {
    return std::to_array<std::string_view>(
        {"run", "state", "kernel", "segment", "fixes", "counters", "launches", "figures", "series", "report"});
}

struct PartKey {
    PartKind kind = PartKind::Run;
    std::size_t run = 0;
    std::size_t segment = 0;
    std::size_t index = 0;
};

/// One row of a recording.
struct Part {
    PartKey key;
    std::string data;
    Span span{};            ///< For launches only.
    std::int64_t count = 0; ///< Likewise.
};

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

    /// All or nothing, and on disk when it returns. A part replaces any with the same key.
    void put(std::span<const Part> parts);
    /// Folds the journal in, leaving one file that can be sent. No other connection may be open.
    void seal();
    /// Gives the room of replaced parts back.
    void compact();

    [[nodiscard]] std::string read(PartKey key) const;
    /// Visits one run's parts of one kind, in order. Launches come without their data, which is large.
    void scan(PartKind kind, std::size_t run, const std::function<void(const Part&)>& visit) const;
    [[nodiscard]] std::size_t runCount() const;

    [[noreturn]] void explainDamage(const char* detail) const;

private:
    template <class Action>
    auto explained(Action action) const;
    void checkFormat() const;

    QString path_;
    bool writable_;
    Database database_;
};

bool hasJournal(const QString& path);
/// A journal that outlived its recording would be replayed into the next file of that name.
void removeJournal(const QString& path);
bool removeRecording(const QString& path);

} // namespace qs
