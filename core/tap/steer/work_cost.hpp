#pragma once

#include "core/model/steered_kernels.hpp"

#include <queuescope/pacer.hpp>

#include <cstdint>
#include <memory>
#include <optional>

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
    [[nodiscard]] std::optional<Nanos> expected(std::uint64_t size) const;
    /// Work whose time is new or has jumped takes many places, so that little of it is in flight.
    [[nodiscard]] Load load(std::uint64_t size) const;
    [[nodiscard]] bool isTrusted() const { return trust_ == kFullTrust; }
    /// Counts a launch, and returns whether to time it. `surprises` rises whenever a wait took too long.
    bool wantsTiming(std::uint64_t size, std::uint64_t surprises);
    void timed(std::uint64_t size, Nanos time);

    /// A new target gets a new pacer, which starts small.
    std::shared_ptr<queuescope::Pacer> pacer(Nanos target, std::uint64_t leastBlocks);

    /// A wait has given up on it. It may wait for the host, so it is never waited for again.
    bool outlastedPatience = false;
    std::optional<bool> listensToHost;
    bool staysWhole = false;
    bool twinIsLoaded = false;
    std::optional<Obstacle> toldObstacle;

private:
    static constexpr unsigned kFullTrust = 256;

    std::optional<double> secondsEach_;
    unsigned trust_ = 1;
    unsigned untimed_ = 0;
    std::uint64_t surprises_ = 0;
    std::shared_ptr<queuescope::Pacer> pacer_;
    Nanos target_{};
};

} // namespace qs::tap
