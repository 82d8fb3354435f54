#include "core/findings/rules.hpp"

namespace qs {
namespace {

struct Entry {
    std::string_view id;
    Rule* rule;
    /// The guard's waits change queueing and waiting, so most rules say nothing of a segment that has any.
    bool holdsDespiteGuard = false;
};

constexpr std::array kRules{
    Entry{"near-timeout", nearTimeout, true},
    Entry{"cannot-split", cannotSplit, true},
    Entry{"batch-exposure", batchExposure, true},
    Entry{"cost-growing", costGrowing, true},
    Entry{"throttled", throttled, true},
    Entry{"launch-blocking-set", launchBlockingSet, true},
    Entry{"held-in-driver", heldInDriver},
    Entry{"queue-full", queueFull},
    Entry{"spinning-on-full-queue", spinningOnFullQueue},
    Entry{"spinning-wait", spinningWait},
    Entry{"wake-up-cost", wakeUpCost},
    Entry{"launch-bound", launchBound},
    Entry{"gpu-starved", gpuStarved},
};

} // namespace

std::vector<Finding> findingsOf(const Run& run, std::optional<std::size_t> onlySegment) {
    std::vector<Finding> findings;
    for (const Entry& entry : kRules) {
        for (std::size_t index = onlySegment.value_or(0);
             index < run.segments.size() && index <= onlySegment.value_or(index); ++index) {
            const Segment& segment = run.segments[index];
            if (auto seen = entry.holdsDespiteGuard || segment.figures.guardWaits.count == 0
                                ? entry.rule({run, segment})
                                : std::nullopt) {
                findings.push_back({entry.id, std::move(seen->text), seen->evidence, seen->fix, index});
                break;
            }
        }
    }
    return findings;
}

} // namespace qs
