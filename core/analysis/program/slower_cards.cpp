#include "core/analysis/program/slower_cards.hpp"

namespace qs {

SlowerCards::SlowerCards(const std::vector<double>& factors, unsigned queueLaunches)
    : queueLaunches_(std::max(queueLaunches, 1U)) {
    for (const double factor : factors)
        cards_.push_back({.worst = {.factor = factor}});
}

void SlowerCards::workUntil(Nanos time) {
    if (time <= hostAt_)
        return;
    const double seconds = toSeconds(time - std::exchange(hostAt_, time));
    for (Card& card : cards_)
        work(card, std::max(seconds - std::exchange(card.waitedFor, 0), 0.0));
}

void SlowerCards::leaveOut(Span span) {
    workUntil(span.begin);
    hostAt_ = std::max(hostAt_, span.end);
}

void SlowerCards::work(Card& card, double seconds) {
    for (card.next = std::max(card.next, first_); card.next < end(); ++card.next) {
        const Work& call = calls_[card.next - first_];
        const double left = call.pending ? call.on(card.worst.factor) - card.spent : 0;
        if (left > seconds) {
            card.spent += seconds;
            card.seconds -= seconds;
            return;
        }
        seconds -= left;
        card.seconds -= left;
        card.spent = 0;
    }
    card.seconds = 0;
}

SlowerCards::Place SlowerCards::submit(std::uint32_t stream) {
    keepWithinQueues(stream);
    streams_[stream].calls.push_back(end());
    calls_.push_back({.stream = stream});
    ++pending_;
    return {end() - 1, stream};
}

void SlowerCards::keepWithinQueues(std::uint32_t stream) {
    // Bounds the memory where one call is never waited for, behind any number that are.
    constexpr std::size_t kMostKept = 1 << 18;
    if (const std::deque<std::uint64_t>& queued = streams_[stream].calls; queued.size() > queueLaunches_)
        cover({queued.front(), stream});
    while (!calls_.empty()) {
        const bool worked = std::ranges::all_of(cards_, [&](const Card& card) { return card.next > first_; });
        const bool pushedOut = pending_ > kHardwareQueues * queueLaunches_ || calls_.size() > kMostKept;
        if (calls_.front().pending && !worked && !pushedOut)
            return;
        remove(first_);
        calls_.pop_front();
        ++first_;
    }
}

void SlowerCards::dependOn(Place later, Place earlier) {
    streams_[later.stream].dependencies.emplace_back(later.call, earlier);
}

void SlowerCards::addWork(Nanos time, Nanos alone, Nanos when, const Site& site) {
    const Work added{toSeconds(time), toSeconds(time - alone)};
    if (calls_.empty() || !calls_.back().pending)
        return;
    calls_.back().seconds += added.seconds;
    calls_.back().overlapped += added.overlapped;
    for (Card& card : cards_) {
        card.seconds += added.on(card.worst.factor);
        if (card.seconds > card.mostSeconds) {
            card.mostSeconds = card.seconds;
            card.worst.peak.at = when;
            card.worst.site = site;
        }
    }
}

void SlowerCards::remove(std::uint64_t call) {
    if (call < first_ || !std::exchange(calls_[call - first_].pending, false))
        return;
    --pending_;
    for (Card& card : cards_) {
        if (call < card.next)
            continue;
        const double left =
            calls_[call - first_].on(card.worst.factor) - (call == card.next ? std::exchange(card.spent, 0) : 0);
        card.seconds -= left;
        card.waitedFor += left;
    }
}

void SlowerCards::cover(Place place) {
    for (toCover_.push_back(place); !toCover_.empty();) {
        const Place last = toCover_.back();
        toCover_.pop_back();
        auto& [calls, dependencies] = streams_[last.stream];
        for (; !calls.empty() && calls.front() <= last.call; calls.pop_front())
            remove(calls.front());
        for (; !dependencies.empty() && dependencies.front().first <= last.call; dependencies.pop_front())
            toCover_.push_back(dependencies.front().second);
    }
}

std::vector<SlowerPile> SlowerCards::piles() const {
    std::vector<SlowerPile> all;
    for (const Card& card : cards_) {
        all.push_back(card.worst);
        all.back().peak.value = std::min(fromSeconds(card.mostSeconds), kTimeHorizon);
    }
    return all;
}

} // namespace qs
