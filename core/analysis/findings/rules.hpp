#pragma once

#include "core/analysis/findings/cures.hpp"
#include "core/analysis/findings/finding.hpp"

namespace qs {

/// One segment as the rules see it.
struct Evidence {
    const Run& run;
    const Segment& segment;
    const Figures& figures = segment.figures;

    [[nodiscard]] Span active() const { return figures.active; }
    [[nodiscard]] double shareOf(Nanos time) const {
        return active().length() > 0ns ? ratio(time, active().length()) : 0;
    }
    [[nodiscard]] Watchdog watchdog() const { return segment.plan.watchdog.orWindows(); }
    [[nodiscard]] std::string code(const cures::Code& cure) const { return cure.in(run.state.framework); }

    /// All empty where the launches follow the settings.
    [[nodiscard]] const ProgramFigures& program() const {
        static const ProgramFigures none;
        return figures.program ? *figures.program : none;
    }
    /// The calls that cost the most time in any of these roles, or null.
    [[nodiscard]] const CallFigures* costliest(std::initializer_list<CallRole> roles) const {
        for (const CallFigures& calls : program().calls)
            if (std::ranges::count(roles, calls.role) > 0)
                return &calls;
        return nullptr;
    }
    [[nodiscard]] Site siteOfCostliest(std::initializer_list<CallRole> roles) const {
        return costliest(roles) != nullptr ? costliest(roles)->site : Site{};
    }
    /// The site of the kernel that is launched most often.
    [[nodiscard]] Site siteOfMostLaunched() const {
        const auto launches = [](const KernelFigures& kernel) { return kernel.time.count; };
        return figures.kernels.empty() ? Site{} : std::ranges::max_element(figures.kernels, {}, launches)->longestAt;
    }
};

enum class Cure {
    Setting, ///< Another size or way of waiting. Advice that ran safely replaces the remedy and the fix.
    Other,
};

/// A finding without its id, which the table gives it.
struct Observation {
    std::string text;
    std::string remedy{};
    Span evidence{};
    std::string fix;
    Cure cure = Cure::Other;
    Site site{};
};

using Rule = std::optional<Observation>(const Evidence& seen);

Rule stalledLaunch, nearTimeout, batchExposure, cannotSplit, desktopLag, costGrowing, throttled;
Rule heldInDriver, queueFull, spinningOnFullQueue, launchBound, launchBlockingSet;
Rule spinningWait, hiddenWait, polling;
Rule overChunk, longBlock;
Rule wakeUpCost, copyBound, gpuStarved;

/// A program's waits, polls or idle time that add up to less are not worth a finding.
inline constexpr Nanos kWorthAFinding = 50ms;

/// Two groups in flight, sized for this segment's launches.
std::string twoGroupsFor(const Evidence& seen);

inline Span spanOf(const Peak& peak) {
    return {peak.at, peak.at + peak.value};
}

} // namespace qs
