#include "tests/stand_in/timetable.hpp"

#include "core/base/platform/clock.hpp"

#include <thread>

namespace qs::stand_in {
namespace {

/// How soon a kernel notices what the host has written.
constexpr Nanos kHearingTime = 500us;

std::optional<Nanos> watchdogLimit() {
    static const char* const millis = std::getenv("STAND_IN_WATCHDOG_MS");
    return millis != nullptr ? std::optional<Nanos>(1ms * std::stoi(millis)) : std::nullopt;
}

} // namespace

void Timetable::advance() {
    if (wasReset_)
        return;
    const Nanos now = monotonicNow();
    // It stops at each moment at which the watchdog could act.
    for (; !watched_.empty(); watched_.pop_front()) {
        const Nanos due = watched_.front()->queuedAt + watchdogLimit().value();
        gpu_.advanceTo(std::min(now, due));
        if (!watched_.front()->hasEnded) {
            wasReset_ = now >= due;
            return;
        }
    }
    gpu_.advanceTo(now);
}

Timetable::Lock Timetable::caughtUp() {
    Lock lock(mutex_);
    advance();
    return lock;
}

void Timetable::catchUp() {
    caughtUp();
}

/// As users report of Windows: the driver keeps launches until it has enough, or the program waits or queries.
void Timetable::addToBatch(ModelOperation& operation) {
    constexpr unsigned kFullBatch = 32;
    if (!hasFault("like-windows"))
        return;
    if (batched_ == kFullBatch)
        sendBatch();
    batch_ = batch_ ? batch_ : std::make_shared<ModelOperation>();
    operation.after.push_back(batch_);
    ++batched_;
}

void Timetable::sendBatch() {
    if (const std::shared_ptr<ModelOperation> batch = std::exchange(batch_, nullptr)) {
        batch->ran.end = monotonicNow();
        batch->hasEnded = true;
    }
    batched_ = 0;
}

void Timetable::waitUntil(Lock& lock, bool sleeping, const std::function<bool()>& isOver) {
    for (; !wasReset_ && !isOver(); advance()) {
        Nanos next = std::min(gpu_.nextChange(), monotonicNow() + (hearsHost_ ? kHearingTime : 1s));
        if (!watched_.empty())
            next = std::min(next, watched_.front()->queuedAt + watchdogLimit().value());
        lock.unlock();
        while (monotonicNow() < next)
            if (sleeping)
                preciseSleep(next - monotonicNow());
        lock.lock();
    }
}

void Timetable::waitFor(const ModelOperations& operations, bool sleeping) {
    Lock lock = caughtUp();
    sendBatch();
    waitUntil(lock, sleeping, [&] { return test::haveEnded(operations); });
}

bool Timetable::haveEnded(const ModelOperations& operations) {
    const Lock lock = caughtUp();
    sendBatch();
    return test::haveEnded(operations);
}

Stream& Timetable::addStream(bool blocking) {
    const Lock lock(mutex_);
    Stream& stream = streams_.emplace_back();
    stream.model = &gpu_.addStream({.queue = &gpu_.addQueue(), .isBlocking = blocking});
    stream.number = static_cast<std::uint32_t>(streams_.size());
    return stream;
}

ModelOperations Timetable::inFrontOf(const Stream& stream) {
    const Lock lock(mutex_);
    return gpu_.inFrontOf(*stream.model);
}

ModelOperations Timetable::allWork() {
    const Lock lock(mutex_);
    return gpu_.allWork();
}

void Timetable::awaitRoom(Lock& lock, const Stream& stream) {
    // As measured on an H200.
    constexpr unsigned kQueueLaunches = 1021;
    waitUntil(lock, false, [&] { return stream.model->queue->slotsTaken < kQueueLaunches; });
}

ModelOperations Timetable::mark(Stream& stream, bool takesSlot, ModelOperations after) {
    Lock lock = caughtUp();
    if (takesSlot)
        awaitRoom(lock, stream);
    return {gpu_.queue(*stream.model, {.takesSlot = takesSlot, .after = std::move(after)}, monotonicNow())};
}

ModelOperations Timetable::queue(Stream& stream, std::span<const Submission> all, std::uint32_t correlation,
                                 std::uint32_t graph) {
    // As measured on an H200.
    constexpr Nanos kLaunchCall = 4us;
    if (stream.capturing) {
        stream.captured.insert(stream.captured.end(), all.begin(), all.end());
        return {};
    }
    for (const Nanos returns = monotonicNow() + kLaunchCall; monotonicNow() < returns;) {
    }
    Lock lock = caughtUp();
    awaitRoom(lock, stream);
    ModelOperations last;
    for (const Submission& each : all) {
        Work work = each.work;
        work.correlation = correlation;
        work.stream = stream.number;
        work.graph = graph;
        work.ran = std::make_shared<Times>();
        ModelOperation operation = each.operation;
        operation.takesSlot = &each == &all.back();
        if (!operation.start)
            operation.start = [time = work.time] { return time; };
        operation.end = [times = work.ran, itsOwn = operation.end](Span ran) {
            if (itsOwn)
                itsOwn(ran);
            times->span = ran;
            times->isKnown = true;
        };
        if (operation.isReleased && !std::exchange(hearsHost_, true)) {
            std::thread([this] {
                for (;; preciseSleep(kHearingTime))
                    catchUp();
            }).detach();
        }
        addToBatch(operation);
        last = {gpu_.queue(*stream.model, std::move(operation), monotonicNow())};
        if (watchdogLimit())
            watched_.push_back(last.front());
        if (tracer().queued != nullptr)
            tracer().queued(work);
    }
    return last;
}

} // namespace qs::stand_in
