#include "tests/stand_in/timetable.hpp"

#include "core/base/platform/clock.hpp"

namespace qs::stand_in {

bool Timetable::wasReset() const {
    return resetAt_.load() != Nanos::max() && monotonicNow() >= resetAt_.load();
}

void Timetable::waitUntil(Nanos time, bool sleeping) const {
    time = std::min(time, resetAt_.load());
    while (monotonicNow() < time)
        if (sleeping)
            preciseSleep(time - monotonicNow());
}

Stream& Timetable::addStream(bool blocking) {
    const std::scoped_lock lock(mutex_);
    Stream& stream = streams_.emplace_back();
    stream.number = static_cast<std::uint32_t>(streams_.size());
    stream.blocking = blocking;
    return stream;
}

Nanos Timetable::turnOf(const Stream& stream) const {
    Nanos turn = stream.freeAt;
    for (const Stream& other : streams_)
        if (stream.blocking && other.blocking && (&stream == &streams_.front() || &other == &streams_.front()))
            turn = std::max(turn, other.freeAt);
    return turn;
}

Nanos Timetable::freeAt(const Stream& stream) {
    const std::scoped_lock lock(mutex_);
    return turnOf(stream);
}

Nanos Timetable::idleAt() {
    const std::scoped_lock lock(mutex_);
    Nanos idle{};
    for (const Stream& stream : streams_)
        idle = std::max(idle, stream.freeAt);
    return idle;
}

void Timetable::takePlace(Stream& stream) {
    std::unique_lock lock(mutex_);
    awaitRoom(lock, stream, monotonicNow());
    stream.queued.push_back(turnOf(stream));
}

void Timetable::awaitRoom(std::unique_lock<std::mutex>& lock, Stream& stream, Nanos earliest) const {
    // As measured on an H200.
    constexpr std::size_t kQueueLaunches = 1021;
    for (; stream.queued.size() >= kQueueLaunches; stream.queued.pop_front())
        earliest = std::max(earliest, stream.queued.front());
    lock.unlock();
    waitUntil(earliest, false);
    lock.lock();
}

void Timetable::holdUntil(Stream& stream, Nanos time) {
    const std::scoped_lock lock(mutex_);
    stream.freeAt = std::max(stream.freeAt, time);
}

Nanos Timetable::queue(Stream& stream, std::span<const Work> work, std::uint32_t correlation, std::uint32_t graph) {
    // As measured on an H200.
    constexpr Nanos kLaunchCall = 4us;
    constexpr Nanos kStartDelay = 3us;
    constexpr Nanos kGap = 1us;
    // Another stream's first blocks run beside a kernel's last.
    constexpr Nanos kTail = 5us;
    std::unique_lock lock(mutex_);
    if (stream.capturing) {
        stream.captured.insert(stream.captured.end(), work.begin(), work.end());
        return 0ns;
    }
    awaitRoom(lock, stream, monotonicNow() + kLaunchCall);
    Nanos end = std::max(turnOf(stream), monotonicNow() + kStartDelay);
    for (Work each : work) {
        each.ran = {end + kGap, end + kGap + each.time};
        if (each.fillsGpu) {
            each.ran = {std::max(each.ran.begin, fullUntil_ - kTail), std::max(each.ran.end, fullUntil_ + each.time)};
            fullUntil_ = each.ran.end;
        }
        each.correlation = correlation;
        each.stream = stream.number;
        each.graph = graph;
        end = each.ran.end;
        if (tracer().queued != nullptr)
            tracer().queued(each);
    }
    static const char* const watchdog = std::getenv("STAND_IN_WATCHDOG_MS");
    if (const Nanos due = watchdog != nullptr ? monotonicNow() + 1ms * std::stoi(watchdog) : Nanos::max(); end > due)
        resetAt_ = std::min(resetAt_.load(), due);
    stream.queued.push_back(end);
    return stream.freeAt = end;
}

} // namespace qs::stand_in
