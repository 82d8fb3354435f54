#include "core/tap/steer/work_cost.hpp"

namespace qs::tap {

void WorkCost::beginTiming(std::uint64_t surprises, Nanos now) {
    timedAt_ = now;
    untimed_ = 0;
    surprises_ = surprises;
}

void WorkCost::timed(std::uint64_t size, Nanos time, std::uint64_t version) {
    // An idle GPU starts the first event at once, so a time includes the launch call's.
    constexpr Nanos kNoise = 200us;
    constexpr double kFading = 0.8;
    const std::optional<Nanos> before = expected(size);
    const bool isAsBefore = before && time <= 2 * *before + kNoise;
    trust_ = isAsBefore ? std::min(4 * trust_, kFullTrust) : 2;
    const bool turnedLong = !isAsBefore && time > target_;
    const bool turnedShort = before > target_ && 2 * time < before;
    doubtsLeft_ = turnedLong || turnedShort ? kMostDoubts : doubtsLeft_;
    timedVersion_ = std::max(timedVersion_, version);
    nanosEach_ =
        std::max(static_cast<double>(time.count()) / static_cast<double>(size), kFading * nanosEach_.value_or(0));
}

void WorkCost::noteArguments(std::uint64_t hash) {
    if (std::exchange(arguments_, hash).value_or(hash) != hash)
        doubt();
}

void WorkCost::doubt() {
    --doubtsLeft_;
    ++version_;
    pacer_ = nullptr;
}

std::shared_ptr<queuescope::Pacer> WorkCost::pacer(Nanos target, std::uint64_t leastBlocks) {
    if (std::exchange(target_, target) != target || !pacer_)
        pacer_ = std::make_shared<queuescope::Pacer>(target, queuescope::SizeLimits{.multiple = leastBlocks});
    return pacer_;
}

const std::shared_ptr<WorkCost>& WorkCosts::of(std::uint64_t key) {
    // A program may make a new graph for each step.
    constexpr std::size_t kMostCosts = 1 << 16;
    if (byKey_.size() >= kMostCosts)
        clear();
    std::shared_ptr<WorkCost>& cost = byKey_[key];
    return cost ? cost : cost = std::make_shared<WorkCost>();
}

} // namespace qs::tap
