#pragma once

// A run's events as a timeline shows them: on the host's clock, each in a lane.

#include "core/store/replay/range_figures.hpp"

#include <set>

namespace qs {

/// From top to bottom.
struct LaneId {
    enum class Kind : std::uint8_t { Ranges, Calls, Kernels, Copies };

    Kind kind = Kind::Calls;
    std::uint32_t track = 0; ///< A thread or a stream.

    auto operator<=>(const LaneId&) const = default;
};

enum class EventKind : std::uint8_t { Range, Submit, Wait, AddedWait, OtherCall, Kernel, Copy };

/// What is drawn of an event.
struct Slice {
    Span span;
    LaneId lane;
    std::uint32_t name = kNone;
    EventKind kind = EventKind::Kernel;
};

/// An event in full. An operation comes with the call that queued it, and a call with its first operation.
struct TimelineEvent : Slice {
    std::optional<HostCall> call{};
    std::optional<GpuOperation> operation{};
    std::size_t segment = 0;
};

/// Returns true to give up. What is returned then is incomplete.
using GiveUp = std::function<bool()>;

/// A call or range is stored when it ends, so one that began before its block is not found by its time. This gathers
/// those, in one pass over the file that can be taken up again as a live run grows.
struct LongEvents {
    std::vector<Slice> slices;
    std::vector<std::size_t> blocksRead; ///< For each segment.
    std::size_t settled = 0;             ///< The slices after these are from blocks that may still change.

    /// Throws Error.
    void catchUp(const StoredRun& stored, const GiveUp& giveUp);
};

/// Visits the slices that overlap the span, except those that LongEvents gathers. Throws Error.
void forEachSlice(const StoredRun& stored, Span span, const GiveUp& giveUp,
                  const std::function<void(const Slice&)>& visit);

/// The lane's shortest event at `time`, else the nearest within `slack`. If `name` is given, only events of that name
/// count. Throws Error.
std::optional<TimelineEvent> eventAt(const StoredRun& stored, const LongEvents& longEvents, LaneId lane, Nanos time,
                                     Nanos slack, std::optional<std::uint32_t> name = {});

/// The indices of the names that hold this text, in any case.
std::set<std::uint32_t> namesMatching(const Run& run, std::string_view text);

/// The first with one of these names that begins after that time. Throws Error.
std::optional<Slice> nextNamed(const StoredRun& stored, const LongEvents& longEvents,
                               const std::set<std::uint32_t>& names, Nanos after, const GiveUp& giveUp);

/// Busy and waiting times are cut to the span. Counts and kernels are of the work that began in it. Throws Error.
RangeFigures figuresOfSpan(const StoredRun& stored, const LongEvents& longEvents, Span span, const GiveUp& giveUp);

} // namespace qs
