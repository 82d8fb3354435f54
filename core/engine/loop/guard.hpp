#pragma once

#include "core/engine/loop/chunk_source.hpp"
#include "core/engine/loop/ledger.hpp"
#include "core/engine/sizing/budget.hpp"
#include "core/engine/sizing/cost_model.hpp"

#include <array>

namespace qs {

/// Follows the unfinished work through the stamps, on the launching thread and with no driver call.
class Guard {
public:
    /// It tells `chunks` of each finished launch.
    Guard(const Ledger& ledger, Budget budget, CostModel model, ChunkSource& chunks)
        : ledger_(ledger), budget_(budget), model_(model), planned_(model), chunks_(chunks) {}

    [[nodiscard]] const CostModel& model() const { return model_; }
    [[nodiscard]] const Budget& budget() const { return budget_; }
    [[nodiscard]] bool sawCut() const { return sawCut_; }
    [[nodiscard]] double workDone() const { return workDone_; }
    /// Measured GPU time divided by planned, in the worst stretch. In a stretch, one stray delay barely counts.
    [[nodiscard]] double slowestPace() const;

    /// Whether these launches may join the unfinished ones without a wait.
    bool admits(std::uint32_t stream, double work, std::uint64_t launches);
    void add(double work, std::uint64_t launches);
    /// Reads the stamps of what has finished, and learns from them.
    void catchUp();

private:
    [[nodiscard]] Nanos stretchLength() const { return budget_.margin() / 10; }
    void notePace(Nanos took, Nanos planned);
    [[nodiscard]] bool fits(std::uint32_t stream, double work, std::uint64_t launches) const;

    const Ledger& ledger_;
    Budget budget_;
    CostModel model_;
    CostModel planned_;
    ChunkSource& chunks_;
    std::array<std::uint64_t, kMostStreams> finished_{};
    double unfinishedWork_ = 0;
    std::uint64_t unfinishedLaunches_ = 0;
    Nanos addedSinceCatchUp_{};
    bool sawCut_ = false;
    double workDone_ = 0;
    Nanos stretchTook_{};
    Nanos stretchPlanned_{};
    double slowestPace_ = 1;
};

} // namespace qs
