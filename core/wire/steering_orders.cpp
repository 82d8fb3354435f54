#include "core/wire/steering_orders.hpp"

#include <fmt/core.h>

#include <sstream>

namespace qs {
namespace {

// From the lowest bit: the chunk and the queued time in microseconds, the sync mode, and the share, which is never 0.
constexpr unsigned kTimeBits = 24;
constexpr unsigned kSyncBits = 4;
constexpr unsigned kShareBits = 7;
static_assert(Steering::kLongest < 1us * (1 << kTimeBits));

} // namespace

Controls Controls::of(const Steering& steering, const Watchdog& watchdog) {
    const Steering filled = steering.on(watchdog);
    return {filled.chunk.value(), filled.queued.value(), filled.sync, filled.sharePercent};
}

Controls Controls::fromWord(std::uint64_t word) {
    const auto bits = [word](unsigned from, unsigned count) {
        return static_cast<int>(word >> from & ((1U << count) - 1));
    };
    return {.chunk = 1us * bits(0, kTimeBits),
            .queued = 1us * bits(kTimeBits, kTimeBits),
            .sync = static_cast<SteeredSync>(bits(2 * kTimeBits, kSyncBits)),
            .sharePercent = static_cast<std::uint32_t>(bits(2 * kTimeBits + kSyncBits, kShareBits))};
}

std::uint64_t Controls::word() const {
    const auto micros = [](Nanos time) { return static_cast<std::uint64_t>(std::min(time, Steering::kLongest) / 1us); };
    const std::uint64_t rest = sharePercent << kSyncBits | static_cast<unsigned>(sync);
    return micros(chunk) | micros(queued) << kTimeBits | rest << 2 * kTimeBits;
}

SteeringOrders SteeringOrders::of(const Steering& steering, const Watchdog& watchdog) {
    return {.controls = Controls::of(steering, watchdog),
            .limit = watchdog.limit.value_or(kWindowsLimit),
            .longestBudget = Steering::longestChunk(watchdog.orWindows())};
}

std::optional<SteeringOrders> SteeringOrders::fromText(const std::string& text) {
    std::uint64_t word = 0;
    std::int64_t limit = 0;
    std::int64_t longestBudget = 0;
    if (std::istringstream numbers(text); !(numbers >> word >> limit >> longestBudget))
        return std::nullopt;
    return SteeringOrders{Controls::fromWord(word), Nanos(limit), Nanos(longestBudget)};
}

std::string SteeringOrders::text() const {
    return fmt::format("{} {} {}", controls.word(), limit.count(), longestBudget.count());
}

} // namespace qs
