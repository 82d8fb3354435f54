#pragma once

#include "core/gpu/workloads/protocol.hpp"
#include "core/model/settings/settings.hpp"

#include <atomic>
#include <mutex>

namespace qs {

/// Carries the session's commands to the launching thread, and halts the GPU's queued work when one arrives.
class Inbox {
public:
    /// A newer setting replaces one that has not been taken yet.
    void configure(Settings settings);
    void stop();

    /// Cheap enough for the launch loop.
    [[nodiscard]] bool hasMail() const { return hasMail_.load(std::memory_order_relaxed); }
    [[nodiscard]] bool stopped() const { return stopped_; }

    /// Takes the pending settings, and lifts the halt on kernels that their arrival caused.
    std::optional<Settings> take();

    /// Sets the word in mapped memory that kernels poll for a halt. Pass null before that memory is freed.
    void haltThrough(Word* stopWord);

    /// Lets kernels run again after a halt that no command caused.
    void resume();

private:
    void announce();

    std::mutex mutex_;
    std::optional<Settings> next_;
    Word* stopWord_ = nullptr;
    std::atomic<bool> hasMail_ = false;
    std::atomic<bool> stopped_ = false;
};

} // namespace qs
