#pragma once

#include <chrono>
#include <cmath>
#include <utility>

namespace qs {

/// A duration, or a moment given as the time since the run began.
using Nanos = std::chrono::nanoseconds;
using namespace std::chrono_literals;

struct Span {
    Nanos begin{};
    Nanos end{};

    [[nodiscard]] Nanos length() const { return end - begin; }
    [[nodiscard]] bool overlaps(Span other) const { return begin <= other.end && other.begin <= end; }
    bool operator==(const Span&) const = default;
};

inline double toSeconds(Nanos time) {
    return static_cast<double>(time.count()) / 1e9;
}
inline double toMillis(Nanos time) {
    return static_cast<double>(time.count()) / 1e6;
}
inline double toMicros(Nanos time) {
    return static_cast<double>(time.count()) / 1e3;
}

/// Saturates at about 30 years, so that a wild prediction compares as long instead of overflowing.
inline Nanos fromSeconds(double seconds) {
    return Nanos(std::llround(std::fmin(std::fmax(seconds, -1e9), 1e9) * 1e9));
}
inline Nanos scaled(Nanos time, double factor) {
    return fromSeconds(toSeconds(time) * factor);
}
inline double ratio(Nanos part, Nanos whole) {
    return toSeconds(part) / toSeconds(whole);
}

} // namespace qs
