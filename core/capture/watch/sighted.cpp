#include "core/capture/watch/sighted.hpp"

#include "core/base/quantity.hpp"
#include "core/wire/tap_refusal.hpp"

#include <fmt/core.h>

namespace qs {

std::optional<Failure> fatalError(std::uint64_t result, const std::string& program, Nanos time) {
    if (result != 700 && result != 702 && result != 710 && (result < 714 || result > 719) && result != 999)
        return std::nullopt;
    return Failure{.message = fmt::format("The driver reported error {} to {}.", result, program),
                   .cudaError = static_cast<int>(result),
                   .time = time};
}

std::string describeGap(const Sighted& sighted, const std::string& program) {
    if (sighted.refusal)
        return describeRefusal(*sighted.refusal);
    if (sighted.processes.empty())
        return program + " made no CUDA calls";
    if (sighted.dropped > 0)
        return fmt::format("CUPTI lost {} records", formatCount(sighted.dropped));
    if (sighted.hiddenGraphs)
        return program +
               " uses graphs that have conditions or that the GPU launches, whose kernels CUPTI may leave out";
    if (sighted.strayGraphKernels > 0)
        return fmt::format("{} kernels of graphs could not be placed in the queue",
                           formatCount(sighted.strayGraphKernels));
    const std::uint64_t partialGraphs =
        sighted.partialGraphs + (sighted.graphsWithWork.empty() ? sighted.emptyGraphs : 0);
    if (partialGraphs > 0 && !sighted.failed)
        return fmt::format("not all the work of {} launches of graphs was reported", formatCount(partialGraphs));
    if (sighted.kernels == 0)
        return program + " started CUDA, but launched no kernel";
    if (sighted.unfinishedKernels == sighted.kernels && sighted.waited && !sighted.failed)
        return "no kernel's time was delivered, as happens when another profiler is attached later on";
    if (sighted.unfinishedKernels > 0)
        return fmt::format("{} launches were not seen to finish", formatCount(sighted.unfinishedKernels));
    return "";
}

std::vector<std::string> describeScope(const Sighted& sighted) {
    std::vector<std::string> notes;
    if (sighted.unannouncedKernels > 0)
        notes.push_back(fmt::format("{} kernels came with no launch call, as those {}. Their time counts, and "
                                    "they are taken to have been queued as early as they can have been.",
                                    formatCount(sighted.unannouncedKernels),
                                    sighted.traced ? "do whose call was not traced" : "of OptiX do"));
    if (sighted.devices > 1)
        notes.push_back(fmt::format("{} GPUs were used. They count as one, which overstates queue depth and exposure.",
                                    sighted.devices));
    if (sighted.launchers.size() > 1)
        notes.push_back(fmt::format("{} processes launched kernels. Their work is added up{}.",
                                    sighted.launchers.size(),
                                    sighted.traced ? "" : "; the CPU figure is the first one's"));
    notes.emplace_back(
        sighted.traced ? "A trace gives neither CPU use nor call sites, so a wait that spins is not found. Its times "
                         "include what the profiler cost."
                       : "CPU figures cover the whole process, and include what watching it costs.");
    return notes;
}

} // namespace qs
