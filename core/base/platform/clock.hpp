#pragma once

#include "core/base/time.hpp"

#include <cstdint>
#include <optional>

namespace qs {

/// A monotonic clock that time synchronisation does not slew, so that its drift against the GPU's stays even.
Nanos monotonicNow();

/// A total that grows by the time that the PC spends suspended.
Nanos suspendedTime();

/// The finest sleep that the system offers without changing a setting.
void preciseSleep(Nanos time);

/// The CPU time of the thread that made it, readable from any thread while that one lives.
class ThreadCpuClock {
public:
    ThreadCpuClock();
    ~ThreadCpuClock(); // NOLINT(performance-trivially-destructible): it is not on Windows
    ThreadCpuClock(const ThreadCpuClock&) = delete;
    ThreadCpuClock& operator=(const ThreadCpuClock&) = delete;

    [[nodiscard]] std::optional<Nanos> read() const;

private:
    std::intptr_t handle_ = 0;
};

/// The calling thread's CPU time. Where the system counts no cycles it moves in ticks, so only a sum of many readings
/// is accurate.
std::optional<Nanos> threadCpuTime();

/// Empty where the system cannot count short wake-ups.
std::optional<Nanos> processCpuTime();

} // namespace qs
