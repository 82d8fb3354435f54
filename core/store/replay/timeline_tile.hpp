#pragma once

#include "core/store/replay/timeline.hpp"

#include <map>

namespace qs {

/// A stretch of the timeline at one scale. Tiles lie at fixed times, so they serve again as the view moves.
struct TileId {
    static constexpr int kColumns = 128;

    int level = 0; ///< A column is 2 to this power nanoseconds wide.
    std::int64_t index = 0;

    /// The level at which a column is one or two pixels wide.
    static int levelFor(Span view, int pixels);
    static TileId at(int level, Nanos time);
    [[nodiscard]] Nanos column() const { return Nanos(std::int64_t{1} << level); }
    [[nodiscard]] Span span() const { return {index * kColumns * column(), (index + 1) * kColumns * column()}; }

    auto operator<=>(const TileId&) const = default;
};

/// Neighbouring columns that hold events too narrow to be drawn one by one.
struct Crowd {
    static constexpr int kFull = 4;

    Span span;
    std::uint32_t name = kNone; ///< Of the longest.
    EventKind kind = EventKind::Kernel;
    std::uint8_t density = kFull; ///< From 1.
};

struct TileLane {
    std::vector<Slice> slices; ///< Whole, even where they reach out of the tile.
    std::vector<Crowd> crowds;
};

struct Tile {
    std::map<LaneId, TileLane> lanes;
    bool isFinal = true; ///< False if a live run may still add to the tile.
};

/// With `only`, a crowd that holds any event of those names takes its name. Throws Error.
Tile readTile(const StoredRun& stored, TileId id, const std::set<std::uint32_t>& only, const GiveUp& giveUp);

} // namespace qs
