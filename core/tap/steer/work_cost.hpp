#pragma once

#include "core/gpu/ptx/twins.hpp"
#include "core/model/steered_kernels.hpp"

#include <queuescope/pacer.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <unordered_map>

namespace qs::tap {

/// What some work adds to the queue.
struct Load {
    Nanos time{};
    unsigned places = 0;

    Load operator+(Load more) const { return {time + more.time, places + more.places}; }
    Load operator-(Load less) const { return {time - less.time, places - less.places}; }
};

/// What is known of one kernel, graph or copy, at sizes within a factor of two.
class WorkCost {
public:
    /// Empty until it has been timed.
    [[nodiscard]] std::optional<Nanos> expected(std::uint64_t size) const {
        return nanosEach_ ? std::optional(timeFor(size)) : std::nullopt;
    }
    /// Work whose time is new or has jumped takes many places, so that little of it is in flight.
    [[nodiscard]] Load load(std::uint64_t size) const { return {timeFor(size), kFullTrust / trust_}; }
    [[nodiscard]] bool isTrusted() const { return trust_ == kFullTrust; }
    /// Counts a launch, and returns whether to time it. `surprises` rises whenever a wait took too long.
    bool wantsTiming(std::uint64_t size, std::uint64_t surprises) {
        // Two events and reading them cost up to a thousandth of this.
        constexpr Nanos kBetweenTimings = 25ms;
        constexpr unsigned kMostUntimed = 512;
        untimed_ = std::min(untimed_ + 1, kMostUntimed);
        return !isTrusted() || isInDoubt() || surprises != surprises_ || untimed_ == kMostUntimed ||
               untimed_ * timeFor(size) >= kBetweenTimings;
    }
    void beginTiming(std::uint64_t surprises, Nanos now);
    [[nodiscard]] Nanos lastTimedAt() const { return timedAt_; }
    /// `version` is that of when it was launched.
    void timed(std::uint64_t size, Nanos time, std::uint64_t version);

    /// A warm-up often has the grid of the real launch, and a small count for an argument. So a kernel's first few
    /// changes of arguments put its cost in doubt, and so do the next few whenever it has turned long or short.
    [[nodiscard]] bool watchesArguments() const { return !parameters.empty() && doubtsLeft_ > 0; }
    void noteArguments(std::uint64_t hash);
    /// The pacer starts small again.
    void doubt();
    /// Rises with each doubt.
    [[nodiscard]] std::uint64_t version() const { return version_; }
    /// Until a launch with the new arguments has been timed.
    [[nodiscard]] bool isInDoubt() const { return timedVersion_ < version_; }

    /// A new target gets a new pacer, which starts small.
    std::shared_ptr<queuescope::Pacer> pacer(Nanos target, std::uint64_t leastBlocks);

    /// A wait has given up on it. It may wait for the host, so it is never waited for again.
    bool outlastedPatience = false;
    std::optional<bool> listensToHost;
    bool staysWhole = false;
    bool twinIsLoaded = false;
    std::vector<ParameterPlace> parameters; ///< Once it is known that it can be split.
    std::optional<Obstacle> toldObstacle;

private:
    static constexpr unsigned kFullTrust = 256;
    /// Each can cost as much as a few more launches, and many kernels get new arguments every time.
    static constexpr unsigned kMostDoubts = 3;

    /// Sizes are within a factor of two of one that ran, so this cannot overflow.
    [[nodiscard]] Nanos timeFor(std::uint64_t size) const {
        return Nanos(static_cast<Nanos::rep>(nanosEach_.value_or(0) * static_cast<double>(size)));
    }

    std::optional<double> nanosEach_;
    unsigned trust_ = 1;
    unsigned untimed_ = 0;
    unsigned doubtsLeft_ = kMostDoubts;
    std::uint64_t version_ = 0;
    std::uint64_t timedVersion_ = 0;
    Nanos timedAt_{};
    std::optional<std::uint64_t> arguments_;
    std::uint64_t surprises_ = 0;
    std::shared_ptr<queuescope::Pacer> pacer_;
    Nanos target_{};
};

/// A context's, by what makes work the same. A mark may keep one that has been dropped.
class WorkCosts {
public:
    const std::shared_ptr<WorkCost>& of(std::uint64_t key);
    /// A kernel's handle may be used again for another.
    void clear() { byKey_ = {}; }

private:
    std::unordered_map<std::uint64_t, std::shared_ptr<WorkCost>> byKey_;
};

} // namespace qs::tap
