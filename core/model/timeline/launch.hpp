#pragma once

#include "core/model/timeline/site.hpp"

namespace qs {

/// A view that joins a kernel to its call and its waits, as in the CSV.
/// GPU times are on the device's own clock; ClockMap converts them.
struct Launch {
    std::uint64_t id = 0;
    std::uint64_t items = 0;
    Span call;
    std::optional<Nanos> deviceStart;
    std::optional<Nanos> deviceEnd;
    std::optional<Span> wait;      ///< The wait that awaited this launch.
    std::optional<Span> guardWait; ///< A wait that the guard added after this launch.
    Site site;
    LaunchShape shape{};
    std::uint32_t kernel = 0;
    std::uint32_t stream = 0;
    LaunchStatus status = LaunchStatus::Unfinished;
    bool awaited = false;
    bool sharesCall = false; ///< It has no call of its own: a later node of a graph, or no call was seen.
    bool inGraph = false;

    bool operator==(const Launch&) const = default;
};

} // namespace qs
