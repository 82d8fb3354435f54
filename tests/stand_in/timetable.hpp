#pragma once

// The stand-in runtime's GPU. It knows how long work takes when that is queued, and runs any number of streams side by
// side, but for kernels that fill it. It shares no code with the analysis that it is used to test.

#include "tests/stand_in/tracer.hpp"

#include <atomic>
#include <deque>
#include <list>
#include <mutex>
#include <span>

namespace qs::stand_in {

struct Stream : StreamState {
    std::uint32_t number = 0;
    bool blocking = true;
    bool destroyed = false;
    Nanos freeAt{};
    std::deque<Nanos> queued{}; ///< When each call's work ends.
    std::vector<Work> captured{};
};

class Timetable {
public:
    Timetable() { addStream(true); }

    Stream& addStream(bool blocking);
    Stream& legacy() { return streams_.front(); }

    /// Blocks while the queue is full. Returns when the work will have ended.
    Nanos queue(Stream& stream, std::span<const Work> work, std::uint32_t correlation, std::uint32_t graph = 0);
    /// For a timed event, which fills the queue as a launch does.
    void takePlace(Stream& stream);
    void holdUntil(Stream& stream, Nanos time);
    /// When work that is queued now could start.
    Nanos freeAt(const Stream& stream);
    Nanos idleAt();

    /// A reset ends every wait.
    void waitUntil(Nanos time, bool sleeping) const;
    /// Under STAND_IN_WATCHDOG_MS, that much unfinished work resets it once that time has passed.
    [[nodiscard]] bool wasReset() const;

private:
    [[nodiscard]] Nanos turnOf(const Stream& stream) const;

    void awaitRoom(std::unique_lock<std::mutex>& lock, Stream& stream, Nanos earliest) const;

    std::mutex mutex_;
    Nanos fullUntil_{};
    std::list<Stream> streams_;
    std::atomic<Nanos> resetAt_ = Nanos::max();
};

} // namespace qs::stand_in
