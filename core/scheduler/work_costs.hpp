#pragma once

#include "core/scheduler/argument_ranges.hpp"
#include "core/scheduler/call.hpp"

#include <unordered_map>

namespace qs::scheduler {

/// What some work is expected to add to a queue.
struct Forecast {
    std::uint64_t key = 0; ///< The same for work of one identity, where size and arguments are of the same magnitude.
    std::uint64_t size = 1;
    std::optional<Nanos> time{};
    /// New work counts as many queue slots, so that little of it is queued until its time is confirmed.
    unsigned slots = 1;
    bool mayWait = false;
    bool isOpaque = false;
    bool canBeParts = false;
    bool hasProvedShort = false;
};

/// How long each kernel, graph and copy takes, and which kernels have proved short.
class WorkCosts {
public:
    Forecast forecastFor(const Work& work, const Limits& limits);

    /// The work ran as forecast, or its forecast is to be replaced by `corrected`.
    void confirm(const Forecast& forecast, std::optional<Nanos> corrected);
    /// The work took far longer than forecast, or work next to it did.
    void doubt(const Forecast& forecast);
    /// A pausable launch took at most this long.
    void notePausableLaunch(const Work& work, Nanos time, const Limits& limits);
    /// A wait for this work timed out. From now on it runs whole, and counts as work that may wait for the program.
    void noteWaitedInVain(const Forecast& forecast);

    /// Forgets all costs, since the driver may reuse an unloaded kernel's handle for another.
    void clear();

private:
    struct Kernel {
        ArgumentRanges provedShort;
        unsigned launchesInDoubt = 0;
        bool wasWaitedForInVain = false;
    };
    struct Cost {
        Kernel* kernel = nullptr;
        std::optional<double> secondsPerUnit{};
        unsigned confirmations = 0;
    };

    /// Null if it has been cleared since.
    Cost* find(const Forecast& forecast);

    std::unordered_map<std::uint64_t, Kernel> kernels_; ///< By identity.
    std::unordered_map<std::uint64_t, Cost> costs_;     ///< By key.
};

} // namespace qs::scheduler
