#pragma once

#include "core/capture/session/lab.hpp"

namespace qs {

struct WatchOrder {
    QString program;
    QStringList arguments{};
    std::vector<std::string> typedWords{}; ///< The program and its arguments as typed, byte for byte.
    Question question{};
    double slower = 1;
    QString workingFolder{};
    QStringList environment{}; ///< NAME=VALUE, laid over this process's.
    QString outputFile{};      ///< Takes its standard output and error, which otherwise are this process's.
    QString libraryFolder{};   ///< Another place to look for CUPTI.
    bool withRanges = true;    ///< Whether to record NVTX ranges, whose text may hold users' file names.
    /// Watching ends here, and the program is left running.
    Nanos longest = kLongestRun;
    std::uint64_t mostLaunches = kMostLaunches; ///< Launches and waits together may be twice this many.

    std::optional<Steering> steering{};
    bool followsControl = false; ///< The steering may change, through the lab's control or `steerNext`.
    std::function<std::optional<Steering>(const Run&)> steerNext{};
};

inline constexpr const char* kUnguardedWarning =
    "A watched program cannot be guarded: if it trips the watchdog, the screen may go black for a moment.";

inline constexpr const char* kSteeredWarning =
    "A kernel that cannot be split runs as it is: if it trips the watchdog, the screen may go black for a moment.";

/// Reads "10", "2.5", "2,5" or "10x". Throws Error.
double parseSlower(std::string_view text);

/// Starts an unchanged program with the tap, and records its launches as one run until it exits. Stop ends the
/// watching, never the program. Throws Error.
void watchProgram(Lab& lab, const WatchOrder& order);

/// Starts a program steered, and records nothing. On Linux the program takes this process's place. Elsewhere this gives
/// its exit code. It needs `typedWords`. Throws Error.
int runSteered(const std::string& device, const WatchOrder& order);

} // namespace qs
