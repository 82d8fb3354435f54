#pragma once

#include "core/model/timeline/events.hpp"

#include <algorithm>
#include <vector>

namespace qs {

/// The mean CPU use over some spans of time, from the sampling windows of the CPU counter.
class MeanCpu {
public:
    /// Adds the windows that lie inside the span. A window that crosses an end also holds CPU time from outside, such
    /// as that of a start-up on many cores, so it counts only if it mostly coincides with the span.
    MeanCpu& add(const std::vector<Counter>& windows, Span span) {
        return addIf(windows, span, [&](Nanos shared, Nanos window) {
            return shared == window || 2 * shared > std::max(window, span.length());
        });
    }

    /// Adds every window that overlaps the span. This suits a span that may be shorter than one window.
    void addOverlapping(const std::vector<Counter>& windows, Span span) {
        addIf(windows, span, [](Nanos, Nanos) { return true; });
    }

    [[nodiscard]] std::optional<double> percent() const {
        return seconds_ > 0 ? std::optional(weighted_ / seconds_) : std::nullopt;
    }

private:
    template <class Counts>
    MeanCpu& addIf(const std::vector<Counter>& windows, Span span, Counts counts) {
        const auto endOf = [](const Counter& counter) { return counter.window.end; };
        for (auto window = std::ranges::upper_bound(windows, span.begin, {}, endOf);
             window != windows.end() && window->window.begin < span.end; ++window) {
            const Nanos shared = std::min(window->window.end, span.end) - std::max(window->window.begin, span.begin);
            const double seconds = counts(shared, window->window.length()) ? toSeconds(shared) : 0;
            weighted_ += window->value * seconds;
            seconds_ += seconds;
        }
        return *this;
    }

    double weighted_ = 0;
    double seconds_ = 0;
};

} // namespace qs
