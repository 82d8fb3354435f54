// CUPTI puts a record into a buffer of ours when work is queued, and gives the buffer back once all the work in it has
// ended. So buffers are kept small, some milliseconds of launches each, and come back soon.

#include "core/tap/activity_records.hpp"
#include "core/tap/host_process.hpp"
#include "core/tap/steer/forecast.hpp"

#include <algorithm>
#include <atomic>
#include <list>
#include <mutex>

namespace qs::tap {
namespace {

constexpr std::size_t kLeastBufferBytes = 1 << 10;
constexpr std::size_t kMostBufferBytes = 1 << 20;
constexpr Nanos kTimeToFill = 25ms;
/// About a million unfinished kernels. Past it CUPTI is refused, and counts what it drops.
constexpr std::size_t kMostLentBytes = 256 << 20;
/// The oldest buffer has stayed away this long.
constexpr Nanos kLooksHung = 200ms;

struct Buffer {
    std::vector<std::uint64_t> words{};
    std::uint64_t number = 0;
    Nanos lentAt{};
    std::uint64_t written = 0; ///< Records.
    bool wasPeeked = false;

    [[nodiscard]] std::uint64_t nextSerial() const { return number << 32U | written; }
    [[nodiscard]] std::uint8_t* bytes() { return reinterpret_cast<std::uint8_t*>(words.data()); }
    [[nodiscard]] std::size_t size() const { return words.size() * sizeof(std::uint64_t); }
};

struct Buffers {
    std::timed_mutex flushing;
    std::atomic<bool> stopped = false;
    std::atomic<bool> hasOwnClock = false; ///< CUPTI has refused ours, as it can under WSL2.
    std::atomic<Nanos> clockOffset{};      ///< From its times to ours.

    std::mutex reading; ///< Held while records are read. Only its holder removes a buffer.
    std::uint64_t oldest = 0;
    Nanos oldestSince{};

    std::mutex listing; ///< Held briefly, since a launch takes it. It guards the rest.
    std::list<Buffer> lent;
    std::size_t lentBytes = 0;
    std::size_t lastBytes = kLeastBufferBytes;
    std::uint64_t lastNumber = 0;
    Nanos lastLentAt{};
};

Buffers& buffers() {
    static auto* all = new Buffers;
    return *all;
}

void writeRecords(Buffer& buffer, std::size_t validBytes, bool isBack) {
    CUpti_Activity* record = nullptr;
    for (std::size_t index = 0; index < buffer.words.size(); ++index) {
        if (theTap().cupti.ActivityGetNextRecord(buffer.bytes(), validBytes, &record) != CUPTI_SUCCESS ||
            record->kind == CUPTI_ACTIVITY_KIND_INVALID || (!isBack && !isFinished(*record)))
            return;
        if (index < buffer.written)
            continue;
        if (std::optional<TapWork> work = workOf(*record)) {
            const Nanos offset = buffers().clockOffset;
            for (Nanos* time : {&work->start, &work->end})
                *time += *time != 0ns ? offset : 0ns;
            noteWorkForForecast(*work, symbolOf(*record));
            work->serial = buffer.nextSerial();
            work->queuedAfter = buffer.lentAt;
            tell(*work);
        }
        ++buffer.written;
    }
}

/// Reads a buffer that CUPTI still owns, and may be adding to. That is a race, but the only way to learn what finished
/// before a kernel that hangs. CUPTI shows neither an unfinished record nor any after it.
void peek(Buffer& buffer) {
    writeRecords(buffer, buffer.size(), false);
    buffer.wasPeeked = true;
}

/// The two clocks drift apart, so this is repeated. The tightest of several readings was not split by a context switch.
void alignClocks() {
    constexpr int kReadings = 5;
    Nanos tightest = Nanos::max();
    Nanos offset{};
    for (int reading = 0; reading < kReadings; ++reading) {
        std::uint64_t its = 0;
        const Nanos before = monotonicNow();
        theTap().cupti.GetTimestamp(&its);
        if (const Nanos width = monotonicNow() - before; width < tightest) {
            tightest = width;
            offset = before + width / 2 - Nanos(its);
        }
    }
    buffers().clockOffset = offset;
}

std::uint64_t CUPTIAPI hostTime() {
    return static_cast<std::uint64_t>(monotonicNow().count());
}

void CUPTIAPI lendBuffer(std::uint8_t** bytes, std::size_t* size, std::size_t* mostRecords) {
    *bytes = nullptr;
    *size = 0;
    *mostRecords = 0;
    Buffers& all = buffers();
    const std::scoped_lock lock(all.listing);
    const Nanos now = monotonicNow();
    const double growth = std::min(2.0, ratio(kTimeToFill, std::max<Nanos>(now - all.lastLentAt, 1ns)));
    const std::size_t wanted = std::clamp(static_cast<std::size_t>(static_cast<double>(all.lastBytes) * growth),
                                          kLeastBufferBytes, kMostBufferBytes);
    if (all.lentBytes + wanted > kMostLentBytes)
        return;
    try {
        all.lent.push_back({.words = std::vector<std::uint64_t>(wanted / sizeof(std::uint64_t)),
                            .number = ++all.lastNumber,
                            .lentAt = now});
    } catch (const std::bad_alloc&) {
        return;
    }
    *bytes = all.lent.back().bytes();
    *size = all.lastBytes = all.lent.back().size();
    all.lentBytes += *size;
    all.lastLentAt = now;
}

void CUPTIAPI takeBufferBack(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* bytes, std::size_t /*size*/,
                             std::size_t validBytes) {
    Buffers& all = buffers();
    const std::scoped_lock reading(all.reading);
    std::list<Buffer> returned;
    {
        const std::scoped_lock listing(all.listing);
        const auto buffer = std::ranges::find(all.lent, bytes, &Buffer::bytes);
        if (buffer == all.lent.end())
            return;
        all.lentBytes -= buffer->size();
        returned.splice(returned.end(), all.lent, buffer);
    }
    writeRecords(returned.front(), std::min(validBytes, returned.front().size()), true);
}

/// Returns how much of the work has been written.
TapPulse lookAtLentBuffers(Nanos now) {
    Buffers& all = buffers();
    const std::scoped_lock reading(all.reading);
    TapPulse pulse{.time = now, .reported = now, .whole = now};
    std::vector<Buffer*> lent;
    {
        const std::scoped_lock listing(all.listing);
        for (Buffer& buffer : all.lent)
            lent.push_back(&buffer);
        pulse.wholeBeforeSerial = Buffer{.number = all.lastNumber + 1}.nextSerial();
    }
    if (!lent.empty() && std::exchange(all.oldest, lent.front()->number) != lent.front()->number)
        all.oldestSince = now;
    for (Buffer* buffer : lent) {
        if (now - std::max(all.oldestSince, buffer->lentAt) >= kLooksHung || buffer->wasPeeked)
            peek(*buffer);
        else
            pulse.reported = std::min(pulse.reported, buffer->lentAt);
        pulse.whole = std::min(pulse.whole, buffer->lentAt);
        pulse.wholeBeforeSerial = std::min(pulse.wholeBeforeSerial, buffer->nextSerial());
    }
    return pulse;
}

} // namespace

CUptiResult watchGpuWork() {
    const Cupti& cupti = theTap().cupti;
    buffers().hasOwnClock = cupti.ActivityRegisterTimestampCallback(hostTime) != CUPTI_SUCCESS;
    if (buffers().hasOwnClock)
        alignClocks();
    CUptiResult result = cupti.ActivityRegisterCallbacks(lendBuffer, takeBufferBack);
    for (const CUpti_ActivityKind kind : kActivityKinds)
        result = result == CUPTI_SUCCESS ? cupti.ActivityEnable(kind) : result;
    if (result != CUPTI_SUCCESS)
        for (const CUpti_ActivityKind kind : kActivityKinds)
            cupti.ActivityDisable(kind);
    return result;
}

void stopFlushing() {
    buffers().stopped = true;
}

void flushGpuWork(bool last) {
    Tap& tap = theTap();
    Buffers& all = buffers();
    // After the last flush, Windows kills this library's thread wherever it is, and its locks stay taken.
    if (!tap.records || tap.process != tap.tracedProcess || all.stopped)
        return;
    // A flush waits for CUPTI's threads, which a DLL that is being detached may have ended or be holding up.
    if (holdsLoaderLock())
        return;
    // GCC 12's TSan does not see a lock that is timed by the steady clock.
    const std::unique_lock flushing(all.flushing, std::chrono::system_clock::now() + 1s);
    if (!flushing || (last ? all.stopped.exchange(true) : all.stopped.load()))
        return;
    if (all.hasOwnClock)
        alignClocks();
    // These two are read together, since the flush can block for as long as a copy of the program's does.
    const Nanos before = monotonicNow();
    const Nanos cpu = processCpuTime().value_or(-1ns);
    tap.cupti.ActivityFlushAll(last ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
    if (!last && all.stopped)
        return;
    TapPulse pulse = lookAtLentBuffers(before);
    std::size_t dropped = 0;
    tap.cupti.ActivityGetNumDroppedRecords(nullptr, 0, &dropped);
    pulse.processCpu = cpu;
    pulse.process = tap.process;
    pulse.dropped = static_cast<std::uint32_t>(dropped);
    tell(pulse);
}

} // namespace qs::tap
