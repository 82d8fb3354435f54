#pragma once

#include "core/store/replay/stored_run.hpp"

#include <mutex>
#include <shared_mutex>

namespace qs {

/// A run that one thread may be recording while others look at it.
class SharedRun {
public:
    SharedRun() = default;
    explicit SharedRun(StoredRun stored) : stored_(std::move(stored)) {}

    /// Calls `look` under the lock. That blocks the recorder, so `look` must only copy: no files and no widgets.
    template <class Look>
    auto read(Look look) const {
        const std::scoped_lock lock(mutex_);
        return look(stored_);
    }

    template <class Change>
    auto write(Change change) {
        const std::scoped_lock lock(mutex_);
        return change(stored_);
    }

    /// A copy to work on at leisure. It has no traces.
    [[nodiscard]] StoredRun outline() const {
        return read([](const StoredRun& stored) {
            return StoredRun{stored.path, stored.index, outlineOf(stored.run)};
        });
    }

    /// Sealing and trimming the file take lockFile(), and readers take shareFile(). Recording needs neither.
    [[nodiscard]] auto lockFile() const { return std::unique_lock(fileMutex_); }
    [[nodiscard]] auto shareFile() const { return std::shared_lock(fileMutex_); }

    /// Without the lock: only for the thread that writes, or once nothing writes any more.
    [[nodiscard]] const StoredRun& unlocked() const { return stored_; }

private:
    mutable std::mutex mutex_;
    mutable std::shared_mutex fileMutex_;
    StoredRun stored_;
};

} // namespace qs
