#pragma once

#include "core/analysis/stored_run.hpp"

#include <mutex>

namespace qs {

/// A run that one thread may be recording while others look at it.
class SharedRun {
public:
    SharedRun() = default;
    explicit SharedRun(StoredRun stored) : stored_(std::move(stored)) {}

    /// Keep `look` short: the recorder waits for it.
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

    /// Without the lock: only for the thread that writes, or once nothing writes any more.
    [[nodiscard]] const StoredRun& unlocked() const { return stored_; }

private:
    mutable std::mutex mutex_;
    StoredRun stored_;
};

} // namespace qs
