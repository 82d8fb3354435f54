#pragma once

#include "core/wire/tap_records.hpp"

#include <set>

namespace qs {

/// Observations of a watched program from which to tell whether some of its work was missed.
struct Sighted {
    std::optional<TapHello> refusal;
    std::set<std::uint32_t> processes;
    std::set<std::uint32_t> launchers;
    std::size_t devices = 0;
    std::uint64_t kernels = 0;
    std::uint64_t unfinishedKernels = 0;
    std::uint64_t unannouncedKernels = 0;
    std::uint64_t strayGraphKernels = 0; ///< Of a graph whose launch was not seen, or had already been written.
    std::uint64_t partialGraphs = 0;     ///< Launches of graphs whose work may not all have been reported.
    std::uint64_t emptyGraphs = 0;       ///< Believed only if CUPTI has shown the work of some other graph.
    std::set<std::uint64_t> graphsWithWork;
    std::uint64_t dropped = 0;
    bool hiddenGraphs = false;
    bool waited = false;
    bool failed = false;
    bool traced = false; ///< By another tool, and not by the tap.
};

/// A Failure if the call's result is a sticky CUDA error, which leaves the context unusable. Otherwise empty.
std::optional<Failure> fatalError(std::uint64_t result, const std::string& program, Nanos time);

/// Why not all of the work was seen, or nothing.
std::string describeGap(const Sighted& sighted, const std::string& program);

/// What else a reader of the figures must know.
std::vector<std::string> describeScope(const Sighted& sighted);

} // namespace qs
