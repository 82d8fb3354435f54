#pragma once

#include "core/model/figures.hpp"
#include "core/model/segment.hpp"

#include <deque>
#include <unordered_map>

namespace qs {

/// Works out how much a program would leave unfinished on slower cards, under a host that is as fast as before.
///
/// The pile is the GPU time that is queued and unfinished, on a card that is `factor` times slower. Work leaves it when
/// the host waits for that work, when the card finishes it, or when a full queue makes the host wait. At a factor of 1
/// the pile is never above the measured one, so the answer does not jump there. A slower card is assumed to run fewer
/// kernels side by side: at a factor of 10, a tenth of the measured overlap is kept.
class SlowerCards {
public:
    /// One call's work.
    struct Place {
        std::uint64_t call = 0;
        std::uint32_t stream = 0;
    };

    /// The factors must be in ascending order.
    SlowerCards(const std::vector<double>& factors, unsigned queueLaunches);

    /// Advances the host's clock. Each card spends the elapsed time first on the work that the host waited for
    /// meanwhile, and then on its queue.
    void workUntil(Nanos time);
    /// Skips a span that the program by itself would not have spent, such as a hold of steering's.
    void leaveOut(Span span);
    Place submit(std::uint32_t stream);
    /// These two follow `submit`. `time` is GPU time, `alone` the part of it that overlapped no other work, and `when`
    /// the time of the call.
    void dependOn(Place later, Place earlier);
    void addWork(Nanos time, Nanos alone, Nanos when, const Site& site);
    /// Notes that the host has waited for this work, and so for all before it in its stream and all that those depend
    /// on.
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
