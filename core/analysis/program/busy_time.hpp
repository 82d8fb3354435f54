#pragma once

#include "core/base/time.hpp"

#include <algorithm>
#include <deque>

namespace qs {

/// The union of stretches of time, which may come in any order, and are quick to add in nearly rising order.
class BusyTime {
public:
    /// Adds a span, and returns how much of it was not covered already.
    Nanos add(Span span) {
        const auto first = spans_.empty() || spans_.back().end < span.begin
                               ? spans_.end()
                               : std::ranges::lower_bound(spans_, span.begin, {}, &Span::end);
        Nanos fresh = span.length();
        Span merged = span;
        auto last = first;
        for (; last != spans_.end() && last->begin <= span.end; ++last) {
            fresh -= std::min(last->end, span.end) - std::max(last->begin, span.begin);
            merged = {std::min(merged.begin, last->begin), std::max(merged.end, last->end)};
        }
        if (first == last) {
            spans_.insert(first, merged);
        } else {
            *first = merged;
            spans_.erase(first + 1, last);
        }
        total_ += fresh;
        return fresh;
    }

    /// Drops the spans that end before this time. No span that is added later may begin before it.
    void forget(Nanos before) {
        for (; !spans_.empty() && spans_.front().end < before; spans_.pop_front())
            total_ -= spans_.front().length();
    }

    /// The busy time that lies after `time`. Call forget(time) first.
    [[nodiscard]] Nanos after(Nanos time) const {
        Nanos passed{};
        for (auto span = spans_.begin(); span != spans_.end() && span->begin < time; ++span)
            passed += std::min(span->end, time) - span->begin;
        return total_ - passed;
    }

    /// The merged spans, which are in order and do not overlap.
    [[nodiscard]] const std::deque<Span>& spans() const { return spans_; }

private:
    std::deque<Span> spans_;
    Nanos total_{};
};

} // namespace qs
