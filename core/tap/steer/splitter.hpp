#pragma once

#include "core/tap/steer/in_flight.hpp"
#include "core/tap/steer/twin_launch.hpp"

namespace qs::tap {

/// Once a program has tied managed memory to a stream, a part in another may not touch it.
void keepPartsInTheirStream();

/// Cuts one launch into parts that the pacer sizes, with two in flight. All methods want the context's lock.
class Splitter {
public:
    /// `leastBlocks` gives each multiprocessor one: a smaller part is no shorter.
    Splitter(InFlight& flight, Lane& lane, const TapEnter& call, std::shared_ptr<WorkCost> cost, TwinLaunch& twin,
             std::uint32_t leastBlocks);

    /// Whether a split can begin in the lane.
    static bool hasPlacesIn(const Lane& lane);

    /// Launches all but the last part, and makes the program's call launch that. Returns its number, or 0 if nothing
    /// was launched and the call is as it was.
    std::uint32_t launchParts(Lock& lock);
    /// After the program's call.
    void finish(Lock& lock, bool launched);

private:
    /// It lives on in the marks.
    struct Progress {
        TapSplit told;
        std::uint32_t inFlight = 0;
        std::uint32_t blocksInFlight = 0;
        std::uint32_t blocksTimed = 0;
        std::uint32_t lastBlocks = 0;
        Nanos lastTime{};
        bool allLaunched = false;

        [[nodiscard]] Nanos timeOf(std::uint32_t blocks) const;
    };

    struct Part {
        std::uint32_t blocks = 0;
        /// Once a hold has given up, all that is left is queued at once, in several launches that are timed as one.
        std::uint32_t launches = 1;
        /// The one that chose its size, if any did. Another would take it for the least that there is.
        std::shared_ptr<queuescope::Pacer> sizedBy{};
        Lane* lane = nullptr;
        std::uint32_t blocksBeside = 0; ///< Of a part in the other lane.
        CUevent start = nullptr;
    };

    void followChunk();
    [[nodiscard]] std::uint32_t mostUnpaced() const;
    [[nodiscard]] Part nextPart(bool paced) const;
    [[nodiscard]] bool mayOverlap(std::uint32_t blocks) const;
    void chooseLane(Lock& lock, bool isLast);
    std::uint32_t leaveLastToCall(Lock& lock, std::uint32_t number);
    void markPart(Lock& lock);

    InFlight& flight_;
    Lane& lane_;
    TapEnter call_;
    std::shared_ptr<WorkCost> cost_;
    TwinLaunch& twin_;
    std::uint32_t leastBlocks_;
    std::uint64_t version_;
    Nanos chunk_{};
    std::uint32_t launched_ = 0;
    Part part_;
    bool lastOverlapped_ = false;
    LanePointer side_; ///< While it may hold a part that the program's stream does not wait for.
    std::shared_ptr<Progress> progress_ = std::make_shared<Progress>();
};

} // namespace qs::tap
