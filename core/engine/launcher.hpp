#pragma once

#include "core/engine/ledger.hpp"
#include "core/engine/loaded_workload.hpp"
#include "core/model/segment.hpp"

namespace qs {

/// Submits a segment's launches, singly or as graphs, and records them. Nothing here allocates once it is made.
class Launcher {
public:
    /// One call into the driver.
    struct Call {
        std::uint32_t stream = 0;
        std::uint32_t launches = 1;
        double work = 0;
    };

    Launcher(Gpu& gpu, const LoadedWorkload& workload, Ledger& ledger, const SegmentPlan& plan,
             std::uint64_t& nextLaunch);

    /// The call that comes next, holding at most `mostLaunches`.
    [[nodiscard]] Call next(std::uint64_t mostLaunches) const;
    /// Returns the time at which the call returned.
    Nanos submit(const Call& call, Word deadline, bool awaited);
    /// Makes each stream publish the end of its last launch.
    void publishTails();

    [[nodiscard]] std::uint64_t lastLaunch() const { return nextLaunch_ - 1; }

private:
    struct Stream {
        CUstream handle;
        Owned<CUgraphExec> graph;
        bool odd = false;
        bool endUnpublished = false;
    };

    [[nodiscard]] LaunchArgs nextArgs(std::uint32_t stream, std::uint64_t first, bool publishOwn);
    void captureGraph(std::uint32_t stream);
    void flush(CUstream stream) const;

    Gpu& gpu_;
    const LoadedWorkload& workload_;
    Ledger& ledger_;
    const SegmentPlan& plan_;
    std::uint64_t& nextLaunch_;
    std::uint32_t kernel_;
    CUfunction publish_;
    Owned<CUevent> flushEvent_;
    std::vector<Stream> streams_;
    std::vector<double> graphWork_;
    std::uint32_t nextStream_ = 0;
    std::uint64_t nextItem_ = 0;
};

} // namespace qs
