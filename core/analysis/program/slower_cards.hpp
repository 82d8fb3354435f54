#pragma once

#include "core/model/figures.hpp"
#include "core/model/segment.hpp"

#include <deque>
#include <unordered_map>

namespace qs {

/// Works out how much a program would leave unfinished on slower cards, under a host that is as fast as before.
///
/// A call's work leaves the pile when a wait covers it, when the card has had time for it, or when the queue would have
/// been full behind it. At a factor of 1 the pile is therefore never above the measured one, so the answer does not
/// jump there. A slower card is likely to be smaller too, and is assumed to run fewer kernels side by side: at a factor
/// of 10, a tenth of the measured overlap is kept.
class SlowerCards {
public:
    /// One call's work.
    struct Place {
        std::uint64_t call = 0;
        std::uint32_t stream = 0;
    };

    /// The factors rise.
    SlowerCards(const std::vector<double>& factors, unsigned queueLaunches);

    /// The host has come this far, and would take no less time for it beside a slower card. Of that time, each card
    /// first uses what it needs for the work that was covered meanwhile.
    void workUntil(Nanos time);
    /// The host would not have spent this time at all.
    void leaveOut(Span span);
    Place submit(std::uint32_t stream);
    /// These two add to the newest submission.
    void dependOn(Place later, Place earlier);
    void addWork(Nanos time, Nanos alone, Nanos when, const Site& site);
    /// It has ended, and so has all that came before it in its stream and all that those depended on.
    void cover(Place place);

    [[nodiscard]] std::vector<SlowerPile> piles() const;

private:
    struct Work {
        double seconds = 0;
        double overlapped = 0;
        std::uint32_t stream = 0;
        bool pending = true;

        [[nodiscard]] double on(double factor) const { return factor * seconds - overlapped; }
    };
    struct Card {
        SlowerPile worst;
        double mostSeconds = 0;
        double seconds = 0;     ///< Its pile now.
        std::uint64_t next = 0; ///< It has had time for all calls before this one,
        double spent = 0;       ///< and for this much of it.
        double waitedFor = 0;   ///< The work that has been covered since the host's time last passed.
    };
    struct Stream {
        std::deque<std::uint64_t> calls;
        std::deque<std::pair<std::uint64_t, Place>> dependencies;
    };

    void work(Card& card, double seconds);
    void remove(std::uint64_t call);
    void keepWithinQueues(std::uint32_t stream);
    [[nodiscard]] std::uint64_t end() const { return first_ + calls_.size(); }

    std::vector<Card> cards_;
    std::size_t queueLaunches_;
    std::deque<Work> calls_;
    std::uint64_t first_ = 0;
    std::size_t pending_ = 0;
    std::unordered_map<std::uint32_t, Stream> streams_;
    std::vector<Place> toCover_;
    Nanos hostAt_{};
};

} // namespace qs
