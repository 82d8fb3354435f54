#pragma once

#include "core/engine/cost_model.hpp"
#include "core/engine/ledger.hpp"
#include "core/model/machine.hpp"

#include <array>

namespace qs {

/// What the guard allows under one setting.
class Budget {
public:
    Budget(const Watchdog& watchdog, const Settings& settings)
        : limit_(settings.unguarded ? std::nullopt : watchdog.limit) {}

    [[nodiscard]] bool guarded() const { return limit_.has_value(); }
    /// The most that one launch, or all unfinished launches together, may be predicted to take.
    [[nodiscard]] Nanos ceiling() const { return limit_ ? *limit_ / 4 : kLongestChunk * 11 / 10; }
    /// When a launch submitted now is cut, on the device's busy clock.
    [[nodiscard]] Word deadline(Mailbox& mailbox) const {
        return limit_ ? loadWord(mailbox.busy) + static_cast<Word>(limit_->count() / 2) : kNoDeadline;
    }

private:
    std::optional<Nanos> limit_;
};

/// Follows the unfinished work through the stamps, on the launching thread and with no driver call.
class Guard {
public:
    Guard(const Ledger& ledger, Budget budget, CostModel model) : ledger_(ledger), budget_(budget), model_(model) {}

    [[nodiscard]] const CostModel& model() const { return model_; }
    [[nodiscard]] const Budget& budget() const { return budget_; }
    [[nodiscard]] bool sawCut() const { return sawCut_; }
    [[nodiscard]] bool sawDone() const { return sawDone_; }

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
    std::array<std::uint64_t, kMostStreams> finished_{};
    double unfinishedWork_ = 0;
    std::uint64_t unfinishedLaunches_ = 0;
    Nanos addedSinceCatchUp_{};
    bool sawCut_ = false;
    bool sawDone_ = false;
};

} // namespace qs
