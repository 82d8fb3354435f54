#pragma once

#include "core/model/machine.hpp"
#include "core/model/prediction.hpp"

namespace qs {

/// The largest slowdown that a verdict can be asked for.
inline constexpr double kMostSlowdown = 100;

/// In rising order of concern.
enum class Verdict { Safe, CannotTell, AtRisk };
constexpr auto enumNames(Verdict) {
    return std::to_array<std::string_view>({"safe", "cannot-tell", "at-risk"});
}

enum class Reason {
    // Safe
    UnderMargin,
    NoWatchdog,
    // At risk
    LongLaunch,
    PileUp,
    Reset,
    // Cannot tell
    NearMargin, ///< The error margin of a prediction straddles the line.
    NotLaunched,
    RecordsLost,
    BrokeOff,
    ClockStepped,
    NothingFinished,
    NothingMeasured,
    Incomplete, ///< Judgement::obstacle says what was not seen or done.
};
constexpr auto enumNames(Reason) {
    return std::to_array<std::string_view>({"under-margin", "no-watchdog", "long-launch", "pile-up", "reset",
                                            "near-margin", "not-launched", "records-lost", "broke-off", "clock-stepped",
                                            "nothing-finished", "nothing-measured", "incomplete"});
}

enum class Basis { Measured, Predicted };
constexpr auto enumNames(Basis) {
    return std::to_array<std::string_view>({"measured", "predicted"});
}

/// A warning that goes with a verdict of Safe.
enum class Caveat { NotSafeUnderWindows, PartlySeen };
constexpr auto enumNames(Caveat) {
    return std::to_array<std::string_view>({"not-safe-under-windows", "partly-seen"});
}

/// GPU time that could count against one timeout.
struct Exposure {
    Estimate time;
    Nanos measured{}; ///< The most that the run itself reached.
    Nanos at{};       ///< When the run reached `measured`.
    Basis basis = Basis::Measured;
    double clockDrop = 1; ///< A prediction is for a clock this many times lower than the run began with.
    Nanos queuedBeside{}; ///< How much of `time` is beyond the longest launch.
};

/// The answer for one watchdog.
struct Assessment {
    Verdict verdict = Verdict::CannotTell;
    Reason reason = Reason::NothingMeasured;
    Exposure exposure{};
    Watchdog watchdog{};
    Cards cards = Cards::ThisPc; ///< The cards for which the verdict holds.
};

/// The work that was judged, and how much of it was seen.
struct JudgedWork {
    bool builtIn = false;
    bool launched = true;
    bool steered = false;
    bool heldByGuard = false;
    std::uint64_t items = 0;
    std::string itemName;
    Estimate longestLaunch;
    Nanos oneItem{};
    /// The peak of unfinished work in one pass of a user's job. Set only if the worst peak came from repeating the job
    /// with no wait between passes.
    std::optional<Nanos> pileOfOnePass{};
    std::optional<double> seenShare; ///< Empty for a watched program, whose run is all that there is.
    std::optional<Nanos> stretch{};  ///< How long a program was seen for, if that may not be its whole run.
    std::uint64_t widestGap = 0;
    double slower = 1;
    // How many times slower a card may be before a program's exposure reaches the margin, and the limit.
    std::optional<double> safeSlowdown{};
    std::optional<double> survivedSlowdown{};
    std::uint64_t graphAsked = 1;
    std::uint64_t graphRun = 1;
};

/// The whole safety result, as data. Sentences are made from it, and are never parsed back.
struct Judgement : Assessment {
    std::optional<Assessment> underWindows{}; ///< The result under Windows, if this GPU has no watchdog.
    Verdict forWindows = Verdict::CannotTell; ///< Under any limit that was asked about, or else that of Windows.
    std::optional<Assessment> unsteered{};    ///< What a steered program would do by itself, under a watchdog.
    std::optional<Caveat> caveat{};
    JudgedWork work{};
    std::uint64_t missing = 0; ///< Records lost, or launches that could not be timed.
    std::string obstacle{};
};

} // namespace qs
