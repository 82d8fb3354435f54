#pragma once

#include "core/engine/guard.hpp"
#include "core/engine/work.hpp"

namespace qs {

struct ChunkSize {
    std::uint64_t items = 0;
    CostModel model;
    bool refused = false; ///< Predicted above the ceiling, and never launched.
};

/// Finds the size for a chunk and its cost, by launches that grow from one item. Empty if mail interrupted it.
/// An idle card runs at low clocks, so it is first kept busy for `warmUp`.
std::optional<ChunkSize> rampUp(Gpu& gpu, Work& work, const Chunk& chunk, Budget budget, Nanos warmUp);

} // namespace qs
