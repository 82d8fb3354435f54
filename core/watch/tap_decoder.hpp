#pragma once

#include "core/session/recorder.hpp"
#include "core/tap/tap_records.hpp"

#include <map>
#include <set>
#include <unordered_map>

namespace qs {

/// Turns the records of any number of taps into those of one segment, as an engine would have written it.
class TapDecoder {
public:
    /// `origin` is the monotonic time at which the run began. It keeps `run`'s watch facts up to date.
    TapDecoder(Run& run, SegmentPlan plan, Nanos origin);

    /// Throws DamagedData.
    void take(const Record& record, Recorder& recorder);
    /// Ends the segment at this monotonic time, and words what was not seen.
    void finish(Nanos time, Recorder& recorder);

    /// The first error of the driver's that leaves a context dead, and when it came.
    [[nodiscard]] const std::optional<Failure>& failure() const { return failure_; }

private:
    struct Entered {
        TapEnter call;
        std::optional<TapKernel> kernel; ///< A blocking launch's kernel may be reported before its call returns.
    };

    [[nodiscard]] Nanos sinceOrigin(Nanos time) const;
    void take(const TapHello& hello, Recorder& recorder);
    void takeName(std::string_view payload, Recorder& recorder);
    void take(const TapReturn& returned, Recorder& recorder);
    void take(const TapKernel& kernel, Recorder& recorder);
    void take(const TapWait& wait, Recorder& recorder);
    void take(const TapPulse& pulse, Recorder& recorder);
    void submit(const Entered& entered, Nanos returnedAt, Recorder& recorder);
    void noteError(std::uint64_t error, Nanos time);
    [[nodiscard]] std::string describeGap() const;

    Run& run_;
    WatchFacts& facts_;
    SegmentPlan plan_;
    Nanos origin_;
    std::optional<TapHello> refusal_;
    std::set<std::uint32_t> processes_;
    std::uint32_t firstProcess_ = 0;
    std::set<std::uint64_t> devices_;
    std::unordered_map<std::uint64_t, std::uint32_t> kernelsByHash_;
    std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint16_t> streams_;
    std::map<std::uint64_t, Entered> entered_;
    std::unordered_map<std::uint64_t, std::uint64_t> running_; ///< Key to launch id.
    std::map<std::uint32_t, std::uint64_t> lastUnawaited_;     ///< By process.
    std::set<std::uint32_t> launchers_;
    std::uint64_t nextLaunch_ = 0;
    std::uint64_t unexplainedKernels_ = 0;
    std::uint64_t dropped_ = 0;
    std::optional<TapPulse> lastPulse_;
    std::optional<Failure> failure_;
};

} // namespace qs
