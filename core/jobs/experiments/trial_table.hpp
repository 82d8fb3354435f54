#pragma once

#include "core/analysis/figures/spread.hpp"
#include "core/jobs/experiments/experiment.hpp"

namespace qs {

/// An experiment's cases and figures. It measures the cases in turn, several times over, so that drift hits all alike.
class TrialTable {
public:
    using Reader = std::function<std::optional<double>(const Trial&)>;

    TrialTable(Lab& lab, std::string labelTitle) : lab_(lab) { report_.labelTitle = std::move(labelTitle); }

    void column(ReportColumn column, Reader read);
    /// `changes` are settings to lay over `settings`: "sync=poll chunk=2ms".
    void add(std::string series, std::string label, Settings settings, const std::string& changes = "");
    /// Measures the cases added since the last call. `before` runs ahead of each trial, with its settings.
    void measure(int rounds, const std::function<void(const Settings&)>& before = {});

    /// Empty if the case has no such figure.
    [[nodiscard]] std::optional<Spread> at(std::string_view series, std::string_view label, std::string_view key) const;
    /// The median of at(), as text with its unit, or "unknown".
    [[nodiscard]] std::string text(std::string_view series, std::string_view label, std::string_view key) const;
    [[nodiscard]] Report& report() { return report_; }
    [[nodiscard]] Report conclude(std::string sentence);

private:
    Lab& lab_;
    Report report_;
    std::vector<Reader> readers_;
    std::vector<Settings> pending_;
};

/// Whether both were measured, and the first is clearly the lower.
bool below(const std::optional<Spread>& first, const std::optional<Spread>& second);

/// The most unfinished work that adds no guard wait, with room to spare. An hour where there is no limit.
Nanos workBudget(Lab& lab, const Settings& base);

// Readers.
TrialTable::Reader percentile(std::optional<Distribution> Figures::*figure, Nanos Distribution::*which);
std::optional<double> cpuOf(const Trial& trial);
std::optional<double> gpuBusyOf(const Trial& trial);
std::optional<double> microsPerLaunch(const Trial& trial);

} // namespace qs
