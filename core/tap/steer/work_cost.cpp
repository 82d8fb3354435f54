#include "core/tap/steer/work_cost.hpp"

namespace qs::tap {

std::optional<Nanos> WorkCost::expected(std::uint64_t size) const {
    return secondsEach_ ? std::optional(fromSeconds(*secondsEach_ * static_cast<double>(size))) : std::nullopt;
}

Load WorkCost::load(std::uint64_t size) const {
    return {expected(size).value_or(0ns), kFullTrust / trust_};
}

bool WorkCost::wantsTiming(std::uint64_t size, std::uint64_t surprises) {
    // Two events and reading them cost up to a thousandth of this.
    constexpr Nanos kBetweenTimings = 25ms;
    constexpr unsigned kMostUntimed = 512;
    ++untimed_;
    if (isTrusted() && surprises == surprises_ && untimed_ < kMostUntimed &&
        untimed_ * expected(size).value_or(0ns) < kBetweenTimings)
        return false;
    untimed_ = 0;
    surprises_ = surprises;
    return true;
}

void WorkCost::timed(std::uint64_t size, Nanos time) {
    // An idle GPU starts the first event at once, so a time includes the launch call's.
    constexpr Nanos kNoise = 200us;
    constexpr double kFading = 0.8;
    const std::optional<Nanos> before = expected(size);
    trust_ = before && time <= 2 * *before + kNoise ? std::min(4 * trust_, kFullTrust) : 2;
    secondsEach_ = std::max(toSeconds(time) / static_cast<double>(size), kFading * secondsEach_.value_or(0));
}

std::shared_ptr<queuescope::Pacer> WorkCost::pacer(Nanos target, std::uint64_t leastBlocks) {
    if (std::exchange(target_, target) != target)
        pacer_ = std::make_shared<queuescope::Pacer>(target, queuescope::SizeLimits{.multiple = leastBlocks});
    return pacer_;
}

} // namespace qs::tap
