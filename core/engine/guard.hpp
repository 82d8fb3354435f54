#pragma once

#include "core/engine/chunk_source.hpp"
#include "core/engine/cost_model.hpp"
#include "core/engine/ledger.hpp"

#include <array>

namespace qs {

/// What the guard allows under one setting.
class Budget {
public:
    Budget(const Watchdog& watchdog, const Settings& settings, const Work& work)
        : limit_(settings.unguarded ? std::nullopt : watchdog.limit),
          builtIn_(work.traits.builtIn || settings.unguarded),
          pilesCount_(limit_ && (watchdog.batched || !work.runsSideBySide() || settings.streams == 1)) {}

    /// The budget for settings that, left to themselves, would queue at most this much.
    [[nodiscard]] Budget forBacklog(Nanos backlog) const {
        Budget budget = *this;
        budget.fitsAsAsked_ = backlog <= ceiling();
        return budget;
    }

    [[nodiscard]] bool guarded() const { return limit_.has_value(); }
    /// The most that one launch may be predicted to take.
    [[nodiscard]] Nanos ceiling() const { return longestLaunch(limit_, builtIn_); }
    /// The same for several unfinished launches together. A pile that only the guard bounds is built up to the very
    /// edge, so it leaves a little for the prediction's error.
    [[nodiscard]] Nanos pile() const {
        if (builtIn_)
            return pilesCount_ ? ceiling() * (fitsAsAsked_ ? 50 : 49) / 50 : Nanos::max();
        return limit_ ? 0ns : ceiling();
    }
    /// When a launch submitted now is cut, on the device's busy clock.
    [[nodiscard]] Word deadline(Mailbox& mailbox) const {
        return pilesCount_ ? loadWord(mailbox.busy) + static_cast<Word>(limit_->count() / 2) : kNoDeadline;
    }

private:
    std::optional<Nanos> limit_;
    bool builtIn_;
    /// Not so for timers side by side where the watchdog times each launch by itself: each ends by its own clock.
    bool pilesCount_;
    bool fitsAsAsked_ = false;
};

/// Follows the unfinished work through the stamps, on the launching thread and with no driver call.
class Guard {
public:
    /// It tells `chunks` of each finished launch.
    Guard(const Ledger& ledger, Budget budget, CostModel model, ChunkSource& chunks)
        : ledger_(ledger), budget_(budget), model_(model), chunks_(chunks) {}

    [[nodiscard]] const CostModel& model() const { return model_; }
    [[nodiscard]] const Budget& budget() const { return budget_; }
    [[nodiscard]] bool sawCut() const { return sawCut_; }
    [[nodiscard]] double workDone() const { return workDone_; }

    /// Whether these launches may join the unfinished ones without a wait.
    bool admits(std::uint32_t stream, double work, std::uint64_t launches);
    void add(double work, std::uint64_t launches);
    /// Reads the stamps of what has finished, and learns from them.
    void catchUp();

private:
    [[nodiscard]] bool fits(std::uint32_t stream, double work, std::uint64_t launches) const;

    const Ledger& ledger_;
    Budget budget_;
    CostModel model_;
    ChunkSource& chunks_;
    std::array<std::uint64_t, kMostStreams> finished_{};
    double unfinishedWork_ = 0;
    std::uint64_t unfinishedLaunches_ = 0;
    Nanos addedSinceCatchUp_{};
    bool sawCut_ = false;
    double workDone_ = 0;
};

} // namespace qs
