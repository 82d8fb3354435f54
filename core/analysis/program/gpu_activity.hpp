#pragma once

#include "core/model/figures.hpp"
#include "core/model/traces.hpp"

#include <deque>
#include <queue>
#include <set>

namespace qs {

/// Follows what a program's GPU does in the order of time: when it works, and why it idles.
class GpuActivity {
public:
    struct Piece {
        Span ran;
        Nanos queued{};
        Nanos ready{};                      ///< When all its known dependencies were met.
        std::optional<Site> hostFunction{}; ///< A host function that this operation had to wait for.
        Site site;
        std::uint64_t items = 0;
        bool isKernel = false;
        bool done = false;

        bool operator>(const Piece& other) const { return ran.begin > other.ran.begin; }
    };

    /// Idling counts only `within`.
    GpuActivity(Traces& traces, Figures& figures, Span within) : traces_(traces), figures_(figures), within_(within) {}

    void add(const Piece& piece) { pieces_.push(piece); }
    /// No piece that is added later starts before this.
    void advanceTo(Nanos time);
    /// Sets the stretch in which the program works, and the figures of that stretch.
    void conclude();

    /// Work with no long pause in it.
    struct Burst {
        Span span;
        Nanos busy{};
        Nanos inKernels{};
        std::uint64_t done = 0;
        double items = 0;
        bool repeats = false; ///< An earlier burst began with the same kernel and call stack.

        void absorb(const Burst& later);
    };

private:
    void explainIdling(const Piece& next);
    void beginBurst(Nanos begin, const Site& site);

    Traces& traces_;
    Figures& figures_;
    Span within_;
    std::set<std::pair<std::uint32_t, std::uint32_t>> openers_;
    std::priority_queue<Piece, std::vector<Piece>, std::greater<>> pieces_;
    std::deque<Burst> bursts_;
    Nanos busyUntil_ = -kTimeHorizon;
    Nanos kernelsUntil_ = -kTimeHorizon;
    Nanos longestPause_{};
};

} // namespace qs
