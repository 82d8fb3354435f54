#pragma once

#include "core/engine/launch_loop.hpp"

namespace qs {

/// Carries out settings on one GPU: ramps up, runs a segment, and does both again when the guard asks for it.
class SegmentRunner {
public:
    SegmentRunner(EngineLinks links, CUdevice device, Watchdog watchdog) : gpu_(links, device), watchdog_(watchdog) {}

    /// Returns when the settings' bounds are reached, the guard refuses them, or mail arrives.
    void run(const Settings& settings);

private:
    void load(const Settings& settings);
    SegmentEnding runSegment(SegmentPlan plan, const CostModel& model, const Budget& budget, Remaining& remaining);

    Gpu gpu_;
    Watchdog watchdog_;
    std::unique_ptr<Work> work_;
    std::tuple<std::string, std::string, Memory, bool> loadedAs_;
    std::uint64_t nextLaunch_ = 0;
    Nanos warmUntil_{};
};

} // namespace qs
