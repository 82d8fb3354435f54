#pragma once

#include "core/engine/loop/chunk_source.hpp"
#include "core/engine/loop/ledger.hpp"

namespace qs {

/// Submits a segment's launches, singly or as graphs, and records them. Nothing here allocates once it is made.
class Launcher {
public:
    /// One call into the driver.
    struct Call {
        std::uint32_t stream = 0;
        std::uint32_t launches = 1;
        double work = 0;
        ChunkSource::Range range;
    };

    Launcher(Gpu& gpu, const Work& work, ChunkSource& chunks, Ledger& ledger, const SegmentPlan& plan,
             std::uint64_t& nextLaunch);

    /// The call that comes next, holding at most `mostLaunches`.
    [[nodiscard]] Call next(std::uint64_t mostLaunches);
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

    [[nodiscard]] LaunchArgs nextArgs(std::uint32_t stream, ChunkSource::Range range, bool publishOwn);
    void captureGraph(std::uint32_t stream, const std::vector<ChunkSource::Range>& nodes);
    void flush(CUstream stream) const;

    Gpu& gpu_;
    const Work& work_;
    ChunkSource& chunks_;
    Ledger& ledger_;
    const SegmentPlan& plan_;
    std::uint64_t& nextLaunch_;
    std::uint32_t kernel_;
    CUfunction publish_;
    Owned<CUevent> flushEvent_;
    /// Leaving a launch's end to the next one is only right when that follows at once.
    bool alwaysPublishOwn_;
    bool runsOut_;
    std::vector<Stream> streams_;
    std::vector<double> graphWork_;
    std::uint32_t nextStream_ = 0;
};

} // namespace qs
